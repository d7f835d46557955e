"""Runs the examples of the manual and of each --help, and follows the manual's links: examples.py PROGRAM

Each page starts in a folder that holds shot.yaml and its outputs. A YAML block whose first line is `# name.yaml` is
saved under that name. Every YAML block must run, and so must every shell block that calls mote.
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted(ROOT.glob("docs/*.md"))]

# The real program, but with small pictures, and a viewer that stops once it has an address;
# and a Slurm that takes every job and runs none.
STAND_INS = {"mote": """case $1 in
run | render | wedge) grep -qE '^(camera|extends):' "$2" && set -- "$@" --set 'camera.resolution=[32, 16]' ;;
view) [ "$2" = --help ] || {{ timeout 2 {program} "$@" | grep -m 1 http://127.0.0.1; exit; }} ;;
esac
exec {program} "$@" """, "sbatch": "cat >/dev/null; echo 1"}
PREPARE = "mote run shot.yaml && cp -r out/shot approved && mote convert out/shot/cache/sparks.0009.bgeo scan.prt"


def shell(script: str, folder: Path) -> str:
    done = subprocess.run(["bash", "-euc", script], cwd=folder, capture_output=True, text=True,
                          env=os.environ | {"FIRST": "1", "LAST": "10"})
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_blocks(text: str, start: Path) -> int:
    blocks = [(language, code) for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M)
              if language == "yaml" or (language == "sh" and re.search(r"^mote |\(mote ", code, re.M))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(start, Path(scratch) / "page")) if blocks else start
        for language, code in blocks:
            if language == "yaml":
                name = named[1] if (named := re.match(r"# (\w+\.yaml)\n", code)) else "example.yaml"
                (folder / name).write_text(code)
                shell(f"mote run {name} --frames 2 -o tried", folder)
            else:
                shell(code, folder)
    return len(blocks)


def check_links(page: Path) -> None:
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), f"{page.name} links to {target}"
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{page.name} links to {target}#{anchor}"


def help_examples(folder: Path) -> list[str]:
    commands = re.findall(r"^  ([a-z]+)  ", shell("mote --help", folder), re.M)
    assert len(commands) > 10
    manual = (ROOT / "docs/commands.md").read_text()
    for command in commands:
        assert f"`mote {command}" in manual, f"commands.md lacks {command}"
    return [shell(f"mote {command} --help", folder).split("Example:\n")[1] for command in ["", *commands]]


def main() -> None:
    with tempfile.TemporaryDirectory() as programs, tempfile.TemporaryDirectory() as scratch:
        for name, script in STAND_INS.items():
            path = Path(programs) / name
            path.write_text("#!/bin/sh\n" + script.format(program=shlex.quote(str(Path(sys.argv[1]).resolve()))))
            path.chmod(0o755)
        os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
        start = Path(scratch)
        shutil.copy(HERE / "shot.yaml", start)
        for chip in ROOT.glob("scenes/chip*.obj"):
            shutil.copy(chip, start)
        shell(PREPARE, start)
        for page in PAGES:
            check_links(page)
        assert sum(run_blocks(page.read_text(), start) for page in PAGES) > 25
        examples = "".join(re.sub("^ +", "", example, flags=re.M) for example in help_examples(start))
        assert run_blocks(f"```sh\n{examples}```", start) == 1


if __name__ == "__main__":
    main()
