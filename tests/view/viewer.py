"""What the viewer's tests share: a running `mote view` in a scratch folder, and a scene with a known answer."""
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

MOTE = str(Path(sys.argv.pop(1)).resolve())
FULL = 2

# One red disc crosses the picture at 1 m/s, and is in its middle on frame 12. A metre is 100 pixels.
SCENE = """\
time: {frames: [0, 24]}
emitters:
  ball: {burst: 1, position: [-0.5, 0, 0], velocity: [1, 0, 0], radius: 0.2, color: [0.5, 0, 0], attributes: {heat: 7}}
  dust: {rate: 48, position: [0, 30, 0]}
camera: {position: [0, 0, 4], look_at: [0, 0, 0], focal_length: 45, resolution: [320, 180], shutter: 0}
looks: {points: {blend: over}}
outputs:
  beauty: {type: image, path: "beauty.####.exr"}
"""


def wait_for(condition: Callable[[], Any]) -> Any:
    """The limit only ends a test that would hang. It measures no speed."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the viewer did not get there")
        time.sleep(0.02)
    return value


def edit(old: str, new: str, name: str = "shot.yaml") -> None:
    text = Path(name).read_text()
    assert old in text, old
    Path(name).write_text(text.replace(old, new))


def run_mote(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([MOTE, *arguments], capture_output=True, text=True, timeout=120)


class ViewerTest(unittest.TestCase):
    def setUp(self) -> None:
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, "/")
        Path("shot.yaml").write_text(SCENE)

    def start(self, *arguments: str) -> None:
        self.process = self.enterContext(subprocess.Popen([MOTE, "view", *arguments], stdout=subprocess.PIPE))
        self.addCleanup(self.process.kill)
        assert self.process.stdout
        self.address = self.process.stdout.readline().decode().split()[-1]

    def get(self, path: str, body: Any = None, **query: Any) -> Any:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        data = None if body is None else json.dumps(body).encode()
        with opener.open(f"{self.address}{path}?{urllib.parse.urlencode(query)}", data) as response:
            return json.load(response) if response.status == 200 else None

    def control(self, **changes: Any) -> None:
        self.get("controls", self.get("state")["controls"] | changes)

    def pixel(self, x: int, y: int, layer: str = "color") -> list[float] | None:
        """A pixel of the playhead's finished picture, if there is one yet."""
        state = self.get("state")
        ids = [picture["id"] for picture in state["pictures"]
               if (picture["frame"], picture["quality"]) == (state["controls"]["frame"], FULL)]
        channels = self.get("pixel", picture=ids[0], layer=layer, x=x + 0.5, y=y + 0.5) if ids else None
        return channels and [float(channel["value"]) for channel in channels]

    def wait_for_pixel(self, x: int, y: int, values: list[float]) -> None:
        wait_for(lambda: self.pixel(x, y) == values)
