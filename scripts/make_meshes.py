#!/usr/bin/python3
"""Writes the meshes that the gallery uses into scenes/."""
import itertools
import math
import random
from collections.abc import Callable
from pathlib import Path

Point = tuple[float, float, float]

PLATE_PROFILE = [(0, 0), (0.2, 0), (0.45, 0), (0.58, 0), (0.7, 0), (0.74, 0.004), (0.77, 0.016), (0.79, 0.034),
                 (0.8, 0.04), (0.81, 0.041), (0.82, 0.036), (0.824, 0.026), (0.82, 0.014), (0.8, -0.01),
                 (0.76, -0.03), (0.7, -0.04)]
JELLY_PROFILE = [(0, 0.36), (0.08, 0.36), (0.13, 0.35), (0.16, 0.32), (0.175, 0.24), (0.21, 0.225), (0.245, 0.19),
                 (0.265, 0.11), (0.29, 0), (0.15, 0), (0, 0)]

# A tumbler 11 cm tall, from the middle of its foot, up the outside and down the inside.
GLASS_PROFILE = [(0, 0.001), (0.02, 0.001), (0.025, 0), (0.028, 0.0002), (0.0298, 0.0012), (0.0306, 0.003),
                 (0.031, 0.007), (0.0326, 0.03), (0.0354, 0.07), (0.0379, 0.106), (0.038, 0.1085), (0.0376, 0.1096),
                 (0.0368, 0.11), (0.036, 0.1096), (0.0355, 0.1085), (0.0352, 0.106), (0.0325, 0.07), (0.0295, 0.03),
                 (0.0287, 0.02), (0.0279, 0.0165), (0.026, 0.014), (0.023, 0.0128), (0.018, 0.0125), (0, 0.0125)]


def glass(turn: float, along: int) -> Point:
    radius, height = GLASS_PROFILE[len(GLASS_PROFILE) - 1 - along]
    return radius * math.cos(turn), height, -radius * math.sin(turn)


def jelly(turn: float, along: int) -> Point:
    """Closed, with two tiers of eight lobes."""
    radius, height = JELLY_PROFILE[along]
    radius *= 0.78 + 0.22 * abs(math.sin(4 * turn)) ** 0.8
    return radius * math.cos(turn), height, -radius * math.sin(turn)


def cake(turn: float, along: int) -> Point:
    """A ring with twelve flutes; `along` runs from 0 at the inner foot, over the top, to 36 at the outer."""
    arch = math.pi * along / 36
    out = -math.copysign(abs(math.cos(arch)) ** 0.9, math.cos(arch))
    up = max(math.sin(arch), 0) ** 0.8
    # Round ribs with narrow valleys between, deepest on the outside, in a slight swirl.
    rib = math.sqrt(math.sin(6 * turn) ** 2 + 0.02)
    swell = 1 - (0.06 + 0.09 * (out + 1)) * (1 - rib)
    radius = 0.33 + 0.2 * out * swell
    turn += 0.44 * (along / 36) ** 2
    return radius * math.cos(turn), 0.33 * up * (0.5 + 0.5 * swell), -radius * math.sin(turn)


def plate(turn: float, along: int) -> Point:
    radius, height = PLATE_PROFILE[along]
    return radius * math.cos(turn), height, -radius * math.sin(turn)


def umbrella(turn: float, along: int) -> Point:
    """Eight panels that sag between their ribs; `along` runs from 0 at the top to 16 at the hem."""
    sag = math.sin(4 * turn) ** 2 if along else 0
    between = 1 - abs((4 * turn / math.pi) % 1 * 2 - 1)
    slant = 1.15 * along / 16 * (1 - 0.07 * sag)
    radius = 0.58 * math.sin(slant) * math.cos(math.pi / 8) / math.cos(math.pi / 8 * (1 - between))
    return radius * math.cos(turn), 0.46 * math.cos(slant) - 0.02 * sag * along / 16, -radius * math.sin(turn)


def vase(turn: float, along: int) -> Point:
    """`along` runs from 0 at the lip to 40 at the foot."""
    height = 1 - along / 40
    radius = 0.1 + 0.19 * math.exp(-((height - 0.4) / 0.27) ** 2) + 0.09 * height ** 10 + 0.05 * (1 - height) ** 14
    return radius * math.cos(turn), height, -radius * math.sin(turn)


def stone(turn: float, along: int) -> Point:
    """A ball cut by 26 planes; `along` runs from 0 at the top to 20 at the bottom."""
    def heading(around: float, y: float) -> Point:
        return math.sqrt(1 - y * y) * math.cos(around), y, -math.sqrt(1 - y * y) * math.sin(around)

    x, y, z = heading(turn, math.cos(math.pi * along / 20))
    cuts = [(heading(2.4 * i + math.sin(7 * i) / 2, (i - 12.5) / 13), 0.8 + 0.13 * math.sin(i * i)) for i in range(26)]
    radius = 1 / max((a * x + b * y + c * z) / depth for (a, b, c), depth in cuts)
    return radius * x, radius * y, radius * z


def vertex_line(point: Point) -> str:
    return "v " + " ".join(f"{round(value, 4) + 0:g}" for value in point)


def write_obj(name: str, lines: list[str]) -> None:
    text = "\n".join(["# Made by scripts/make_meshes.py.", *lines, ""])
    (Path(__file__).resolve().parent.parent / "scenes" / name).write_text(text)


