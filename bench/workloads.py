"""The scenes that the benchmarks share, and ways to time them."""
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO
import pyopenvdb

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"

Scene = dict[str, Any]


def require(condition: Any, what: str) -> None:
    if not condition:
        sys.exit(f"mote's result is wrong: {what}")


def run_mote(folder: Path, scene: Scene, *flags: str) -> float:
    (folder / "shot.yaml").write_text(json.dumps(scene))  # JSON is YAML.
    start = time.perf_counter()
    done = subprocess.run([BUILD / "mote", "run", "shot.yaml", "-o", "out", "--overwrite", *flags], cwd=folder,
                          capture_output=True)
    seconds = time.perf_counter() - start
    require(done.returncode == 0, done.stderr.decode())
    return seconds


def time_mote(folder: Path, scene: Scene, *flags: str) -> float:
    return statistics.median(run_mote(folder, scene, *flags) for _ in range(3))


def time_peer(*command: object) -> float:
    """A peer times itself, and prints the seconds as a line of JSON."""
    output = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=True).stdout
    return float(json.loads(next(line for line in output.splitlines() if line.startswith("{")))["seconds"])


def time_blender(script: str, *arguments: object) -> float:
    return time_peer("blender", "-b", "--factory-startup", "--python-exit-code", 1, "-P", BENCH / "peers" / script,
                     "--", *arguments)


def ratio(ours: float, peer: str, theirs: float) -> str:
    return f"mote {ours:.2f} s, {peer} {theirs:.2f} s: {theirs / ours:.1f}x"


def read_picture(path: Path) -> Any:
    return OpenImageIO.ImageBuf(str(path)).get_pixels(OpenImageIO.FLOAT)


def write_cloud(folder: Path) -> None:
    """Writes fog.vdb: a lumpy ball, 200 voxels and 2 m across."""
    x, y, z = (np.indices((200,) * 3, np.float32) - 100) / 100
    lumps = 1 + 0.5 * np.sin(9 * x) * np.sin(11 * y) * np.sin(7 * z)
    grid = pyopenvdb.FloatGrid()
    grid.copyFromArray(np.clip(4 * (1 - np.sqrt(x * x + y * y + z * z)), 0, 1) * lumps, ijk=(-100,) * 3)
    grid.transform, grid.name, grid.gridClass = pyopenvdb.createLinearTransform(0.01), "density", "fog volume"
    pyopenvdb.write(str(folder / "fog.vdb"), grids=[grid])


def thrown_particles(count: int, last_frame: int) -> Scene:
    """Thrown from a box, they bounce on the ground."""
    emitter = {"shape": {"type": "box", "size": [2, 2, 2]}, "position": [0, 3, 0], "burst": count,
               "direction": "random", "speed": {"min": 0, "max": 5}}
    return {"time": {"frames": [0, last_frame], "substeps": 4}, "emitters": {"a": emitter},
            "forces": {"gravity": {}, "drag": {"rate": 0.1}}, "planes": {"ground": {}},
            "outputs": {"points": {"path": "p.####.ply"}}}


def ball_of_points(count: int, **look: object) -> Scene:
    return {"time": {"frames": [0, 0]}, "emitters": {"a": {"shape": "sphere", "burst": count, "radius": 0.001}},
            "camera": {"position": [0, 0, 3], "shutter": 0}, "looks": {"points": {"blend": "over", **look}},
            "outputs": {"image": {"path": "i.exr"}}}


def scripted_ball(count: int) -> Scene:
    rule = ("heat = heat * exp(-dt) + dt * length(velocity);"
            "if (y > heat) { velocity += dt * cross([0, 1, 0], position) } else { velocity.y += dt * sin(x) }")
    return {"time": {"frames": [0, 24], "substeps": 4},
            "emitters": {"a": {"shape": "sphere", "burst": count, "attributes": {"heat": 0}, "each_step": rule}},
            "outputs": {"points": {"path": "p.####.ply", "attributes": ["position", "heat"]}}}


def water_block(size: list[float], x: float = 0) -> Scene:
    return {"shape": {"type": "box", "size": size}, "position": [x, size[1] / 2, 0], "fill": {"spacing": 0.01},
            "matter": {"type": "water", "bulk_modulus": 1e5}}


def pool(steps: int, **emitters: Scene) -> Scene:
    """Water on a floor, in steps of 1/9600 s."""
    return {"time": {"fps": 9600 / steps, "frames": [0, 1], "substeps": steps}, "emitters": emitters,
            "forces": {"gravity": {}}, "planes": {"floor": {}}, "outputs": {"points": {"path": "p.####.ply"}}}


def stats_of(folder: Path, scene: Scene, *flags: str) -> dict[str, Any]:
    """Its --stats, and the whole process's seconds as "wall"."""
    wall = run_mote(folder, scene, "--stats", "s.json", *flags)
    return {"wall": wall, **json.loads((folder / "s.json").read_text())}


def block_of_metaballs() -> Scene:
    """A million particles in a 1 m block become a level set of 5 mm voxels."""
    return {"time": {"frames": [0, 0]},
            "emitters": {"a": {"shape": "box", "fill": {"spacing": 0.01, "jitter": 0.25}, "radius": 0.015}},
            "outputs": {"volume": {"path": "v.vdb", "voxel_size": 0.005, "grids": ["surface"]}}}
