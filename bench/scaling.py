"""How mote's time and memory follow the threads and the size of a job."""
import json
import math
import subprocess
from pathlib import Path
from typing import Any

from gas import smoke_in_a_box
from light import CAMERA, SKY, SUN, ring_in_a_yard
from liquids import liquid_block
from workloads import (BENCH, BUILD, Scene, ball_of_points, block_of_metaballs, pool, require, scripted_ball, stats_of,
                       thrown_particles, water_block, write_cloud)

GALLERY = BENCH.parent / "scenes"


def from_gallery(name: str, **changes: Any) -> Scene:
    return {"extends": str(GALLERY / f"{name}.yaml"), **changes}


def bouncing(count: int, last_frame: int) -> Scene:
    scene = thrown_particles(count, last_frame)
    scene["outputs"]["points"]["attributes"] = ["position"]
    return scene


def fountain(last_frame: int) -> Scene:
    """Every stage has work on every frame: 300,000 particles, a cache, an EXR and a PNG."""
    return {"time": {"frames": [1, last_frame]}, "forces": {"gravity": {}, "curl_noise": {"strength": 3}},
            "emitters": {"a": {"rate": 3e5, "lifetime": 1, "prewarm": True, "speed": 5, "spread": 20, "radius": 0.001}},
            "camera": {"position": [0, 0.7, 4], "look_at": [0, 0.7, 0], "resolution": [1280, 720], "shutter": 0.05},
            "outputs": {"points": {"path": "p.#.ply", "attributes": ["position"]}, "image": {"path": "i.#.exr"},
                        "shown": {"type": "image", "path": "i.#.png"}}}


def banner() -> Scene:
    """A cloth of 250,000 particles, for one frame."""
    cloth = {"shape": {"type": "grid", "size": [5, 5], "count": [500, 500]}, "mass": 0.001,
             "springs": {"stiffness": 90, "damping": 0.002, "tear": 2}}
    return {"time": {"frames": [0, 1]}, "emitters": {"a": cloth},
            "forces": {"gravity": {}, "curl_noise": {"strength": 3}}}


def shower() -> Scene:
    """10 million births a second, whose deaths give as many children."""
    drops = {"rate": 1e7, "lifetime": {"min": 0.2, "max": 0.6}, "speed": 3, "on_death": {"emit": "b"}}
    return {"time": {"frames": [0, 16]}, "emitters": {"a": drops, "b": {"lifetime": 0.4, "speed": 1}},
            "forces": {"gravity": {}}}


def debris_on_a_mesh(folder: Path, count: int, friction: float, **motion: Any) -> Scene:
    """They land on rolling ground of 3,200 triangles, and stay on it for 24 frames."""
    places = [(i / 10 - 2, j / 10 - 2) for i in range(41) for j in range(41)]
    lines = [f"v {x} {0.08 * math.sin(2 * x) * math.cos(2 * z) + 0.03 * (x * x + z * z)} {z}" for x, z in places]
    lines += [f"f {a} {a + 1} {a + 42} {a + 41}" for a in range(1, 41 * 40) if a % 41]
    (folder / "ground.obj").write_text("\n".join(lines) + "\n")
    ground = {"shape": {"type": "mesh", "file": "ground.obj"}, "restitution": 0, "friction": friction, **motion}
    debris = {"shape": {"type": "box", "size": [2, 0.02, 2]}, "position": [0, 0.2, 0], "burst": count}
    return {"time": {"frames": [0, 24], "substeps": 4}, "forces": {"gravity": {}}, "emitters": {"a": debris},
            "colliders": {"ground": ground}}


def debris_on_a_turntable(folder: Path, count: int) -> Scene:
    return debris_on_a_mesh(folder, count, 0.6, rotation={"keys": {0: [0, 0, 0], 1: [0, 60, 0]}})


def traced_ring(folder: Path, samples: int, **settings: object) -> Scene:
    return {"time": {"frames": [0, 0]}, "colliders": ring_in_a_yard(folder, color=[0.8] * 3), "camera": CAMERA,
            "lights": SKY | SUN, "render": {"bounces": 8, "samples": samples, **settings},
            "outputs": {"image": {"path": "i.exr"}}}


def traced_cloud(folder: Path) -> Scene:
    write_cloud(folder)
    return {"time": {"frames": [0, 0]}, "looks": {"volume": {"file": "fog.vdb", "extinction": 12, "color": 0.98}},
            "camera": {"position": [0, 0, 5], "resolution": [320, 180]}, "lights": SKY | SUN,
            "render": {"bounces": 64, "samples": 16}, "outputs": {"image": {"path": "i.exr"}}}


