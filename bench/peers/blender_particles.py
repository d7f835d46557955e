"""Times Blender's particle stepping on the scenes of compare.py; start-up and emission are not counted.

blender -b --factory-startup --python-exit-code 1 -P blender_particles.py -- COUNT MODE [BALL.stl]

The mode `mesh` also saves its ball, so that mote collides with the same triangles.
"""
import json
import sys
import time

import bpy

FRAMES, SUBSTEPS = 24, 4


def make_collider(**settings: float) -> None:
    bpy.context.object.modifiers.new("collision", "COLLISION")
    for key, value in settings.items():
        setattr(bpy.context.object.collision, key, value)


def build_scene(count: int, mode: str, ball_path: str) -> None:
    if mode == "mesh":  # 81,920 triangles
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=7, radius=0.9)
        bpy.ops.export_mesh.stl(filepath=ball_path)
        bpy.context.object.location = (0, 0, 0.9)
        make_collider(damping_factor=0.5)
    if mode == "noise":
        bpy.ops.object.effector_add(type="TURBULENCE", location=(0, 0, 3))
        bpy.context.object.field.strength = 5
        bpy.context.object.field.size = 1
    bpy.ops.mesh.primitive_plane_add(size=200)
    make_collider(damping_factor=1 if mode == "slide" else 0.5)

    bpy.ops.mesh.primitive_cube_add(size=2, location=(0, 0, 1.01 if mode == "slide" else 3))
    bpy.context.object.modifiers.new("particles", "PARTICLE_SYSTEM")
    settings = dict(frame_start=1, frame_end=1, lifetime=1000, emit_from="VOLUME", distribution="RAND",
                    normal_factor=0, factor_random=5, integrator="VERLET", timestep=1 / 24,
                    subframes=SUBSTEPS - 1, damping=0.004, render_type="NONE", count=count)
    for key, value in settings.items():
        setattr(bpy.context.object.particle_systems[0].settings, key, value)


def main(count: str, mode: str, ball_path: str = "") -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = FRAMES + 1
    scene.frame_set(0)
    build_scene(int(count), mode, ball_path)

    scene.frame_set(1)
    start = time.perf_counter()
    for frame in range(2, FRAMES + 2):
        scene.frame_set(frame)
    print(json.dumps({"seconds": time.perf_counter() - start}))


main(*sys.argv[sys.argv.index("--") + 1:])
