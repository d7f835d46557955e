"""Prints springs, matter, liquids and gases beside closed forms and measurements, as the rows of docs/validation.md."""
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gas
import numpy as np
from workloads import Scene, run_mote

GRAVITY = {"gravity": {"acceleration": [0, -10, 0]}}
Row = tuple[str, float, float]


def frames_of(folder: Path, last: int, fps: int = 24, substeps: int = 1, **scene: Any) -> list[Any]:
    run_mote(folder, {"time": {"fps": fps, "frames": [0, last], "substeps": substeps}, **scene,
                      "outputs": {"points": {"path": "p.#.ply", "attributes": ["velocity"]}}})
    bodies = ((folder / f"out/p.{frame}.ply").read_bytes().partition(b"end_header\n")[2] for frame in range(last + 1))
    return [np.frombuffer(body, "<f4").reshape(-1, 6).astype(float) for body in bodies]


def block(size: list[float], spacing: float, **matter: object) -> Scene:
    """With a corner at the origin."""
    return {"shape": {"type": "box", "size": size}, "position": [side / 2 for side in size],
            "fill": {"spacing": spacing}, "matter": matter}


def channel(depth: float, friction: float = 0) -> Scene:
    return {"floor": {"friction": friction}, "back": {"normal": [1, 0, 0]}, "near": {"normal": [0, 0, 1]},
            "far": {"point": [0, 0, depth], "normal": [0, 0, -1]}}


def springs(folder: Path) -> Iterator[Row]:
    line = {"type": "line", "from": [0, 0, 0], "to": [3, 0, 0], "count": 2}
    spring = {"stiffness": 4 * math.pi ** 2, "damping": 2, "rest_length": 2, "pin": [0]}
    omega = math.sqrt(4 * math.pi ** 2 - 1)
    yield ("Damped oscillator: its stretch after 1 s, in m", (math.cos(omega) + math.sin(omega) / omega) / math.e,
           frames_of(folder, 24, substeps=8, emitters={"a": {"shape": line, "springs": spring}})[-1][1, 0] - 2)
    chain = {"shape": line | {"to": [0, -10, 0], "count": 11}, "springs": {"stiffness": 1000, "pin": [0]}}
    yield ("Hanging chain of ten springs: its length, in m", 10.55,
           -frames_of(folder, 240, forces=GRAVITY | {"drag": {"rate": 4}}, emitters={"a": chain})[-1][-1, 1])


def solids(folder: Path) -> Iterator[Row]:
    places = (np.indices((80, 8, 8)).reshape(3, -1).T + 0.5) / 80
    shape = np.cos(math.pi * places[:, 0])
    np.savetxt(folder / "bar.csv", np.column_stack([places, 0.1 * shape, 0 * shape, 0 * shape]), delimiter=",",
               header="x,y,z,vx,vy,vz")
    bar = {"shape": {"type": "points", "file": "bar.csv"}, "radius": 1 / 160,
           "matter": {"type": "elastic", "youngs_modulus": 1e5, "poisson_ratio": 0}}
    mode = [2 * (frame[:, 3] * shape).mean() for frame in frames_of(folder, 30, 100, emitters={"a": bar})]
    zeros = [(i + a / (a - b)) / 100 for i, (a, b) in enumerate(zip(mode, mode[1:])) if a * b < 0]
    yield "Ringing bar: its period, in s", 0.2, zeros[2] - zeros[0]
    yield "Ringing bar: its speed after one period, in m/s", 0.1, mode[20]

    jelly = block([0.3] * 3, 0.025, type="elastic", youngs_modulus=1e5)
    pair = {"a": jelly | {"position": [-0.3, 0, 0], "velocity": [2, 0, 0]}, "b": jelly | {"position": [0.2, 0.1, 0]}}
    yield "Colliding blocks: their momentum, in kg·m/s", 54, 54 * frames_of(folder, 12, emitters=pair)[-1][:, 3].mean()


def rolling(folder: Path) -> Iterator[Row]:
    rings = [((k + 0.5) * 0.005, 2 * math.pi * j / n) for k in range(20)
             for n in [round(2 * math.pi * (k + 0.5))] for j in range(n)]
    points = [[r * math.cos(a), 0.1 + r * math.sin(a), 0.005 * z + 0.0025] for r, a in rings for z in range(4)]
    wheel = {"shape": {"type": "points", "positions": points}, "radius": 0.0025,
             "matter": {"type": "elastic", "youngs_modulus": 1e6}}
    slope = {"gravity": {"acceleration": [2.6, -9.66, 0]}}
    frames = frames_of(folder, 3, 4, forces=slope, planes={"floor": {"friction": 1}}, emitters={"a": wheel})
    yield "Wheel: its way after 0.75 s, in m", 2.6 / 3 * 0.75 ** 2, frames[-1][:, 0].mean()