def best_of_three(folder: Path, scene: Scene, *flags: str) -> dict[str, Any]:
    return min((stats_of(folder, scene, *flags) for _ in range(3)), key=lambda stats: float(stats["wall"]))


def threads(folder: Path) -> str:
    """A stage on one thread and on two, and the share of it that no number of threads would shorten."""
    small = {"resolution": [640, 360]}
    jobs: dict[str, tuple[Any, ...]] = {
        "particles": ("simulate", bouncing(2_000_000, 24), "--frames", "24"),
        "matter": ("simulate", pool(100, a=water_block([0.64] * 3)), "--frames", "1"),
        "births and events": ("simulate", shower()),
        "cloth": ("simulate", banner()),
        "moving mesh": ("simulate", debris_on_a_turntable(folder, 100_000)),
        "script": ("simulate", scripted_ball(4_000_000), "--frames", "24"),
        "gas": ("simulate", smoke_in_a_box(128, 12)),
        "liquid": ("simulate", pool(100, a=liquid_block(40)), "--frames", "1"),
        "paths, denoised": ("render", traced_ring(folder, 12, denoise=True)),
        "paths in a cloud": ("render", traced_cloud(folder)),
        "points": ("render", ball_of_points(10_000_000)),
        "volume look": ("render", from_gallery("explosion", camera=small), "--frames", "20", "--only", "beauty"),
        "surface look": ("render", from_gallery("pour"), "--frames", "20", "--only", "beauty"),
        "meshed glass": ("render", from_gallery("jelly", camera=small), "--frames", "5", "--only", "beauty"),
        "surfacing": ("volume", block_of_metaballs()),
        "VDB": ("write", block_of_metaballs()),
        "EXR, PNG and PLY": ("write", fountain(4)),
        "whole shot": ("total", fountain(16))}
    lines = [""]
    for name, (stage, scene, *flags) in jobs.items():
        # In turns, since a shared machine's pace drifts.
        runs = [[stats_of(folder, scene, *flags, "--threads", count) for count in "12"] for _ in range(3)]
        one, two = (min(own, key=lambda stats: float(stats["seconds"][stage])) for own in zip(*runs))
        alone, paired = one["seconds"][stage], two["seconds"][stage]
        lines.append(f"  {name} ({stage}): {alone:.2f} s on one, {paired:.2f} s on two: {alone / paired:.2f}x; "
                     f"{one['serial_seconds'][stage] / alone:.1%} serial")
    return "\n".join(lines)


def tenfold(folder: Path) -> str:
    def picture(width: int, height: int) -> Scene:
        scene = ball_of_points(1_000_000)
        scene["camera"]["resolution"] = [width, height]
        return scene

    pairs: dict[str, tuple[Any, ...]] = {
        "particles simulated": (bouncing(1_000_000, 24), bouncing(10_000_000, 24), "--frames", "24"),
        "particles on a moving mesh": (debris_on_a_turntable(folder, 30_000), debris_on_a_turntable(folder, 300_000)),
        "scripted particles": (scripted_ball(1_000_000), scripted_ball(10_000_000), "--frames", "24"),
        "liquid": (pool(24, a=liquid_block(46)), pool(24, a=liquid_block(99)), "--frames", "1"),
        "voxels of gas": (smoke_in_a_box(96, 4), smoke_in_a_box(207, 4)),
        "samples of paths": (traced_ring(folder, 4), traced_ring(folder, 40)),
        "particles drawn": (ball_of_points(2_000_000), ball_of_points(20_000_000)),
        "frames": (fountain(10), fountain(100)),
        "pixels": (picture(1920, 1080), picture(6072, 3415))}
    lines = [""]
    for name, (small, large, *flags) in pairs.items():
        a, b = (best_of_three(folder, scene, *flags) for scene in (small, large))
        lines.append(f"  {name}: {b['wall'] / a['wall']:.1f} times the time, "
                     f"{b['peak_memory_bytes'] / a['peak_memory_bytes']:.1f} times the memory")
    return "\n".join(lines)


def hundred_million(folder: Path) -> str:
    """They bounce for 24 frames, and the last is drawn at 1080p with motion blur."""
    scene = thrown_particles(100_000_000, 24)
    scene["emitters"]["a"] |= {"radius": 0.0002}
    scene |= {"camera": {"position": [0, 3, 16], "look_at": [0, 1, 0]}, "outputs": {"image": {"path": "i.#.exr"}}}
    stats = stats_of(folder, scene, "--frames", "24", "--memory-limit", "18e9")
    require(stats["emitters"]["a"]["alive"] == 100_000_000, "particles are missing")
    return (f"{stats['wall']:.0f} s ({stats['seconds']['simulate']:.0f} simulating, {stats['seconds']['render']:.0f} "
            f"rendering), {stats['peak_memory_bytes'] / 1e9:.1f} GB")


