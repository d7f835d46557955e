"""Times mote beside a peer on the same work, in one run, and prints peer seconds / mote seconds.

mote is timed as a whole process, output included (median of 3), and its result is checked. Run it by bench/run.
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gas
import light
import liquids
import numpy as np
import pyopenvdb
import scaling
import vectors
import viewing
from workloads import (BUILD, Scene, ball_of_points, block_of_metaballs, pool, ratio, read_picture, require, run_mote,
                       scripted_ball, thrown_particles, time_blender, time_mote, time_peer, water_block, write_cloud)


def stepping(folder: Path, count: int, mode: str, mean_height: float, slack: float) -> str:
    theirs = time_blender("blender_particles.py", count, mode, folder / "ball.stl")
    scene = thrown_particles(count, 24)
    scene["outputs"]["points"]["attributes"] = ["position"]
    if mode == "noise":
        scene["forces"]["curl_noise"] = {"strength": 5}
    if mode == "mesh":
        scene["colliders"] = {"ball": {"shape": {"type": "mesh", "file": "ball.stl"}, "position": [0, 0.9, 0]}}
    if mode == "slide":
        scene["emitters"]["a"]["position"] = [0, 1.01, 0]
        scene["planes"]["ground"]["restitution"] = 0
    ours = time_mote(folder, scene, "--frames", "24")

    body = (folder / "out/p.0024.ply").read_bytes().partition(b"end_header\n")[2]
    places = np.frombuffer(body, "<f4").reshape(-1, 3)
    require(len(places) == count and places[:, 1].min() >= 0, "particles are missing or under the ground")
    require(abs(places[:, 1].mean() - mean_height) < slack, "the mean height is off")
    require(mode != "mesh" or np.linalg.norm(places - [0, 0.9, 0], axis=1).min() > 0.899, "the ball leaks")
    return ratio(ours, "Blender particles", theirs)


def surface(folder: Path) -> str:
    voxel = 0.005
    ours = time_mote(folder, block_of_metaballs())
    distances = np.zeros((240, 240, 240), np.float32)
    pyopenvdb.read(str(folder / "out/v.vdb"), "surface").copyToArray(distances, ijk=(-120, -120, -120))
    require(1.09 < np.clip(0.5 - distances / voxel, 0, 1).sum(dtype=float) * voxel ** 3 < 1.125, "the volume is off")
    return ratio(ours, "OpenVDB rasterizeSmoothSpheres", time_peer(BUILD / "openvdb_surface"))


def points(folder: Path, count: int) -> str:
    """A ball of opaque white points at 1080p."""
    ours = time_mote(folder, ball_of_points(count))
    alpha = read_picture(folder / "out/i.exr")[490:590, 910:1010, 3].mean()
    require(abs(alpha - 1 + np.exp(-1.5e-6 * count)) < 0.02, "the coverage is off")
    return ratio(ours, "Cycles", time_blender("cycles_points.py", count))


def fog(folder: Path) -> str:
    """A lumpy cloud, 200 voxels across, in its own shadow: one ray a pixel at 960 x 540."""
    write_cloud(folder)
    ours = time_mote(folder, {
        "time": {"frames": [0, 0]}, "camera": {"position": [0, 0, 5], "resolution": [960, 540]},
        "render": {"samples": 1}, "looks": {"volume": {"file": "fog.vdb", "extinction": 1.6}},
        "lights": {"sun": {"direction": [-1, -1, 0], "intensity": 4 * np.pi}}, "outputs": {"image": {"path": "i.exr"}}})
    # Its coefficients are per voxel, its phase function is 1, and any gain thins its shadows.
    command = ("vdb_render fog.vdb peer.exr -res 960x540 -translate 0,0,5 -lookat 0,0,0 -aperture 36 -focal 50 "
               "-absorb 0,0,0 -scatter 0.016,0.016,0.016 -gain 0 -light 1,1,0,1,1,1")
    start = time.perf_counter()
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    theirs = time.perf_counter() - start
    difference = abs(read_picture(folder / "out/i.exr") - read_picture(folder / "peer.exr"))
    require(difference.mean() < 0.01, "the picture differs from the peer's")
    return ratio(ours, "vdb_render", theirs)


def rays(_folder: Path) -> str:
    """mote's ray hierarchy beside Embree's."""
    found = json.loads(subprocess.run([BUILD / "embree_rays"], capture_output=True, check=True).stdout)
    require(abs(found["hits"][0] - found["hits"][1]) < 1e-4 * found["rays"], "the rays hit other things than Embree's")
    return "; ".join(f"{step}: {ratio(found[step][0], 'Embree', found[step][1])}" for step in ("build", "trace"))


def script(folder: Path) -> str:
    """A million particles run a short script for 96 steps; the peer is the same arithmetic in NumPy."""
    scene = scripted_ball(1_000_000)
    run_mote(folder, scene, "--frames", "0")
    ours = time_mote(folder, scene, "--frames", "24")
    first, last = (np.frombuffer((folder / f"out/p.{frame}.ply").read_bytes().partition(b"end_header\n")[2], "<f4")
                   .reshape(-1, 4).T.astype(float) for frame in ("0000", "0024"))
    x, y, z, heat = first.copy()
    vx, vy, vz = np.zeros((3, len(x)))
    dt, start = 1 / 96, time.perf_counter()
    for _ in range(96):
        x, y, z = x + dt * vx, y + dt * vy, z + dt * vz
        heat = heat * np.exp(-dt) + dt * np.sqrt(vx * vx + vy * vy + vz * vz)
        above = y > heat
        vx, vy, vz = vx + dt * z * above, vy + dt * np.sin(x) * ~above, vz - dt * x * above
    theirs = time.perf_counter() - start
    require(np.median(abs(last[3] - heat)) < 1e-4, "the script's result is off")
    return ratio(ours, "NumPy", theirs)


def flock(folder: Path) -> str:
    """Flocks of 100,000 and of a million take 8 steps, with about 20 neighbours each."""
    def seconds(count: int) -> float:
        emitter = {"shape": "box", "scale": (count / 1e5) ** (1 / 3), "burst": count, "direction": "random", "speed": 1}
        rules = {"radius": 0.036, "alignment": 2, "cohesion": 3, "separation": 1}
        return time_mote(folder, {"time": {"frames": [0, 2]}, "emitters": {"a": emitter}, "forces": {"flock": rules},
                                  "outputs": {"points": {"path": "p.####.ply", "attributes": ["position"]}}},
                         "--frames", "2")

    few, many = seconds(100_000), seconds(1_000_000)
    return f"{few:.2f} s and {many:.2f} s: {many / few:.1f} times the cost"


def dust(folder: Path) -> str:
    """Ten million lit particles at 1080p, with motion blur."""
    scene: Scene = ball_of_points(10_000_000, lit=True)
    scene |= {"lights": {"sun": {}}, "camera": {"position": [0, 0, 3]}}
    scene["emitters"]["a"] |= {"direction": "random", "speed": 0.1, "radius": 0.0003}
    seconds = run_mote(folder, scene, "--stats", "s.json")
    return f"{seconds:.1f} s, {json.loads((folder / 's.json').read_text())['peak_memory_bytes'] / 1e9:.2f} GB"


def events(folder: Path) -> str:
    """A million particles die within one frame and leave 5 children each; the peer is a burst of all 6 million."""
    spray = {"direction": "random", "speed": 1}
    common = {"time": {"frames": [0, 1]}, "outputs": {"points": {"path": "p.####.ply", "attributes": ["position"]}}}
    parents = {**spray, "burst": 1_000_000, "lifetime": {"min": 0.001, "max": 0.04},
               "on_death": {"emit": "b", "count": 5}}
    ours = time_mote(folder, {**common, "emitters": {"a": parents, "b": spray}}, "--frames", "1")
    require(b"element vertex 5000000\n" in (folder / "out/p.0001.ply").read_bytes()[:999], "children are missing")
    plain = time_mote(folder, {**common, "emitters": {"b": {**spray, "burst": 6_000_000}}}, "--frames", "1")
    return f"{ours:.2f} s, a plain burst {plain:.2f} s: {ours / plain:.1f} times the cost"


def memory(folder: Path) -> str:
    """The whole process's peak while it writes caches of 10 million particles, with every attribute."""
    count = 10_000_000
    peaks = []
    for last in (2, 24):
        run_mote(folder, thrown_particles(count, last), "--frames", f"0-{last}x{last // 2 or 1}", "--stats", "s.json")
        peaks.append(json.loads((folder / "s.json").read_text())["peak_memory_bytes"] / count)
    scene = thrown_particles(count, 1) | {"outputs": {"cache": {"type": "points", "path": "p.####.vdb"}}}
    run_mote(folder, scene, "--stats", "s.json")
    as_vdb = json.loads((folder / "s.json").read_text())["peak_memory_bytes"] / count
    return f"{peaks[0]:.0f} bytes a particle over 2 frames, {peaks[1]:.0f} over 24, and {as_vdb:.0f} as VDB points"


