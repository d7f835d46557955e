"""Drives the viewer's page in headless Chromium: page.py PROGRAM"""
import json
import math
import unittest
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from viewer import SCENE, ViewerTest, edit, run_mote, wait_for

MARKUP = "<img src=x onerror=document.title=1><b>&amp;"
# Returns the colour on the screen so many pixels of the 320 × 180 picture right of its middle. The picture fills the
# stage's width, but for a margin.
COLOR_AT = """const stage = document.getElementById("stage");
const x = stage.width / 2 + arguments[0] * (stage.width - 24) / 320;
return [...stage.getContext("2d").getImageData(x, stage.height / 2 + 6, 1, 1).data];"""


class PageTest(ViewerTest):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        options: Any = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                     "--disable-dev-shm-usage", "--no-proxy-server", "--window-size=1280,900"):
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        faults = [entry["message"] for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]
        self.browser.get("about:blank")
        self.assertEqual(faults, [])

    def open(self, path: str = "shot.yaml", frame: int = 12) -> None:
        self.start(path)
        self.browser.get(self.address)
        self.wait_for_frame(frame)

    def element(self, name: str) -> Any:
        return self.browser.find_element("id", name)

    def wait_for_frame(self, frame: int) -> None:
        stage = self.element("stage")
        wait_for(lambda: [stage.get_attribute(f"data-{key}") for key in ("frame", "quality")] == [str(frame), "full"])

    def wait_for_text(self, name: str, text: str) -> None:
        wait_for(lambda: text in " ".join(self.element(name).text.split()))

    def hue(self, across: float = 0) -> str:
        """Names the channel that stands out at a place in the picture."""
        levels: list[int] = self.browser.execute_script(COLOR_AT, across)[:3]
        return "black" if max(levels) < 20 else ["red", "green", "blue"][levels.index(max(levels))]

    def actions(self) -> Any:
        return webdriver.ActionChains(self.browser, duration=0)  # type: ignore[no-untyped-call]

    def press(self, key: str) -> None:
        self.actions().send_keys(key).perform()

    def choose(self, menu: str, value: str) -> None:
        self.element(menu).find_element("css selector", f'[value="{value}"]').click()

    def point_at(self, name: str, across: int = 0, down: int = 0) -> Any:
        """The offset is from the element's middle."""
        return self.actions().move_to_element_with_offset(self.element(name), across, down)

    def test_a_save_shows_and_can_be_wiped(self) -> None:
        self.open()
        self.assertEqual([self.hue(x) for x in (-30, -10, 10, 30)], ["black", "red", "red", "black"])
        edit("color: [0.5, 0, 0]", "color: [0, 0, 0.5]")
        wait_for(lambda: self.hue(-10) == "blue")
        self.element("wipe").click()
        wait_for(lambda: [self.hue(-10), self.hue(10)] == ["red", "blue"])
        self.point_at("divider").click_and_hold().move_by_offset(200, 0).release().perform()
        wait_for(lambda: self.hue(10) == "red")

    def test_an_error_shows_its_line_over_the_last_picture_until_it_is_mended(self) -> None:
        self.open()
        edit("radius: 0.2", "radios: 0.2")
        self.wait_for_text("errors", "shot.yaml:3:65 unknown key 'radios' in emitter 'ball'; did you mean 'radius'?")
        self.assertEqual(self.browser.find_element("css selector", "#errors mark").text, "radios")
        self.assertIn(SCENE.splitlines()[2][:40], self.browser.find_element("css selector", "#errors .at").text)
        self.assertEqual(self.hue(), "red")
        edit("radios: 0.2", "radius: 0.4")
        wait_for(lambda: not self.element("errors").is_displayed() and self.hue(30) == "red")

    def test_scrubbing_stepping_and_playing(self) -> None:
        self.open()
        width = self.element("timeline").size["width"]
        self.point_at("timeline").click_and_hold().move_by_offset(width // 2 - 5, 0).release().perform()
        self.wait_for_frame(24)
        self.assertEqual([self.hue(0), self.hue(50)], ["black", "red"])
        self.wait_for_text("counts", "ball 1 peak 1 dust 48 peak 48")
        self.press(Keys.ARROW_LEFT)
        self.wait_for_frame(23)
        self.element("restart").click()
        self.wait_for_frame(0)
        self.element("forward").click()
        self.wait_for_frame(1)
        self.element("play").click()
        seen = set()

        def has_looped() -> bool:
            seen.add(self.element("stage").get_attribute("data-frame"))
            return "0" in seen and len(seen) > 20
        wait_for(has_looped)
        self.press(" ")
        wait_for(lambda: self.element("play").get_attribute("aria-pressed") == "false")
        self.wait_for_frame(int(self.element("frame").get_attribute("value")))

    def test_orbiting_gives_a_camera_that_renders_the_same_picture(self) -> None:
        edit("position: [-0.5, 0, 0]", "position: [-0.5, 0, 1]")
        self.open()
        # At 0.006 radians a pixel this is a quarter turn, which puts the ball a metre to the right.
        self.point_at("stage", -100).click_and_hold().move_by_offset(131, 0).move_by_offset(131, 0).release().perform()
        wait_for(lambda: [self.hue(0), self.hue(100)] == ["black", "red"])
        camera = yaml.safe_load(self.element("camera-yaml").text)["camera"]
        self.assertLess(math.dist(camera["position"], [-4, 0, 0]), 0.01)
        self.element("shot-camera").click()
        wait_for(lambda: [self.hue(0), self.hue(100)] == ["red", "black"])
        edit(SCENE.splitlines()[4], f"camera: {json.dumps(camera)}")
        wait_for(lambda: [self.hue(0), self.hue(100)] == ["black", "red"])

    def test_guides_exposure_layers_and_the_pixel(self) -> None:
        edit("looks:", "colliders: {bar: {shape: {type: box, size: [0.001, 1, 0.001]}, position: [1, 0, 0]}}\nlooks:")
        self.open()
        self.element("guides").click()
        wait_for(lambda: "blue" in (self.hue(99.9), self.hue(100.1)))
        self.point_at("stage").perform()
        self.wait_for_text("pixel", "R 0.5 G 0 B 0 A 1")
        level = self.browser.execute_script(COLOR_AT, 0)[0]
        self.press("[[[[")
        self.wait_for_text("stops", "-2.00")
        wait_for(lambda: self.browser.execute_script(COLOR_AT, 0)[0] < 0.7 * level)
        self.choose("layer", "depth")
        self.point_at("stage").perform()
        self.wait_for_text("pixel", "Z 4")

    def test_a_picked_particle_shows_its_attributes_on_every_frame(self) -> None:
        self.open()
        self.point_at("stage", 10).click().perform()
        self.wait_for_text("attributes", "velocity 1 0 0 radius 0.2 color 0.5 0 0 opacity 1 emitter ball age 0.5")
        self.assertIn("heat\n7", self.element("attributes").text)
        self.assertEqual(self.element("particle-id").text, "0")
        self.press(Keys.END)
        self.wait_for_text("attributes", "position 0.5 0 0")
        self.point_at("stage", -300).click().perform()
        self.wait_for_text("particle-note", "Click one")

    def test_markup_in_names_stays_text(self) -> None:
        name = f"{MARKUP}.yaml"
        scene = SCENE.replace("ball:", f'"{MARKUP}":').replace("points: {", f'"{MARKUP}": {{type: points, ')
        Path(name).write_text(scene)
        self.open(name)
        self.point_at("stage").click().perform()
        edit("looks:", f'"{MARKUP}": 1\nlooks:', name)
        for part in ("title", "counts", "attributes", "layer", "errors"):
            self.wait_for_text(part, MARKUP)
        self.assertEqual(len(self.browser.find_elements("tag name", "img")), 1)
        self.assertEqual(self.browser.title, f"Error in {name} – mote")

    def test_a_folder_plays_its_images_and_its_caches(self) -> None:
        edit("rate: 48,", "rate: 0,")
        edit("outputs:", 'outputs:\n  cache: {type: points, path: "p.####.ply"}')
        self.assertEqual(run_mote("run", "shot.yaml").returncode, 0)
        Path("out/shot/beauty.0014.exr").write_text("damaged")
        self.open("out/shot")
        self.assertEqual(self.hue(), "red")
        self.wait_for_text("errors", "frame 14: ")
        self.press(" ")
        wait_for(lambda: int(self.element("stage").get_attribute("data-frame")) > 14)
        self.point_at("timeline").click().perform()
        self.choose("sequence", "p.####.ply")
        wait_for(self.element("camera-yaml").is_displayed)
        self.wait_for_frame(12)
        self.point_at("stage").click().perform()
        self.wait_for_text("attributes", "emitter ball")


if __name__ == "__main__":
    unittest.main()
