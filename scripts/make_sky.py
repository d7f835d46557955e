#!/usr/bin/python3
"""Writes the gallery's photo studio into scenes/, as a lat-long Radiance picture."""
import math
from pathlib import Path

WIDTH, HEIGHT = 256, 128

# Longitude and latitude of the middle, half width and half height, all in degrees; then the radiance.
SOFTBOXES = [(180, 52, 62, 17, (5.0, 4.8, 4.4)), (-100, 14, 13, 30, (4.0, 3.5, 2.9)), (78, 12, 6, 32, (3.0, 4.0, 6.0)),
             (150, -12, 26, 9, (0.9, 0.8, 0.7)), (0, 38, 30, 7, (2.0, 2.1, 2.4))]


def fade(value: float) -> float:
    value = min(max(value, 0), 1)
    return value * value * (3 - 2 * value)


def radiance(longitude: float, latitude: float) -> list[float]:
    walls = 0.015 + 0.3 * fade((latitude - 5) / 85) + 0.12 * fade((-latitude - 10) / 60)
    light = [walls * tint for tint in (0.9, 0.95, 1.1)]
    for across, up, half_width, half_height, color in SOFTBOXES:
        x = abs((longitude - across + 180) % 360 - 180)
        y = abs(latitude - up)
        share = fade((half_width - x) / 6) * fade((half_height - y) / 6) * (0.6 + 0.4 * (latitude - up) / half_height)
        light = [old + share * new for old, new in zip(light, color)]
    return light


def encoded(light: list[float]) -> bytes:
    exponent = math.frexp(max(light))[1]
    return bytes([int(math.ldexp(channel, 8 - exponent)) for channel in light] + [exponent + 128])


if __name__ == "__main__":
    header = f"#?RADIANCE\n# Made by scripts/make_sky.py.\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n"
    pixels = (encoded(radiance(360 * (x + 0.5) / WIDTH - 180, 90 - 180 * (y + 0.5) / HEIGHT))
              for y in range(HEIGHT) for x in range(WIDTH))
    (Path(__file__).resolve().parent.parent / "scenes/studio.hdr").write_bytes(header.encode() + b"".join(pixels))
