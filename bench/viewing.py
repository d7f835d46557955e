"""Times `mote view` from a save to the first picture."""
import json
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any

from workloads import BUILD, require

SCENES = ("sparks", "fireworks", "rain")
FRAME = "36"
FULL = 2
# Each change is an override that a scene makes to the gallery's, with a new number for each save.
CHANGES = {"particles": "seed: 10{}", "look": "render: {{background: 0.00{}}}"}


def fetch(address: str, path: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + path) as response:
        return bytes(response.read())


def wait_for_picture(address: str, after: int, quality: int) -> Any:
    """Waits for a picture of the playhead's own frame, as the page does, and fetches it."""
    revision, deadline = 0, time.monotonic() + 60
    while True:
        state = json.loads(fetch(address, f"state?after={revision}"))
        require(not state["errors"] and time.monotonic() < deadline, "the viewer shows no new picture")
        revision = state["revision"]
        for picture in state["pictures"]:
            if picture["frame"] == state["controls"]["frame"] and picture["id"] > after and \
                    picture["quality"] >= quality and not state["isLoading"]:
                fetch(address, f"picture?picture={picture['id']}&layer=color&exposure=0")
                return picture


def time_saves(folder: Path, name: str) -> str:
    """The medians of five saves, each made while the viewer is busy with the other frames."""
    scene, results = folder / "shot.yaml", []
    base = f"extends: {{preset: {name}}}\n"
    scene.write_text(base)
    start = time.perf_counter()
    subprocess.run([BUILD / "mote", "run", scene, "--preview", "--only", "beauty", "--frames", FRAME,
                    "-o", folder / name], check=True, capture_output=True)
    preview = time.perf_counter() - start
    with subprocess.Popen([BUILD / "mote", "view", scene, "--frame", FRAME], stdout=subprocess.PIPE) as viewer:
        assert viewer.stdout
        try:
            address = viewer.stdout.readline().decode().split()[-1]
            last = wait_for_picture(address, 0, FULL)
            for subject, change in CHANGES.items():
                times = []
                for save in range(1, 6):
                    start = time.perf_counter()
                    scene.write_text(base + ("seed: 105\n" if subject == "look" else "") + change.format(save))
                    wait_for_picture(address, last["id"], 0)
                    first = time.perf_counter() - start
                    last = wait_for_picture(address, last["id"], FULL)
                    times.append((first, time.perf_counter() - start))
                first, full = (statistics.median(column) for column in zip(*times))
                results.append(f"{subject} {first:.2f} s ({preview / first:.1f} times), full {full:.1f} s")
        finally:
            viewer.terminate()
    return f"\n  {name}: mote run --preview {preview:.2f} s; " + "; ".join(results)


def saves(folder: Path) -> str:
    return "".join(time_saves(folder, name) for name in SCENES)
