"""Opens what mote writes in other programs. Run it by scripts/check-handoff."""
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import meshio
import numpy as np
import OpenImageIO

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MARKUP = "<img src=x onerror=\"document.title='run'\">&'"

SCENE: dict[str, Any] = {
    "time": {"fps": 25, "frames": [1001, 1006]},
    "emitters": {"red \"spray\"": {"position": [0, 1, 0], "rate": 200, "velocity": [5, 0, 0], "radius": 0.1,
                                   "color": [1, 0, 0], "shape": {"type": "sphere", "radius": 0.05}}},
    "gases": {"air": {"voxel_size": 0.025, "wind": [5, 0, 0], "gravity": [0, 0, 0], "sources": {"a": {
        "shape": {"type": "sphere", "radius": 0.15}, "position": [0, 1, 0], "density": 1, "temperature": 1500}}}},
    "looks": {"points": {}},
    "camera": {"position": [0.5, 1, 4], "look_at": [0.5, 1, 0], "resolution": [320, 180]},
    "outputs": {"ply": {"type": "points", "path": "points/p.####.ply"},
                "usd": {"type": "points", "path": "usd/p@1.####.usda"},
                "volume": {"path": "fog/v.####.vdb", "voxel_size": 0.03, "grids": ["density", "velocity"]},
                "skin": {"type": "volume", "path": "skin/s.####.vdb", "voxel_size": 0.03, "grids": ["surface"]},
                "gas": {"path": "fire/v.####.vdb"},
                "mesh": {"path": "mesh/m.####.ply", "voxel_size": 0.03},
                "abc": {"type": "points", "path": "abc/shot010.abc"},
                "usd_mesh": {"type": "mesh", "path": "usd_mesh/m2.####.usda", "voxel_size": 0.03},
                "image": {"path": MARKUP + ".####.exr"}}}


def run(*command: object, status: int = 0) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def mote(*arguments: object, status: int = 0) -> str:
    return run(ROOT / "build/mote", *arguments, status=status)


def reported(output: str) -> Any:
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))


def check_meshio(shot: Path) -> Any:
    cache, mesh = meshio.read(shot / "points/p.1006.ply"), meshio.read(shot / "mesh/m.1006.ply")
    assert cache.point_data["id"].tolist() == list(range(40)) and np.all(cache.point_data["vx"] == 5)
    assert np.all(abs(cache.points[:, 0] - 5 * cache.point_data["age"]) <= 0.0501)
    assert len(mesh.cells_dict["triangle"]) == json.loads(mote("info", shot / "mesh/m.1006.ply", "--json"))["triangles"]
    mote("convert", shot / "points/p.1006.ply", "p.csv")
    rows = csv.DictReader(Path("p.csv").read_text().splitlines())
    assert np.array_equal(np.array([row["x"] for row in rows], np.float32), cache.points[:, 0])
    return cache


def check_usd(shot: Path, cache: Any, tools: Path) -> None:
    Path("extra.csv").write_text('x,y,z,nx,ny,nz,a_0,a_1,a_2,a_3,a_4,far,kind\n1,2,3,0,1,0,1,2,3,4,5,1e300,"a""\nb"\n')
    mote("convert", "extra.csv", "extra.usda")
    for file in (shot / "usd/p@1.usda", shot / "usd/p@1.1006.usda", shot / "usd/p@1.1001.usda", "extra.usda",
                 shot / "usd_mesh/m2.usda", shot / "usd_mesh/m2.1006.usda"):
        assert "Success" in run(tools / "usdchecker", file)
    seen = reported(run(tools / "python3", HERE / "read_usd.py", shot / "usd/p@1.usda", 1006))
    assert (seen["fps"], seen["mote:emitterNames"], seen["ids"]) == (25, list(SCENE["emitters"]), list(range(40)))
    assert np.array_equal(np.array(seen["points"], np.float32), cache.points) and np.allclose(seen["widths"], 0.2)
    assert seen["primvars:displayColor"] == [[1, 0, 0]] * 40 and set(seen["interpolations"]) == {"vertex"}
    os.environ["PATH"] += f":{tools}"
    mote("convert", shot / "points/p.####.ply", "binary.####.usdc")
    assert seen == reported(run(tools / "python3", HERE / "read_usd.py", "binary.usdc", 1006))
    for stage in ("binary.####.usdc", "binary.usdc"):
        mote("diff", shot / "points/p.####.ply", stage, "--frames=1002-1006")
    seen = reported(run(tools / "python3", HERE / "read_usd.py", "extra.usda", 1))
    assert (seen["primvars:kind"], seen["primvars:a"], seen["primvars:far"]) == (['a"\nb'], [1, 2, 3, 4, 5], [1e300])


