"""Loads a mote shot's volumes, points and meshes into Blender.

    blender --python blender_import.py -- out/shot [--fps 24] [--mote PROGRAM] [--save shot.blend]

Each sequence becomes one object, turned from Y up to Z up. The script stays in the .blend as a text, because it is
what reads a PLY on each change of frame: allow it to run when you open the file.
"""
import argparse
import math
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

TEXT_NAME = "mote_import.py"
PLY_TYPES = {"float": "<f4", "int": "<i4", "double": "<f8"}
TRIANGLE = np.dtype([("corners", "u1"), ("vertices", "<i4", 3)])
CONVERTED = (".abc", ".usda", ".usdc", ".bgeo", ".bgeo.sc")  # Blender is often built without Alembic and USD.
DEFAULT_RADIUS = 0.01
EXTINCTION = BLACKBODY = 10.0  # Those of the look that mote gives a gas by default.
COLOR = "Cd"  # Cycles keeps the name "color" for volumes.


class Ply(NamedTuple):
    vertices: Any
    triangles: Any  # None for points.
    fps: float | None


def read_ply(path: Path) -> Ply:
    """Reads the PLY that mote writes. Blender's own importer drops radii and velocities."""
    counts: dict[str, int] = {}
    fields, fps = [], None
    with path.open("rb") as file:
        if file.readline() + file.readline() != b"ply\nformat binary_little_endian 1.0\n":
            raise ValueError(f"{path} is not a PLY as mote writes it; pass it through 'mote convert'")
        while (words := file.readline().decode().split()) and words != ["end_header"]:
            if words[0] == "element":
                counts[words[1]] = int(words[2])
            elif words[0] == "property" and len(counts) == 1:
                if words[1] not in PLY_TYPES:
                    raise ValueError(f"{path} has properties of type {words[1]}; pass it through 'mote convert'")
                fields.append((words[2], PLY_TYPES[words[1]]))
            elif words[:2] == ["comment", "fps"]:
                fps = float(words[2])
        vertices = np.fromfile(file, np.dtype(fields), counts["vertex"])
        triangles = np.fromfile(file, TRIANGLE, counts.get("face", 0))["vertices"]
    if (len(vertices), len(triangles)) != (counts["vertex"], counts.get("face", 0)):
        raise ValueError(f"{path} is truncated")
    return Ply(vertices, triangles if "face" in counts else None, fps)


def fill_mesh(mesh: Any, ply: Ply) -> None:
    count, unused = len(ply.vertices), list(ply.vertices.dtype.names)

    def take(defaults: dict[str, float]) -> Any:
        columns = [ply.vertices[name] if name in unused else np.full(count, value) for name, value in defaults.items()]
        unused[:] = [name for name in unused if name not in defaults]
        return np.stack(columns, axis=1).astype(np.float32).ravel()

    def store(name: str, kind: str, key: str, values: Any) -> None:
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(key, np.ascontiguousarray(values))

    mesh.vertices.add(count)
    mesh.vertices.foreach_set("co", take({"x": 0, "y": 0, "z": 0}))
    # Cycles blurs by an attribute of this name, in metres a second.
    store("velocity", "FLOAT_VECTOR", "vector", take({"vx": 0, "vy": 0, "vz": 0}))
    store(COLOR, "FLOAT_COLOR", "color", take({"red": 1, "green": 1, "blue": 1, "alpha": 1}))
    if ply.triangles is None:
        store("radius", "FLOAT", "value", take({"radius": DEFAULT_RADIUS}))
        for name in unused:
            store(name, "INT" if ply.vertices[name].dtype.kind == "i" else "FLOAT", "value", ply.vertices[name])
    else:
        faces = len(ply.triangles)
        mesh.loops.add(3 * faces)
        mesh.loops.foreach_set("vertex_index", ply.triangles.ravel())
        mesh.polygons.add(faces)
        mesh.polygons.foreach_set("loop_start", np.arange(0, 3 * faces, 3, dtype=np.int32))
        if bpy.app.version < (3, 6):
            mesh.polygons.foreach_set("loop_total", np.full(faces, 3, np.int32))
        mesh.polygons.foreach_set("use_smooth", np.ones(faces, bool))
    mesh.update(calc_edges=True)


def show_frame(scene: Any, _graph: Any = None) -> None:
    for thing in scene.objects:
        if "mote_files" not in thing or thing.data.get("mote_frame") == scene.frame_current:
            continue
        thing.data.clear_geometry()
        if path := thing["mote_files"].get(str(scene.frame_current)):
            fill_mesh(thing.data, read_ply(Path(bpy.path.abspath(path))))
        thing.data["mote_frame"] = scene.frame_current


def follow_frames() -> None:
    handlers = bpy.app.handlers.frame_change_pre
    handlers[:] = [handler for handler in handlers if handler.__name__ != show_frame.__name__] + [show_frame]


def new_material(name: str, shader_type: str, socket: str) -> tuple[Any, Any]:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    nodes = material.node_tree.nodes
    nodes.clear()
    shader, output = nodes.new(shader_type), nodes.new("ShaderNodeOutputMaterial")
    output.location.x = 320
    material.node_tree.links.new(shader.outputs[0], output.inputs[socket])
    return material, shader


