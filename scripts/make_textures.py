#!/usr/bin/python3
"""Writes the gallery's textures that tile: scenes/concrete.jpg, wood.jpg and earth.jpg."""
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

SCENES = Path(__file__).resolve().parent.parent / "scenes"
SIDE = 768
RNG = np.random.default_rng(4)


def noise(slope: float, stretch: float = 1) -> Any:
    """Periodic noise of unit variance, whose amplitude falls as the frequency to the power of `slope`. Its features
    are `stretch` times as wide as they are high."""
    along = np.minimum(np.arange(SIDE), SIDE - np.arange(SIDE)) / SIDE
    frequency = np.hypot.outer(along, stretch * along) + 2 / SIDE
    field = np.fft.ifft2(np.fft.fft2(RNG.normal(size=(SIDE, SIDE))) / frequency ** slope).real
    return (field - field.mean()) / field.std()


def concrete() -> Any:
    """A stained and pitted slab."""
    stains = np.clip(noise(1.6) - 0.5, 0, 1.2)
    pits = np.clip(noise(0.5) - 2.2, 0, 1)
    edge = np.minimum(np.arange(SIDE), SIDE - 1 - np.arange(SIDE))
    joints = np.clip(2.4 + 0.5 * noise(1) - np.minimum.outer(edge, edge), 0, 1)
    grey = (0.8 + 0.055 * noise(1.05)) * (1 - 0.2 * stains) * (1 - 0.5 * pits) * (1 - 0.6 * joints)
    return grey[..., None] * (1 + 0.012 * noise(1.8)[..., None] * np.array([1, 0, -1.4]))


def wood() -> Any:
    """Three boards of oak, with growth rings and pores."""
    row = np.arange(SIDE)[:, None] / SIDE
    rings = (36 * row + 1.3 * noise(3, 2.5) + 0.1 * noise(1, 10)) % 1
    late_wood = rings ** 3 * np.clip(12 * (1 - rings), 0, 1) * np.clip(1 + 0.4 * noise(1.5, 6), 0, 2)
    pores = np.clip(noise(0.9, 14) - 0.7, 0, 1.5)
    darkness = 0.3 * late_wood + 0.13 * pores + 0.05 * noise(1.3, 20) + 0.03 * noise(0.3, 4)
    boards = np.stack([np.roll(darkness[y], 290 * (3 * y // SIDE)) + 0.07 * (3 * y // SIDE % 2) for y in range(SIDE)])
    joints = np.clip(1.8 - SIDE / 3 * np.abs((3 * row + 0.5) % 1 - 0.5), 0, 1)
    return np.array([0.74, 0.57, 0.4]) * np.exp(-(boards + 1.2 * joints)[..., None] * np.array([0.9, 1.15, 1.4]))


def earth() -> Any:
    """Dry soil, with patches of scrub and grit."""
    scrub = np.clip(1.5 * (noise(1.1) - 0.5), 0, 1)[..., None]
    grit = np.clip(noise(0.4) - 1.6, 0, 1)
    soil = (0.74 + 0.07 * noise(0.95) + 0.25 * grit)[..., None] * np.array([1, 0.87, 0.72])
    return soil * (1 - scrub * np.array([0.42, 0.33, 0.42]))


def write(name: str, rgb: Any) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{SIDE}x{SIDE}",
                    "-i", "-", "-q:v", "5", "-bitexact", SCENES / name],
                   input=(255 * np.clip(rgb, 0, 1)).astype(np.uint8).tobytes(), check=True)


if __name__ == "__main__":
    write("concrete.jpg", concrete())
    write("wood.jpg", wood())
    write("earth.jpg", earth())
