"""Tests `mote view` without a browser: server.py PROGRAM"""
import http.client
import re
import signal
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from viewer import FULL, MOTE, SCENE, ViewerTest, edit, run_mote, wait_for

RED = [0.5, 0, 0, 1]
EMPTY = [0.0, 0, 0, 0]
# This would take hours.
ENDLESS = SCENE.replace("frames: [0, 24]", "frames: [0, 24], substeps: 256, preroll: 3000").replace(
    "burst: 1,", "burst: 100000, start: -3000,") + "forces: {curl_noise: {strength: 1}}\n"


class ServerTest(ViewerTest):
    def status(self, path: str, method: str = "GET", body: str | None = None, **headers: str) -> int:
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc)
        self.addCleanup(connection.close)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    def finished_state(self, frames: int) -> Any:
        def if_finished() -> Any:
            state = self.get("state")
            return state if [picture["quality"] for picture in state["pictures"]] == [FULL] * frames else None
        return wait_for(if_finished)

    def errors(self) -> str:
        return "".join(error["message"] for error in self.get("state")["errors"])

    def test_serves_only_its_own_files_to_its_own_address(self) -> None:
        self.start("shot.yaml")
        root, port = urlsplit(self.address).path, urlsplit(self.address).port
        self.assertRegex(self.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertEqual([self.status(root + name) for name in ("", "main.js", "state")], [200] * 3)
        for path in ("/", "/state", "/main.js", f"/{'0' * 32}/", root[:-2] + "/"):
            self.assertEqual(self.status(path), 403, path)
        self.assertEqual(self.status(root, Host=f"example.org:{port}"), 403)
        self.assertEqual(self.status("/controls", "POST", "{}"), 403)
        for name in ("shot.yaml", "../shot.yaml", "jsconfig.json"):
            self.assertEqual(self.status(root + name), 404, name)
        self.assertEqual(self.status(root + "controls", "POST", '{"frame": "x"}'), 400)
        listening = re.findall(rf"(\w+):{port:04X} 0+:0000 0A", Path("/proc/net/tcp").read_text())
        self.assertEqual(listening, ["0100007F"])

        second = run_mote("view", "shot.yaml", "--port", str(port))
        self.assertEqual(second.returncode, 2)
        self.assertIn("already in use", second.stderr)

    def test_refuses_what_cannot_be_shown(self) -> None:
        for arguments, cause in ((["none.yaml"], "No such file"), (["shot.yaml", "--fps", "12"], "--fps"),
                                 ([".", "--set", "seed=1"], "--set"), (["a.####.exr"], "a.####.exr")):
            done = run_mote("view", *arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(cause, done.stderr)

    def test_renders_every_frame_and_writes_nothing(self) -> None:
        self.start("shot.yaml", "--frame", "24", "--set", "looks.points.intensity=2")
        self.finished_state(25)
        self.assertEqual([self.pixel(x, 90) for x in (160, 210)], [EMPTY, [1, 0, 0, 1]])
        self.assertEqual([series["counts"] for series in self.get("counts")], [[1] * 25, list(range(0, 50, 2))])
        self.control(layer="depth")
        self.assertEqual(wait_for(lambda: self.pixel(210, 90, "depth")), [4])
        self.assertEqual([path.name for path in Path().iterdir()], ["shot.yaml"])

    def test_only_a_change_to_the_particles_simulates_again(self) -> None:
        self.start("shot.yaml")
        first = self.finished_state(25)
        edit("looks:", "# A comment changes nothing.\nlooks:")
        edit("blend: over", "blend: over, intensity: 4")
        edit("look_at: [0, 0, 0]", "look_at: [0, 0, 0.5]")
        edit("outputs:", "lights: {sun: {}}\noutputs:")
        wait_for(lambda: self.pixel(160, 90) == [2, 0, 0, 1] and "light sun" in self.get("state")["outline"]["layers"])
        self.assertEqual(self.get("state")["simulation"]["steps"], first["simulation"]["steps"])
        self.assertEqual(self.get("state")["simulation"]["key"], first["simulation"]["key"])
        edit("velocity: [1, 0, 0]", "velocity: [2, 0, 0]")
        self.wait_for_pixel(160, 90, EMPTY)
        self.assertNotEqual(self.get("state")["simulation"]["key"], first["simulation"]["key"])

    def test_a_save_cancels_the_work_and_a_signal_ends_it(self) -> None:
        Path("shot.yaml").write_text(ENDLESS)
        self.start("shot.yaml")
        wait_for(lambda: (self.get("state")["simulation"] or {}).get("isBusy"))
        # This picture would take hours.
        Path("shot.yaml").write_text(SCENE.replace("[320, 180]", "[2000, 2000]") + """
planes: {floor: {point: [0, -1, 0], material: {color: 1}}}
lights: {environment: {}}
render: {samples: 4096, bounces: 8}""")
        wait_for(lambda: (self.get("state")["work"] or {}).get("quality") == FULL)
        Path("shot.yaml").write_text(SCENE)
        self.wait_for_pixel(160, 90, RED)
        Path("shot.yaml").write_text(ENDLESS)
        wait_for(lambda: self.get("state")["simulation"]["counted"] == 0)
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(60), 130)

    def test_watches_what_the_scene_extends_and_reads(self) -> None:
        Path("top.yaml").write_text("extends: shot.yaml\nemitters: {ball: {shape: {type: points, file: start.csv}}}")
        self.start("top.yaml")
        self.assertIn("start.csv", wait_for(self.errors))
        Path("start.csv").write_text("x,y,z\n0,0,0\n")
        self.wait_for_pixel(160, 90, RED)
        self.assertEqual(self.errors(), "")
        # Many editors save under another name, and then rename.
        Path("new").write_text("x,y,z\n1,0,0\n")
        Path("new").rename("start.csv")
        self.wait_for_pixel(260, 90, RED)
        edit("color: [0.5, 0, 0]", "color: [0, 0.25, 0]")
        self.wait_for_pixel(260, 90, [0, 0.25, 0, 1])

    def test_a_failed_simulation_keeps_its_earlier_frames(self) -> None:
        edit("rate: 48,", 'rate: 48, each_step: "if (t > 0.76) { position.x = 1 / (t - t) }",')
        self.start("shot.yaml")
        self.assertIn("dust", wait_for(self.errors))
        self.assertEqual(self.finished_state(19)["failed"], [[19, 24]])

    def test_only_the_pictures_that_a_save_changes_are_rendered_again(self) -> None:
        run_mote("run", "shot.yaml", "-o", "plates")
        edit("outputs:", 'render: {plate: "plates/beauty.####.exr"}\noutputs:')
        self.start("shot.yaml")
        old = {picture["id"] for picture in self.finished_state(25)["pictures"]}
        edit('path: "beauty', 'path: "renamed')
        Path("plates/beauty.0020.exr").unlink()
        self.assertIn("frame 20: ", wait_for(self.errors))
        state = self.finished_state(24)
        self.assertEqual(state["failed"], [[20, 20]])
        self.assertLess({picture["id"] for picture in state["pictures"]}, old)

    @unittest.skipIf(b"libasan" in Path(MOTE).read_bytes(), "the sanitizer's own memory would count")
    def test_drops_frames_to_stay_within_the_memory_limit(self) -> None:
        edit("rate: 48,", "burst: 200000,")
        self.start("shot.yaml", "--memory-limit", "200M")
        held = self.finished_state(25)["simulation"]["held"]
        # A frame takes 14 MB, and frames may have a quarter of the limit.
        self.assertLessEqual(sum(last - first + 1 for first, last in held), 3)
        self.control(frame=1, camera={"position": [-11 / 24, 0, 4], "lookAt": [-11 / 24, 0, 0], "focalLength": 45})
        self.wait_for_pixel(160, 90, RED)

    def test_plays_each_kind_of_file_in_a_folder_and_follows_it(self) -> None:
        edit("position: [0, 30, 0]", "position: [0, 0, -1]")
        edit('exr"}', """exr", layers: [depth]}
  cache: {type: points, path: "cache/p.####.bgeo"}
  whole: {type: points, path: whole.abc}
  grids: {type: volume, voxel_size: 0.04, path: "grids.####.vdb"}
  skin: {type: mesh, voxel_size: 0.04, path: "skin.####.ply"}
  movie: {path: shot.mp4}""")
        self.assertEqual(run_mote("run", "shot.yaml", "--frames", "11-13").returncode, 0)
        self.start("out/shot")
        self.wait_for_pixel(160, 90, RED)
        outline = self.get("state")["outline"]
        self.assertEqual((outline["frames"], outline["layers"]), ([[11, 13]], ["color", "alpha", "Z"]))
        self.assertEqual(outline["sequences"],
                         ["beauty.####.exr", "cache/p.####.bgeo", "grids.####.vdb", "skin.####.ply", "whole.abc"])
        self.assertEqual(run_mote("run", "shot.yaml", "--frames", "20", "--only", "beauty").returncode, 0)
        wait_for(lambda: self.get("state")["outline"]["frames"] == [[11, 13], [20, 20]])

        for name in outline["sequences"][1:]:
            self.control(sequence=name)
            wait_for(lambda: self.get("state")["outline"]["sequence"] == name)
            self.control(camera={"position": [0, 0, 4], "lookAt": [0, 0, 0], "focalLength": 45})
            # The ball is 80 pixels in radius here, and its fog twice that.
            alphas = [wait_for(lambda: self.pixel(x, 360))[3] for x in (690, 850)]
            self.assertEqual([round(alpha) for alpha in alphas], [1, 0], name)

        self.control(sequence="beauty.####.exr")
        self.wait_for_pixel(160, 90, RED)
        Path("out/shot/beauty.0012.exr").write_text("damaged")
        self.assertIn("beauty.0012.exr", wait_for(self.errors))


if __name__ == "__main__":
    unittest.main()
