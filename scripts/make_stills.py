#!/usr/bin/python3
"""Renders the gallery's stills into docs/stills/, with build/mote: make_stills.py [SCENE...]"""
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FRAMES = {"alley": 1, "ashes": 52, "swarm": 84, "short_circuit": 19, "bullet_hit": 5, "bullet_hits": 17,
          "campfire": 40, "dam_break": 40, "embers": 30, "explosion": 20, "fireworks": 70, "flag": 40, "grinder": 24,
          "jelly": 27, "liquid_metal": 30, "muzzle_flash": 8, "planet": 100, "pour": 24, "rain": 30, "rocket": 44,
          "sand": 40, "smoke": 50, "snowball": 24, "sparks": 24, "splatter": 50, "tornado": 30, "trail": 62, "wisp": 24,
          "campfire_gas": 4, "explosion_gas": 36, "smoke_gas": 69, "glass": 14, "crown": 14, "drape": 30,
          "wheel": 30}
WIDTH, WIDTHS = 800, {"planet": 1600}
SAMPLES = {"dam_break": 6}  # This scene has few, to be quick.


def render(name: str, folder: Path) -> None:
    width = WIDTHS.get(name, WIDTH)
    subprocess.run([ROOT / "build/mote", "run", ROOT / f"scenes/{name}.yaml", "-o", folder, f"--frames={FRAMES[name]}",
                    f"--set=camera.resolution=[{width}, {width * 9 // 16}]",
                    "--set=outputs.still={type: image, path: 'still.#.png'}", "--only=still",
                    *([f"--set=render.samples={SAMPLES[name]}"] if name in SAMPLES else [])], check=True)
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", folder / f"still.{FRAMES[name]}.png", "-q:v", "2",
                    "-pix_fmt", "yuvj444p", "-bitexact", ROOT / f"docs/stills/{name}.jpg"], check=True)


def main(names: list[str]) -> None:
    names = names or sorted(path.stem for path in ROOT.glob("scenes/*.yaml"))
    if unknown := set(names) - FRAMES.keys():
        sys.exit(f"no frame is chosen for {', '.join(sorted(unknown))}; see FRAMES in {__file__}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            render(name, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
