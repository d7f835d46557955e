"""Times Cycles on a ball of glowing points; start-up, making the points and saving are not counted.

blender -b --factory-startup --python-exit-code 1 -P cycles_points.py -- COUNT
"""
import json
import math
import sys
import time

import bpy
import numpy as np

count = int(sys.argv[-1])

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene

rng = np.random.default_rng(1)
positions = rng.standard_normal((count, 3), dtype=np.float32)
positions *= (np.cbrt(rng.random(count, dtype=np.float32)) / np.linalg.norm(positions, axis=1))[:, None]
mesh = bpy.data.meshes.new("points")
mesh.vertices.add(count)
mesh.vertices.foreach_set("co", positions.ravel())
del positions
cloud = bpy.data.objects.new("points", mesh)
scene.collection.objects.link(cloud)

material = bpy.data.materials.new("glow")
material.use_nodes = True
emission = material.node_tree.nodes.new("ShaderNodeEmission")
emission.inputs["Color"].default_value = (1, 1, 1, 1)
material.node_tree.links.new(emission.outputs[0], material.node_tree.nodes["Material Output"].inputs["Surface"])

tree = bpy.data.node_groups.new("to_points", "GeometryNodeTree")
tree.inputs.new("NodeSocketGeometry", "Geometry")
tree.outputs.new("NodeSocketGeometry", "Geometry")
chain = [tree.nodes.new(kind) for kind in
         ("NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial", "NodeGroupOutput")]
chain[1].inputs["Radius"].default_value = 0.001
chain[2].inputs["Material"].default_value = material
for source, target in zip(chain, chain[1:]):
    tree.links.new(source.outputs[0], target.inputs[0])
cloud.modifiers.new("to_points", "NODES").node_group = tree

scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(scene.camera)
scene.camera.data.lens = 50
scene.camera.location = (0, -3, 0)
scene.camera.rotation_euler = (math.pi / 2, 0, 0)

scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 1920, 1080, 100
scene.render.image_settings.file_format = "OPEN_EXR"
scene.cycles.device = "CPU"
scene.cycles.samples = 16
scene.cycles.use_adaptive_sampling = False
scene.cycles.use_denoising = False

start = time.perf_counter()
bpy.ops.render.render()
print(json.dumps({"seconds": time.perf_counter() - start}))
