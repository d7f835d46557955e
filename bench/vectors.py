"""Checks that every clone of every kernel is vectorised.

Plain loops count by the report of GCC. Kernels in vector types have none, so their instructions are counted.
"""
import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workloads import BENCH, BUILD

CLONES = {"default": 16, "avx2": 32, "avx512f": 32}  # The least width, in bytes.
# These have next to no arithmetic, so their wide moves count too.
ONLY_COPY = ("load_tile", "copy_rows", "transpose_lists")
PACKED = re.compile(r"^\tv?(?:add|sub|mul|div|sqrt|min|max|cmp\w*)p[sd]\t.*%([xyz])mm", re.M)
MOVED = re.compile(r"^\tv?mov(?:[au]p[sd]|dq\w+)\t.*%([xyz])mm", re.M)


def clones_in(source: Path, folder: Path, flags: list[str]) -> dict[str, tuple[int, int]]:
    """For each clone's symbol: the widest loop in the report, and its packed instructions of full width."""
    dump = folder / "_".join(source.parts[-2:])
    assembly = subprocess.run([*flags, "-S", source, "-o", "-", f"-fdump-tree-vect-optimized={dump}"],
                              stdout=subprocess.PIPE, text=True, check=True).stdout
    loops = {}
    for part in dump.read_text().split(";; Function ")[1:]:
        if symbol := re.search(r"\((_Z\S+), funcdef_no", part):
            loops[symbol[1]] = max(map(int, re.findall(r"loop vectorized using (\d+) byte", part)), default=0)
    found = {}
    for name, clone, body in re.findall(rf"^(_Z\S+\.({'|'.join(CLONES)})):$(.*?)\.cfi_endproc", assembly, re.M | re.S):
        sizes = PACKED.findall(body) + (MOVED.findall(body) if any(kernel in name for kernel in ONLY_COPY) else [])
        found[name] = loops.get(name, 0), sum(clone == "default" or size != "x" for size in sizes)
    return found


def report(folder: Path) -> str:
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    command = shlex.split(next(entry["command"] for entry in commands if "/mote_sim.dir/Unity" in entry["command"]))
    flags = command[:command.index("-o")]
    sources = [path for layer in ("core", "forces", "integrators", "sim", "volumes", "render", "shot")
               for path in sorted((BENCH.parent / layer).rglob("*.cpp")) if "MOTE_KERNEL" in path.read_text()]
    kinds = defaultdict(list)
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda source: clones_in(source, folder, flags), sources):
            for symbol, (width, packed) in found.items():
                has_loop = width >= CLONES[symbol.rpartition(".")[2]]
                kinds["loop" if has_loop else "types" if packed >= 4 else "scalar"].append(symbol)
    if kinds["scalar"]:
        names = subprocess.run(["c++filt", "-p", *kinds["scalar"]], capture_output=True, text=True, check=True).stdout
        pairs = zip(names.splitlines(), kinds["scalar"])
        sys.exit("not vectorised:\n" + "\n".join(f"  {name} [{symbol.rpartition('.')[2]}]" for name, symbol in pairs))
    return f"{len(kinds['loop'])} clones have vectorised loops, {len(kinds['types'])} use vector types, none is scalar"