def colored_material(name: str, glows: bool) -> Any:
    """Points glow with their colour, as in mote's default look; a mesh reflects it."""
    material, shader = new_material(name, "ShaderNodeBsdfPrincipled", "Surface")
    color = material.node_tree.nodes.new("ShaderNodeAttribute")
    color.attribute_name, color.location.x = COLOR, -240
    emission = "Emission Color" if "Emission Color" in shader.inputs else "Emission"
    material.node_tree.links.new(color.outputs["Color"], shader.inputs[emission if glows else "Base Color"])
    material.node_tree.links.new(color.outputs["Alpha"], shader.inputs["Alpha"])
    if glows:
        shader.inputs["Base Color"].default_value = (0, 0, 0, 1)
        shader.inputs["Specular" if "Specular" in shader.inputs else "Specular IOR Level"].default_value = 0
        shader.inputs["Emission Strength"].default_value = 1
    return material


def draw_as_points(thing: Any, material: Any) -> None:
    group = bpy.data.node_groups.new(thing.name, "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        if bpy.app.version < (4, 0):
            (group.inputs if direction == "INPUT" else group.outputs).new("NodeSocketGeometry", "Geometry")
        else:
            group.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    chain = [group.nodes.new(kind) for kind in
             ("NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial", "NodeGroupOutput")]
    for place, (before, after) in enumerate(zip(chain, chain[1:])):
        after.location.x = 220 * (place + 1)
        group.links.new(before.outputs[0], after.inputs[0])
    radius = group.nodes.new("GeometryNodeInputNamedAttribute")
    radius.inputs["Name"].default_value, radius.location.y = "radius", -120
    group.links.new(next(socket for socket in radius.outputs if socket.enabled), chain[1].inputs["Radius"])
    chain[2].inputs["Material"].default_value = material
    thing.modifiers.new("Points", "NODES").node_group = group


def add_object(name: str, data: Any) -> Any:
    thing = bpy.data.objects.new(name, data)
    thing.rotation_euler.x = math.pi / 2
    bpy.context.scene.collection.objects.link(thing)
    return thing


def add_ply(name: str, files: dict[int, Path]) -> float | None:
    """Returns the frame rate, if the files have one."""
    first = read_ply(files[min(files)])
    thing = add_object(name, bpy.data.meshes.new(name))
    thing["mote_files"] = {str(frame): str(path) for frame, path in files.items()}
    thing.data.materials.append(colored_material(name, glows=first.triangles is None))
    if first.triangles is None:
        draw_as_points(thing, thing.data.materials[0])
    return first.fps


def add_fire(material: Any, shader: Any) -> None:
    """Makes a volume glow as mote's `blackbody` does. Blender's own Blackbody Intensity ignores the density."""
    tree = material.node_tree

    def node(kind: str, *inputs: Any, **settings: Any) -> Any:
        made = tree.nodes.new("ShaderNode" + kind)
        made.location = (-300 - 200 * (len(tree.nodes) % 3), -200 * (len(tree.nodes) // 3))
        for name, value in settings.items():
            setattr(made, name, value)
        for socket, value in zip(made.inputs, inputs):
            if isinstance(value, float):
                socket.default_value = value
            else:
                tree.links.new(value, socket)
        return made.outputs["Fac" if kind == "Attribute" else 0]

    kelvin = node("Attribute", attribute_name="temperature")
    strength = node("Math", node("Math", kelvin, 1500.0, operation="DIVIDE"), 4.0, operation="POWER")
    fade = node("MapRange", kelvin, 700.0, 900.0, interpolation_type="SMOOTHSTEP")
    for factor in (fade, node("Attribute", attribute_name="density")):
        strength = node("Math", strength, factor, operation="MULTIPLY")
    tree.links.new(node("Math", strength, BLACKBODY, operation="MULTIPLY", label="blackbody"),
                   shader.inputs["Emission Strength"])
    tree.links.new(node("Blackbody", kelvin), shader.inputs["Emission Color"])
    shader.inputs["Density"].default_value = EXTINCTION


def add_vdb(name: str, files: dict[int, Path]) -> None:
    volume = bpy.data.volumes.new(name)
    volume.filepath = str(files[max(files)])
    volume.grids.load()
    grids = {grid.name for grid in volume.grids}
    if not grids & {"density", "surface"}:
        print(f"mote: {name} has no 'density' or 'surface' grid, so it is left out; for points, write .ply")
        bpy.data.volumes.remove(volume)
        return
    volume.is_sequence, volume.sequence_mode = True, "CLIP"
    volume.frame_start, volume.frame_offset = min(files), min(files) - 1
    volume.frame_duration = max(files) - min(files) + 1
    if "velocity" in grids:
        volume.velocity_grid, volume.velocity_unit = "velocity", "SECOND"
    thing = add_object(name, volume)
    if "density" in grids:
        material, shader = new_material(name, "ShaderNodeVolumePrincipled", "Volume")
        shader.inputs["Color"].default_value = (1, 1, 1, 1)
        shader.inputs["Color Attribute"].default_value = "color" if "color" in grids else ""
        if "temperature" in grids:
            add_fire(material, shader)
        volume.materials.append(material)
        return
    thing.hide_render = True
    skin = add_object(name + " surface", bpy.data.meshes.new(name))
    modifier = skin.modifiers.new("Surface", "VOLUME_TO_MESH")
    modifier.object, modifier.grid_name, modifier.threshold, modifier.use_smooth_shade = thing, "surface", 0, True
    skin.data.materials.append(new_material(name, "ShaderNodeBsdfPrincipled", "Surface")[0])


def find_sequences(folder: Path, suffixes: tuple[str, ...]) -> dict[str, dict[int, Path]]:
    sequences: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in sorted(folder.rglob("*")):
        numbers = list(re.finditer(r"(?:(?<=[._])-)?\d+", path.stem))
        if not numbers or not path.name.lower().endswith(suffixes) or ".mote" in path.relative_to(folder).parts:
            continue
        # The frame is the last number that stands alone, unlike the 2 of v2.
        frame = max(numbers, key=lambda number: (not path.stem[:number.start()][-1:].isalpha(), number.start()))
        name = path.name[:frame.start()].rstrip("._-") + path.name[frame.end():]
        sequences[str(path.parent.relative_to(folder) / name)][int(frame[0])] = path
    return sequences


def convert_caches(folder: Path, mote: str) -> dict[str, dict[int, Path]]:
    """Has mote turn the caches that are not PLY into PLY frames, in a folder that it then owns."""
    target = folder / ".mote/blender"
    shutil.rmtree(target, ignore_errors=True)
    numbered = find_sequences(folder, CONVERTED)
    archives = [path for path in sorted(folder.rglob("*.abc")) if ".mote" not in path.relative_to(folder).parts]
    # An Alembic file holds its own frames, whatever number its name has.
    alone = {path for path in archives if not any(len(files) > 1 and path in files.values()
                                                  for files in numbered.values())}
    jobs = [(path, f"{path.relative_to(folder)}.####.ply") for path in sorted(alone)]
    # A USD stage may have a number in its name too.
    jobs += [(path, f"{name}.{frame}.ply") for name, files in numbered.items() for frame, path in files.items()
             if path not in alone and not any(str(path.relative_to(folder)) == other for other in numbered)]
    for source, name in jobs:
        try:
            done = subprocess.run([mote, "convert", source, target / name], capture_output=True, text=True)
        except OSError as error:
            raise ValueError(f"{source} needs mote to convert it; put it on the PATH, or pass --mote") from error
        if done.returncode != 0:
            raise ValueError(done.stderr)
    return find_sequences(target, (".ply",))


def load_shot(folder: Path, fps: float | None = None, mote: str = "mote") -> None:
    folder = folder.resolve()
    sequences = find_sequences(folder, (".ply", ".vdb")) | convert_caches(folder, mote)
    if not sequences:
        raise ValueError(f"{folder} holds no point caches, meshes or volumes")
    for name, files in sequences.items():
        if name.lower().endswith(".ply"):
            own_fps = add_ply(name, files)
            fps = fps or own_fps
        else:
            add_vdb(name, files)

    scene = bpy.context.scene
    if fps:
        scene.render.fps = max(1, round(fps))
        scene.render.fps_base = scene.render.fps / fps
    else:
        print("mote: no point cache gives the frame rate; set it with --fps")
    frames = [frame for files in sequences.values() for frame in files]
    scene.frame_start, scene.frame_end = min(frames), max(frames)
    # Only Cycles draws point clouds and blurs by velocity. The lock lets meshes change during a render.
    scene.render.engine, scene.render.use_motion_blur, scene.render.use_lock_interface = "CYCLES", True, True

    if TEXT_NAME not in bpy.data.texts:
        text = bpy.data.texts.new(TEXT_NAME)
        text.write(Path(__file__).read_text())
        text.use_module = True
    scene.frame_set(min(frames))


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender --python blender_import.py --", description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a shot's output folder")
    parser.add_argument("--fps", type=float, help="default: that of the point caches")
    parser.add_argument("--mote", default="mote", metavar="PROGRAM", help="default: the one on the PATH")
    parser.add_argument("--save", type=Path, metavar="FILE", help="save the result as a .blend")
    arguments = parser.parse_args(sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else [])
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    if not bpy.data.filepath and "Cube" in bpy.data.objects:  # That of the start-up file would hide the shot.
        bpy.data.objects.remove(bpy.data.objects["Cube"])
    try:
        load_shot(arguments.folder, arguments.fps, arguments.mote)
    except ValueError as error:
        parser.error(str(error))
    if arguments.save:
        bpy.ops.wm.save_as_mainfile(filepath=str(arguments.save.resolve()))


follow_frames()
# The copy in a .blend is run as the main program too.
if __name__ == "__main__" and Path(__file__).name != TEXT_NAME:
    main()
