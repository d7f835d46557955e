"""The SPH solver beside Blender's, how it scales, and what self-collision costs cloth."""
import statistics
from pathlib import Path

import numpy as np
from workloads import Scene, pool, ratio, require, stats_of, time_blender, time_mote


def liquid_block(side: int) -> Scene:
    size = side * 0.01
    return {"shape": {"type": "box", "size": [size] * 3}, "position": [0, size / 2, 0], "fill": {"spacing": 0.01},
            "liquid": {}}


def beside_blender(folder: Path) -> str:
    """64,000 particles of liquid take 100 steps on a floor."""
    ours = time_mote(folder, pool(100, a=liquid_block(40)), "--frames", "1")
    body = (folder / "out/p.0001.ply").read_bytes().partition(b"end_header\n")[2]
    rows = np.frombuffer(body, "<f4").reshape(-1, 17)
    require(len(rows) == 40 ** 3 and -0.35 < rows[:, 4].mean() < -0.03, "the liquid's speed is off")
    return ratio(ours, "Blender's SPH", time_blender("blender_sph.py", 40, 100))


def scaling(folder: Path) -> str:
    """Blocks of 0.1 and 1 million particles take 24 steps of 0.4 ms."""
    costs = []
    for side in (46, 100):
        scene = pool(24, a=liquid_block(side)) | {"time": {"fps": 100, "frames": [0, 1], "substeps": 24}}
        stats = stats_of(folder, scene, "--frames", "1")
        costs.append(1e9 * stats["seconds"]["simulate"] / stats["particle_steps"])
    return (f"{costs[0]:.0f} ns a particle-step for 0.1 million, and {costs[1]:.0f} for 1 million, "
            f"in {stats['peak_memory_bytes'] / 1e6:.0f} bytes each")


def self_collision(folder: Path) -> str:
    """A flag of 72 × 48 particles flies for a second, with and without it: the medians of five runs."""
    def seconds(collides: bool) -> float:
        springs = {"stiffness": 90, "damping": 0.002, "shear": 0.03, "bend": 0.01, "self_collision": collides,
                   "pin": {"shape": {"type": "box", "size": [0.02, 9, 1]}}}
        flag = {"shape": {"type": "grid", "size": [1.5, 1], "count": [72, 48]}, "position": [0.75, 2, 0],
                "rotation": [90, 0, 0], "mass": 0.00006, "springs": springs}
        forces = {"gravity": {}, "wind": {"velocity": [12, 0.6, -1], "rate": 4},
                  "curl_noise": {"strength": 10, "frequency": 0.8}}
        scene = {"time": {"frames": [0, 24], "substeps": 2}, "emitters": {"flag": flag}, "forces": forces,
                 "outputs": {"points": {"path": "p.#.ply"}}}
        return float(stats_of(folder, scene, "--frames", "24")["seconds"]["simulate"])

    pairs = [(seconds(False), seconds(True)) for _ in range(5)]
    without, with_it = (float(statistics.median(pair[side] for pair in pairs)) for side in (0, 1))
    return f"{without:.2f} s without, {with_it:.2f} s with: {100 * (with_it / without - 1):.0f}% more"
