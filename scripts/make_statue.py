#!/usr/bin/python3
"""Writes scenes/statue.obj, a seated cat on a plinth, and its texture scenes/statue.jpg."""
import itertools
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from make_textures import SIDE, noise
from make_meshes import Point, vertex_line, write_obj

CELL = 0.012
HEIGHT = 1.1
# Each limb is two ends, their radii, and how widely it blends into the rest. The cat faces +Z, and is mirrored in X.
LIMBS: list[tuple[Point, Point, float, float, float]] = [
    ((0, 0.22, -0.12), (0, 0.56, 0.03), 0.125, 0.102, 0.01),  # The back.
    ((0, 0.5, 0.07), (0, 0.61, 0.075), 0.085, 0.09, 0.04),  # The chest.
    ((0, 0.62, 0.045), (0, 0.82, 0.075), 0.08, 0.058, 0.04),  # The neck.
    ((0.085, 0.19, -0.12), (0.1, 0.27, -0.02), 0.092, 0.058, 0.018),  # A thigh.
    ((0.115, 0.112, -0.08), (0.122, 0.112, 0.085), 0.03, 0.03, 0.012),  # A hind foot.
    ((0.062, 0.58, 0.07), (0.052, 0.38, 0.11), 0.056, 0.037, 0.025),  # A shoulder.
    ((0.052, 0.38, 0.11), (0.045, 0.13, 0.145), 0.037, 0.026, 0.008),  # A foreleg.
    ((0.045, 0.112, 0.15), (0.047, 0.11, 0.185), 0.032, 0.031, 0.012),  # A paw.
    ((0.012, 0.865, 0.085), (0.016, 0.86, 0.115), 0.074, 0.066, 0.025),  # The head.
    ((0, 0.865, 0.15), (0, 0.838, 0.198), 0.034, 0.017, 0.02),  # The nose.
    ((0.016, 0.82, 0.15), (0.013, 0.82, 0.186), 0.032, 0.02, 0.012),  # The muzzle.
    ((0.05, 0.915, 0.085), (0.078, 1.03, 0.095), 0.04, 0.006, 0.012),  # An ear.
]
HOLLOWS: list[tuple[Point, Point, float, float, float]] = [
    ((0.06, 0.94, 0.122), (0.08, 1.005, 0.112), 0.022, 0.008, 0.008),  # Inside an ear.
    ((0.033, 0.872, 0.189), (0.058, 0.882, 0.17), 0.012, 0.008, 0.012),  # An eye socket.
]
TAIL = [(0, 0.125, -0.22), (0.1, 0.11, -0.235), (0.172, 0.106, -0.16), (0.182, 0.106, 0), (0.168, 0.106, 0.14)]
COLLARS = [0.7, 0.725, 0.75]
COLLAR_SLOPE = 0.35


def limb(points: Any, start: Point, end: Point, first: float, last: float) -> Any:
    way = np.subtract(end, start)
    along = np.clip((points - start) @ way / (way @ way), 0, 1)
    return np.linalg.norm(points - start - along[..., None] * way, axis=-1) - (first + (last - first) * along)


def blend(a: Any, b: Any, width: float) -> Any:
    return np.minimum(a, b) - np.maximum(2 * width - abs(a - b), 0) ** 2 / (8 * width)


def distance(points: Any) -> Any:
    mirrored = np.concatenate([abs(points[..., :1]), points[..., 1:]], axis=-1)
    field = np.full(points.shape[:-1], 9.0)
    for start, end, first, last, width in LIMBS:
        field = blend(field, limb(mirrored, start, end, first, last), width)
    for start, end, first, last, width in HOLLOWS:
        field = -blend(-field, limb(mirrored, start, end, first, last), width)
    for start, end in itertools.pairwise(TAIL):
        field = blend(field, limb(points, start, end, 0.023, 0.023), 0.003)
    for height in COLLARS:
        field -= 0.006 * np.exp(-((level(points) - height) / 0.009) ** 2)
    beyond = abs(points - (0, 0.042, -0.02)) - (0.205, 0.032, 0.26)
    plinth = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0) - 0.01
    return blend(field, plinth, 0.003)


def level(points: Any) -> Any:
    """The height, tilted at the neck so that the collar hangs lower in front."""
    y = points[..., 1]
    return y + COLLAR_SLOPE * (points[..., 2] - 0.05) * np.exp(-((y - 0.69) / 0.11) ** 4)


def surface_net() -> tuple[Any, list[list[int]]]:
    """A vertex for each cell that the surface crosses, and a quad for each edge that it crosses (Gibson 1998)."""
    low = np.array([-0.24, -0.02, -0.31])
    grid = low + CELL * np.moveaxis(np.indices((42, 91, 49)), 0, -1)
    inside = distance(grid) < 0
    cells: dict[tuple[int, ...], int] = {}
    quads = []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        u, v = np.roll(step, 1), np.roll(step, 2)
        for node in np.argwhere(np.diff(inside, axis=axis)):
            around = (node, node - u, node - u - v, node - v)
            quad = [cells.setdefault(tuple(cell), len(cells)) for cell in around]
            quads.append(quad if inside[tuple(node)] else quad[::-1])
    vertices = low + CELL * (np.array(list(cells)) + 0.5)
    for _ in range(4):
        slope = np.stack([distance(vertices + 2e-3 * e) - distance(vertices - 2e-3 * e) for e in np.eye(3)], -1) / 4e-3
        vertices -= slope * (distance(vertices) / np.maximum((slope ** 2).sum(-1), 0.5))[:, None]
    return vertices, quads


def write_mesh() -> None:
    """The texture is projected from the front right, so it has no seam."""
    vertices, quads = surface_net()
    uvs = zip(0.5 + 0.9 * vertices[:, 0] - 0.45 * vertices[:, 2], 0.02 + level(vertices) / HEIGHT)
    write_obj("statue.obj", [*map(vertex_line, vertices.tolist()), *(f"vt {u:.3f} {v:.3f}" for u, v in uvs),
                             *("f " + " ".join(f"{i + 1}/{i + 1}" for i in quad) for quad in quads)])


def write_texture() -> None:
    height = ((1 - (np.arange(SIDE) + 0.5) / SIDE - 0.02) * HEIGHT)[:, None, None]
    stain = np.clip(0.45 + 0.33 * noise(1.25), 0, 1)[..., None]
    rgb = (1 - stain) * np.array([0.3, 0.52, 0.48]) + stain * np.array([0.2, 0.22, 0.18])
    rgb = np.where(height < 0.087, np.array([0.62, 0.52, 0.4]) * (0.9 - 0.25 * stain), rgb)
    rgb = np.where(abs(height - COLLARS[1]) < 0.034, np.array([0.12, 0.2, 0.5]), rgb)
    for ring in COLLARS:
        rgb = np.where(abs(height - ring) < 0.008, np.array([0.95, 0.74, 0.28]), rgb)
    rgb = rgb * (1 + 0.07 * noise(0.6)[..., None])
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{SIDE}x{SIDE}",
                    "-i", "-", "-q:v", "6", "-bitexact", Path(__file__).resolve().parent.parent / "scenes/statue.jpg"],
                   input=(255 * np.clip(rgb, 0, 1)).astype(np.uint8).tobytes(), check=True)


if __name__ == "__main__":
    write_mesh()
    write_texture()