def write_turned(name: str, point_at: Callable[[float, int], Point], around: int, along: int,
                 uvs: bool = False) -> None:
    """An OBJ of `around` profiles about the Y axis, each of `along` points."""
    lines = [vertex_line(point_at(2 * math.pi * profile / around, step))
             for profile in range(around) for step in range(along)]
    if uvs:
        lines += [f"vt {profile / around:g} {1 - step / (along - 1):g}"
                  for profile in range(around + 1) for step in range(along)]
    for first in (profile * along + step for profile in range(around) for step in range(along - 1)):
        corners = (first, first + 1, first + along + 1, first + along)
        lines.append("f " + " ".join(f"{corner % (around * along) + 1}" + (f"/{corner + 1}" if uvs else "")
                                     for corner in corners))
    write_obj(name, lines)


def write_bricks(name: str, columns: int, rows: int) -> None:
    """The uneven, bevelled faces of a wall's bricks, which stand on y = 0 and reach from z = −0.012 to about 0."""
    rng = random.Random(1)
    # A brick's outline, as steps inward from its corners, and the depth and inset of two rings of that outline.
    outline = [(-1, -1, 1, 0), (1, -1, 1, 0), (1, -1, 0, 1), (1, 1, 0, 1), (1, 1, 1, 0), (-1, 1, 1, 0), (-1, 1, 0, 1),
               (-1, -1, 0, 1)]
    rings = [(-0.012, 0.0), (0.0, 0.003)]
    vertices: list[str] = []
    faces: list[str] = []
    for row in range(rows):
        for column in range(columns):
            x, y = (column - columns / 2 + row % 2 / 2) * 0.225 + rng.gauss(0, 0.002), (row + 0.5) * 0.075
            depth, tilt, lean = rng.gauss(-0.001, 0.0012), rng.gauss(0, 0.012), rng.gauss(0, 0.025)
            corners = [(a * (0.108 - c * chip), b * (0.033 - d * chip) + rng.gauss(0, 0.0006))
                       for a, b, c, d in outline for chip in [0.002 + 0.012 * rng.random() ** 4]]
            first = 16 * (row * columns + column) + 1
            for z, inset in rings:
                for u, v in corners:
                    point = (x + u - math.copysign(inset, u), y + v - math.copysign(inset, v),
                             z + depth + tilt * u + lean * v)
                    vertices.append(vertex_line(point))
            # Each brick shows another patch of a texture.
            left, bottom = (0.15 + 0.7 * ((row * columns + column) * step % 1) for step in (0.7549, 0.5698))
            vertices += [f"vt {left + u / 2:.3f} {bottom + v / 2:.3f}" for u, v in corners]
            names = [f"{first + i}/{first // 2 + 1 + i % 8}" for i in range(16)]
            faces += [f"f {names[i]} {names[(i + 1) % 8]} {names[8 + (i + 1) % 8]} {names[8 + i]}" for i in range(8)]
            faces.append("f " + " ".join(names[8:]))
    write_obj(name, vertices + faces)


def write_chip(name: str, seed: int, size: Point) -> None:
    """The convex hull of a few points on an ellipsoid, whose faces are as sharp as those of broken stone."""
    rng = random.Random(seed)
    ways = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(13)]
    points = [(size[0] * x / r, size[1] * y / r, size[2] * z / r) for x, y, z in ways for r in [math.hypot(x, y, z)]]

    def volume(*corners: int) -> float:
        a, b, c = ([p - q for p, q in zip(points[corner], points[corners[0]])] for corner in corners[1:])
        return sum(c[i] * (a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2]) for i in range(3))

    faces = [face for face in itertools.permutations(range(len(points)), 3) if face[0] == min(face)
             and all(volume(*face, other) < 1e-9 for other in range(len(points)))]
    # Each face has vertices of its own, so that it is shaded flat.
    write_obj(name, [*(vertex_line(points[corner]) for face in faces for corner in face),
                     *(f"f {3 * i + 1} {3 * i + 2} {3 * i + 3}" for i in range(len(faces)))])


def write_dart(name: str) -> None:
    """A folded paper dart that flies along +Y, with +Z up."""
    points = [(0.0, 1.0, 0.0), (0.0, -0.55, -0.16), (0.62, -0.9, 0.14), (-0.62, -0.9, 0.14)]
    write_obj(name, [*(vertex_line(points[i]) for i in (0, 1, 2, 0, 3, 1)), "f 1 2 3", "f 4 5 6"])


if __name__ == "__main__":
    write_bricks("bricks.obj", 18, 20)
    write_turned("cake.obj", cake, 144, 37)
    write_chip("chip1.obj", 1, (1.5, 0.7, 1.2))
    write_chip("chip2.obj", 2, (1.2, 1.0, 1.1))
    write_chip("chip3.obj", 5, (1.9, 0.6, 0.9))
    write_dart("dart.obj")
    write_turned("glass.obj", glass, 64, len(GLASS_PROFILE))
    write_turned("jelly.obj", jelly, 64, len(JELLY_PROFILE))
    write_turned("plate.obj", plate, 96, len(PLATE_PROFILE))
    write_turned("stone.obj", stone, 40, 21)
    write_turned("umbrella.obj", umbrella, 64, 17)
    write_turned("vase.obj", vase, 64, 41, uvs=True)