def mpm(folder: Path) -> str:
    """262,144 particles of water take 400 steps."""
    ours = time_mote(folder, pool(400, a=water_block([0.64] * 3)), "--frames", "1")
    rows = np.frombuffer((folder / "out/p.0001.ply").read_bytes().partition(b"end_header\n")[2], "<f4").reshape(-1, 17)
    require(len(rows) == 64 ** 3 and -0.39 < rows[:, 4].mean() < -0.3, "the water's speed is off")
    return ratio(ours, "plain MLS-MPM on one thread", time_peer(BUILD / "plain_mpm", 64, 400))


def step_cost(folder: Path, **emitters: Scene) -> tuple[float, float]:
    """The nanoseconds a particle-step over 200 steps, and the process's peak bytes a particle."""
    run_mote(folder, pool(200, **emitters), "--frames", "1", "--stats", "s.json")
    stats = json.loads((folder / "s.json").read_text())
    steps = stats["particle_steps"]
    return 1e9 * stats["seconds"]["simulate"] / steps, 200 * stats["peak_memory_bytes"] / steps


def mpm_scale(folder: Path) -> str:
    """From 0.2 to 2 million particles; and two blocks of 0.2 million, 1 m and 1 km apart."""
    small, large = [0.58, 0.58, 0.6], [1.26] * 3
    few, (many, peak) = step_cost(folder, a=water_block(small))[0], step_cost(folder, a=water_block(large))
    near, far = (step_cost(folder, a=water_block(small), b=water_block(small, gap))[0] for gap in (1, 1000))
    return (f"{few:.1f} ns a particle-step for 0.2 million, {many:.1f} for 2 million in {peak:.0f} bytes each; "
            f"{near:.1f} for near blocks, {far:.1f} for far ones")