def check_blender(shot: Path) -> None:
    """Each sequence is imported, saved, opened again and rendered, with a shutter of one frame and with none."""
    blender = ("blender", "-b", "--factory-startup", "--python-exit-code", 1)
    for part in ("points", "fog", "fire", "skin", "mesh", "abc", "usd_mesh"):
        run(*blender, "-P", ROOT / "tools/blender_import.py", "--", shot / part, "--save", "shot.blend",
            "--mote", ROOT / "build/mote", *(() if part in ("points", "abc") else ("--fps", 25)))
        run(*blender, "--enable-autoexec", Path("shot.blend").resolve(), "-P", HERE / "render_blend.py")
        spans = []
        for shutter in ("sharp", "blurred"):
            pixels = OpenImageIO.ImageBuf(f"{shutter}.exr").get_pixels(OpenImageIO.FLOAT)
            rows, columns = np.nonzero(pixels[..., 3] > 0.01)
            # The view is 2 m wide at 100 pixels a metre, and centred on x = 0.5, a metre up.
            assert abs(rows.mean() - 49.5) < 3, f"{part} is not a metre up"
            spans.append((np.array([columns.min(), columns.max() + 1]) - 50) / 100)
        assert np.allclose(spans[0], [-0.15, 1.15], atol=0.12), f"{part} spans {spans[0]}"
        if part in ("points", "abc"):
            assert pixels[..., 0].max() > 0.9 and pixels[..., 1].max() < 0.1, "the points are not red"
        if part == "fire":  # Deep in it, the radiance is blackbody / extinction, and scattering adds to that.
            red, green, blue = pixels[50, 100, :3]
            assert 0.8 < 0.2126 * red + 0.7152 * green + 0.0722 * blue < 4 and red > 2 * green, "the fire is wrong"
        if part != "skin":  # It has no velocity. At 5 m/s, half a frame is 0.1 m.
            growth = (spans[1] - spans[0]) * [-1, 1]
            assert 0.03 < growth.min() and growth.max() < 0.13, f"{part} is blurred by {growth}"


def check_chromium(shot: Path) -> None:
    mote("run", "shot.yaml", "-o", "other", "--set", "seed=1")
    mote("diff", shot, "other", "--report", "report", status=1)
    probe = """<script>addEventListener("load", () => {
        const wipe = document.querySelector(".wipe"), slider = wipe.querySelector("input");
        slider.value = 20;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        document.body.dataset.seen = [document.title, getComputedStyle(wipe.children[1]).clipPath,
            [...document.images].every(image => image.naturalWidth > 0),
            document.querySelectorAll("polyline").length > 0,
            [...document.querySelectorAll("h2")].some(heading => heading.textContent.startsWith(NAME))].join("|");
    });</script>""".replace("NAME", json.dumps(MARKUP))
    Path("probed.html").write_text(Path("report/index.html").read_text() + probe)
    page = run("chromium", "--headless", "--no-sandbox", "--disable-background-networking",
               f"--user-data-dir={Path('profile').resolve()}", "--dump-dom", Path("probed.html").resolve().as_uri())
    seen = re.findall('data-seen="([^"]*)"', page)
    assert seen == ["mote diff|inset(0px 0px 0px 20%)|true|true|true"], seen


def main(usd_tools: Path | None) -> None:
    Path("shot.yaml").write_text(json.dumps(SCENE))
    mote("run", "shot.yaml", "-o", "shot")
    shot = Path("shot").resolve()
    cache = check_meshio(shot)
    print("meshio reads the PLY files, and Python the CSV", flush=True)
    if usd_tools:
        check_usd(shot, cache, usd_tools)
    print("OpenUSD reads the stage, and usdchecker passes it" if usd_tools else "USD is not checked", flush=True)
    check_blender(shot)
    print("Blender renders the sequences", flush=True)
    check_chromium(shot)
    print("Chromium shows the report")


if __name__ == "__main__":
    given = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(given)
