#!/usr/bin/python3
"""Writes scenes/concrete.jpg, a stained and pitted slab that tiles."""
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

TARGET = Path(__file__).resolve().parent.parent / "scenes/concrete.jpg"
SIDE = 768
RNG = np.random.default_rng(4)


def noise(slope: float) -> Any:
    """Periodic noise of unit variance, whose amplitude falls as the frequency to the power of `slope`."""
    along = np.minimum(np.arange(SIDE), SIDE - np.arange(SIDE)) / SIDE
    frequency = np.hypot.outer(along, along) + 2 / SIDE
    field = np.fft.ifft2(np.fft.fft2(RNG.normal(size=(SIDE, SIDE))) / frequency ** slope).real
    return (field - field.mean()) / field.std()


def main() -> None:
    stains = np.clip(noise(1.6) - 0.5, 0, 1.2)
    pits = np.clip(noise(0.5) - 2.2, 0, 1)
    edge = np.minimum(np.arange(SIDE), SIDE - 1 - np.arange(SIDE))
    joints = np.clip(2.4 + 0.5 * noise(1) - np.minimum.outer(edge, edge), 0, 1)
    grey = (0.8 + 0.055 * noise(1.05)) * (1 - 0.2 * stains) * (1 - 0.5 * pits) * (1 - 0.6 * joints)
    rgb = grey[..., None] * (1 + 0.012 * noise(1.8)[..., None] * np.array([1, 0, -1.4]))
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{SIDE}x{SIDE}",
                    "-i", "-", "-q:v", "5", "-bitexact", TARGET],
                   input=(255 * np.clip(rgb, 0, 1)).astype(np.uint8).tobytes(), check=True)


if __name__ == "__main__":
    main()