def liquid(size: list[float], spacing: float, **settings: object) -> Scene:
    return {key: value for key, value in block(size, spacing).items() if key != "matter"} | {"liquid": settings}


def liquids(folder: Path) -> Iterator[Row]:
    keys = {round(0.15 * i, 2): [0.08 + 0.05 * (i % 2), 0.2, 0.04] for i in range(15)}
    tank = {"tank": {"shape": {"type": "box", "size": [0.16, 0.4, 0.08]}, "inside": True,
                     "position": {"keys": keys, "ease": "smooth"}}}
    size = [0.16, 0.1, 0.08]
    for name, water in (("water", block(size, 0.01, type="water")), ("SPH liquid", liquid(size, 0.01))):
        frames = frames_of(folder, 144, forces=GRAVITY, colliders=tank, emitters={"a": water})
        yield f"Shaken {name}: its depth afterward, in m", 0.1, 2 * frames[-1][:, 1].mean()

    drop = {"shape": {"type": "sphere", "radius": 0.01}, "scale": [1.21, 1 / 1.1, 1 / 1.1], "fill": {"spacing": 0.001},
            "liquid": {}}
    lengths = [frame[:, 0].std() / frame[:, 1].std() for frame in frames_of(folder, 70, 200, emitters={"a": drop})]
    yield "SPH drop: its period, in s", 2 * math.pi / math.sqrt(576), (35 + int(np.argmax(lengths[35:]))) / 200

    honey = liquid([0.08, 0.008, 0.08], 0.001, viscosity=10, surface_tension=0)
    film = frames_of(folder, 1, forces={"gravity": {"acceleration": [1, -2, 0]}}, planes={"floor": {}},
                     emitters={"a": honey})[-1]
    inner = np.hypot(film[:, 0] - 0.04, film[:, 2] - 0.04) < 0.015
    yield "SPH film of honey: its mean speed, in mm/s", 1000 * 0.008 ** 2 / 0.03, 1000 * film[inner, 3].mean()

    puddle = frames_of(folder, 24, forces=GRAVITY, planes={"floor": {"adhesion": 0.5}},
                       emitters={"a": liquid([0.04, 0.004, 0.04], 0.001)})[-1]
    in_middle = (np.hypot(puddle[:, 0] - 0.02, puddle[:, 2] - 0.02) < 0.012).sum()
    yield "SPH puddle: its depth, in mm", 1000 * math.sqrt(2 * 0.072 / 10000), in_middle / (math.pi * 12 ** 2)

    column = liquid([0.4, 0.8, 0.1], 0.0125)
    frames = frames_of(folder, 48, 100, forces=GRAVITY, planes=channel(0.1), emitters={"a": column})
    fronts = [np.quantile(frame[:, 0], 0.995) / 0.4 for frame in frames]
    for time, front in [(1.83, 2.11), (3.33, 4.11)]:
        found = float(np.interp(100 * time / 50 ** 0.5, range(49), fronts))
        yield f"SPH dam break: its front at T = {time}", front, found


def flows(folder: Path) -> Iterator[Row]:
    sand = block([0.2, 0.2, 0.05], 0.00625, type="sand", density=1500)
    heap = frames_of(folder, 24, forces=GRAVITY, planes=channel(0.05, 1), emitters={"a": sand})[-1]
    yield ("Square sand column: its run-out, in widths", 0.5 / math.tan(math.radians(35)),
           np.quantile(heap[:, 0], 0.999) / 0.2 - 1)
    water = block([0.4, 0.8, 0.1], 0.0125, type="water", bulk_modulus=1e6)
    frames = frames_of(folder, 48, 100, forces=GRAVITY, planes=channel(0.1), emitters={"a": water})
    fronts = [np.quantile(frame[:, 0], 0.995) / 0.4 for frame in frames]
    for time, front in [(1.19, 1.44), (1.83, 2.11), (2.51, 3.00), (3.33, 4.11)]:
        yield f"Dam break: its front at T = {time}", front, float(np.interp(100 * time / 50 ** 0.5, range(49), fronts))
    tank = {"tank": {"shape": {"type": "box", "size": [0.8, 4, 0.2]}, "position": [0.4, 2, 0.1], "inside": True}}
    syrup = block([0.3, 0.6, 0.2], 0.0125, type="water", viscosity=1)
    settled = frames_of(folder, 5, 1, forces=GRAVITY, colliders=tank, emitters={"a": syrup})[-1]
    yield "Water in a tank: its depth after 5 s of splashing, in m", 0.225, 2 * settled[:, 1].mean()


def table(folder: Path) -> str:
    cases = (springs, solids, rolling, flows, liquids, gas.vortex_ring, gas.plume)
    rows = (row for case in cases for row in case(folder))
    return "".join(f"\n| {name} | {wanted:.5g} | {found:.5g} | {100 * (found / wanted - 1):+.2f}% |"
                   for name, wanted, found in rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(table(Path(scratch)).strip())