def bandwidth(folder: Path) -> str:
    """50 million particles bounce at one substep. A step must read and write the 48 bytes of their motion."""
    count, frames = 50_000_000, 24
    seconds = []
    for last in (0, frames):
        scene = thrown_particles(count, last)
        scene["time"]["substeps"] = 1
        del scene["outputs"]
        seconds.append(min(stats_of(folder, scene)["seconds"]["simulate"] for _ in range(2)))
    ours = 96 * count * frames / (seconds[1] - seconds[0])
    plain = json.loads(subprocess.run([BUILD / "memory_bandwidth"], capture_output=True, check=True).stdout)["rate"]
    return f"{ours / 1e9:.1f} GB/s, an update in place {plain / 1e9:.1f} GB/s: {ours / plain:.0%}"


def gallery(folder: Path) -> str:
    """The three slowest shots: all their simulation, and four frames spread over each at a sixteenth of the pixels."""
    lines = [""]
    for name, last in (("dam_break", 96), ("jelly", 96), ("splatter", 60)):
        scene = from_gallery(name, camera={"resolution": [320, 180]})
        seconds = stats_of(folder, scene, "--frames", f"{last // 4}-{last}x{last // 4}", "--only", "beauty")["seconds"]
        lines.append(f"  {name}: {seconds['simulate']:.1f} s simulating, {seconds['render'] / 4:.1f} s a small frame")
    return "\n".join(lines)


def mesh_region(folder: Path) -> str:
    """300,000 particles drift through a force that is confined to the statue, or to a box of its size."""
    def seconds(region: Scene) -> float:
        cloud = {"shape": "box", "position": [0, 0.5, 0], "burst": 300_000, "direction": "random", "speed": 0.2}
        scene = {"time": {"frames": [0, 24]}, "emitters": {"a": cloud},
                 "forces": {"gravity": {"acceleration": [0, 0.2, 0], "region": region}},
                 "outputs": {"points": {"path": "p.#.ply", "attributes": ["position"]}}}
        return float(best_of_three(folder, scene, "--frames", "24")["wall"])

    def compared(attenuation: float) -> str:
        box = seconds({"shape": {"type": "box", "size": [0.5, 1, 0.6]}, "position": [0, 0.5, 0],
                       "attenuation": attenuation})
        mesh = seconds({"shape": {"type": "mesh", "file": str(GALLERY / "statue.obj")}, "attenuation": attenuation})
        return f"attenuation {attenuation}: a box {box:.2f} s, a mesh {mesh:.2f} s, {mesh / box:.1f} times the cost"

    return "; ".join(map(compared, (0, 0.3)))


def mesh_contact(folder: Path) -> str:
    """What a particle-step costs on each thread, for 100,000 particles that lie on a mesh."""
    scenes = {"sliding on a still mesh": debris_on_a_mesh(folder, 100_000, 0.02),
              "riding on a turning one": debris_on_a_turntable(folder, 100_000),
              "sliding on one that moves": debris_on_a_mesh(
                  folder, 100_000, 0.1, position={"keys": {0: [0, 0, 0], 1: [0.8, 0, 0]}})}
    runs = {name: best_of_three(folder, scene, "--threads", "1") for name, scene in scenes.items()}
    return ", ".join(f"{1e9 * stats['seconds']['simulate'] / stats['particle_steps']:.0f} ns {name}"
                     for name, stats in runs.items())


def instances(folder: Path) -> str:
    """Half a million tumbling chips, lit and blurred at 720p."""
    chips = {"shape": {"type": "box", "size": [6, 3, 3]}, "burst": 500_000, "radius": 0.01, "direction": "random",
             "speed": 1, "orientation": "random", "tumble": 400}
    stats = stats_of(folder, {
        "time": {"frames": [0, 0]}, "emitters": {"a": chips}, "lights": {"sun": {}},
        "camera": {"position": [0, 0, 9], "resolution": [1280, 720]},
        "looks": {"instances": {"meshes": [str(GALLERY / f"chip{number}.obj") for number in (1, 2, 3)]}},
        "outputs": {"image": {"path": "i.#.exr"}}})
    return f"{stats['wall']:.1f} s, {stats['peak_memory_bytes'] / 1e6:.0f} MB"
