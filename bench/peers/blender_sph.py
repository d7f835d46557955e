"""Times Blender's SPH particles on a block that stands on a floor; start-up and emission are not counted.

blender -b --factory-startup --python-exit-code 1 -P blender_sph.py -- PARTICLES_A_SIDE STEPS
"""
import json
import sys
import time

import bpy

side, steps = map(int, sys.argv[sys.argv.index("--") + 1:])
spacing = 0.01

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.frame_set(0)
bpy.ops.mesh.primitive_plane_add(size=200)
bpy.context.object.modifiers.new("collision", "COLLISION")

bpy.ops.mesh.primitive_cube_add(size=side * spacing, location=(0, 0, (side + 1) * spacing / 2))
emitter = bpy.context.object
emitter.modifiers.new("particles", "PARTICLE_SYSTEM")
settings = emitter.particle_systems[0].settings
for key, value in dict(frame_start=1, frame_end=1, lifetime=1000, emit_from="VOLUME", distribution="GRID",
                       grid_resolution=side, normal_factor=0, physics_type="FLUID", timestep=1 / 24,
                       subframes=steps - 1, render_type="NONE", particle_size=spacing / 2, mass=0.001).items():
    setattr(settings, key, value)
settings.fluid.solver, settings.fluid.use_factor_radius, settings.fluid.fluid_radius = "CLASSICAL", False, 2 * spacing
settings.fluid.use_factor_density, settings.fluid.rest_density = False, 1000

scene.frame_set(1)
start = time.perf_counter()
scene.frame_set(2)
seconds = time.perf_counter() - start
count = len(emitter.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles)
print(json.dumps({"seconds": seconds, "particles": count}))
