#!/usr/bin/python3
"""Prints the fluted ring cake of scenes/pour.yaml: scripts/make_cake.py > scenes/cake.obj"""
import math

FLUTES = 12
AROUND = FLUTES * 12
ACROSS = 36


def vertex(around: int, across: int) -> tuple[float, float, float]:
    """`across` runs from the inner foot, over the top, to the outer foot."""
    arch = math.pi * across / ACROSS
    out = -math.copysign(abs(math.cos(arch)) ** 0.9, math.cos(arch))
    up = max(math.sin(arch), 0) ** 0.8
    turn = 2 * math.pi * around / AROUND
    # Round ribs with narrow valleys between, deepest on the outside, in a slight swirl.
    rib = math.sqrt(math.sin(FLUTES * turn / 2) ** 2 + 0.02)
    swell = 1 - (0.06 + 0.09 * (out + 1)) * (1 - rib)
    radius = 0.33 + 0.2 * out * swell
    turn += 0.22 * (across / ACROSS) ** 2 * 2
    return radius * math.cos(turn), 0.33 * up * (0.5 + 0.5 * swell), -radius * math.sin(turn)


def main() -> None:
    print("# A fluted ring cake, 1.06 m wide, open underneath. Made by scripts/make_cake.py.")
    for around in range(AROUND):
        for across in range(ACROSS + 1):
            print("v", *(f"{round(value, 4) + 0:g}" for value in vertex(around, across)))
    for around in range(AROUND):
        here, there = (ring % AROUND * (ACROSS + 1) + 1 for ring in (around, around + 1))
        for across in range(ACROSS):
            print("f", here + across, here + across + 1, there + across + 1, there + across)


if __name__ == "__main__":
    main()