def time_copy(*files: Path, synced: bool = False, runs: int = 5) -> float:
    """cp, to new files, and with `synced` the wait until they are on the disk: the median of `runs`."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        for file in files:
            subprocess.run(["cp", "--reflink=never", file, f"{file}.copy"], check=True)
            if synced:
                subprocess.run(["sync", "--data", f"{file}.copy"], check=True)
        times.append(time.perf_counter() - start)
        for file in files:
            Path(f"{file}.copy").unlink()
    return statistics.median(times)


def writing_beside_copies(folder: Path, extension: str, syncs: tuple[bool, ...]) -> list[float]:
    """The seconds that a run spends writing 5 million particles, with every attribute, and their ratios to copies with
    and without a wait for the disk. Its speed drifts, so each run has its own copies, and these are medians of 7."""
    scene = thrown_particles(5_000_000, 0) | {"outputs": {"points": {"path": f"p.{extension}"}}}
    file, rows = folder / f"out/p.{extension}", []
    for _ in range(7):
        os.sync()
        run_mote(folder, scene, "--stats", "s.json")
        ours = json.loads((folder / "s.json").read_text())["seconds"]["write"]
        rows.append([ours, *(ours / time_copy(file, synced=synced, runs=1) for synced in syncs)])
        file.unlink()
    return [statistics.median(column) for column in zip(*rows)]


def writing(folder: Path) -> str:
    """mote always waits for the disk. In a file system in memory neither side waits, which shows its own work."""
    results = []
    for extension in ("ply", "bgeo", "abc"):
        seconds, both_wait, one_waits = writing_beside_copies(folder, extension, (True, False))
        with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
            _, neither_waits = writing_beside_copies(Path(memory), extension, (False,))
        results.append(f"{extension} {seconds:.2f} s: {both_wait:.1f} times cp and sync, {one_waits:.1f} times cp "
                       f"alone, {neither_waits:.1f} times cp in memory")
    return "; ".join(results)


def run_diff(a: Path, b: Path, status: int) -> tuple[float, float]:
    """The seconds and the peak bytes of the whole process."""
    start = time.perf_counter()
    # The peak of a child of this process would include Python's own.
    done = subprocess.run(["/usr/bin/time", "--format=%M", BUILD / "mote", "diff", a, b], capture_output=True)
    require(done.returncode == status, "diff's verdict is off")
    return time.perf_counter() - start, 1024 * float(done.stderr.split()[-1])


def diffing(folder: Path) -> str:
    """Two frames of 5 million particles: equal; all moved; and equal but shuffled."""
    run_mote(folder, thrown_particles(5_000_000, 1))
    first, moved, same, shuffled = (folder / f"out/p.000{frame}.ply" for frame in range(4))
    header, ending, body = first.read_bytes().partition(b"end_header\n")
    same.write_bytes(header + ending + body)
    shuffled.write_bytes(header + ending + np.random.default_rng(1).permutation(np.frombuffer(body, "V68")).tobytes())
    copy, results = time_copy(first, same), []
    for name, other, status in (("equal", same, 0), ("moved", moved, 1), ("shuffled", shuffled, 0)):
        ours = statistics.median(run_diff(first, other, status)[0] for _ in range(5))
        results.append(f"{name} {ours:.2f} s, {ours / copy:.1f} times")
    return f"cp of both {copy:.2f} s; " + "; ".join(results)


def diff_memory(folder: Path) -> str:
    """The peak while two sequences of 68 MB frames are compared."""
    run_mote(folder, thrown_particles(1_000_000, 0))
    peaks = []
    for frames in (4, 100):
        for frame in range(frames):
            (folder / f"{frames}.{frame}.ply").symlink_to("out/p.0000.ply")
        peaks.append(run_diff(folder / f"{frames}.#.ply", folder / f"{frames}.#.ply", 0)[1] / 1e6)
    return f"{peaks[0]:.0f} MB over 4 frames, {peaks[1]:.0f} over 100, on {os.cpu_count()} threads"


CASES: dict[str, Callable[[Path], str]] = {
    "bounce": lambda folder: stepping(folder, 1_000_000, "bounce", 0.584, 0.02),
    "noise": lambda folder: stepping(folder, 300_000, "noise", 0.63, 0.1),
    "mesh": lambda folder: stepping(folder, 1_000_000, "mesh", 0.611, 0.02),
    "slide": lambda folder: stepping(folder, 1_000_000, "slide", 0, 0.02),
    "surface": surface,
    "points": lambda folder: points(folder, 1_000_000),
    "points_10m": lambda folder: points(folder, 10_000_000),
    "fog": fog,
    "courtyard": light.courtyard,
    "water": light.water,
    "cloud": light.cloud,
    "rays": rays,
    "script": script,
    "gas": gas.beside_mantaflow,
    "gas_scale": gas.scaling,
    "flock": flock,
    "region": scaling.mesh_region,
    "contact": scaling.mesh_contact,
    "instances": scaling.instances,
    "mpm": mpm,
    "mpm_scale": mpm_scale,
    "sph": liquids.beside_blender,
    "sph_scale": liquids.scaling,
    "cloth": liquids.self_collision,
    "dust": dust,
    "events": events,
    "memory": memory,
    "diff_memory": diff_memory,
    "write": writing,
    "diff": diffing,
    "view": viewing.saves,
    "threads": scaling.threads,
    "tenfold": scaling.tenfold,
    "hundred_million": scaling.hundred_million,
    "bandwidth": scaling.bandwidth,
    "gallery": scaling.gallery,
    "vectors": vectors.report,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - CASES.keys():
        sys.exit(f"unknown case {', '.join(sorted(unknown))}; the cases are {', '.join(CASES)}")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {CASES[name](Path(folder))}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
