# A firework wheel, whose motion and camera come from a USD file.
version: 1
time: {fps: 24, frames: [1, 48], substeps: 2, preroll: 1}

emitters:
  sparks:
    shape: {type: points, file: wheel.usda, object: /set/wheel/nozzles}
    rate: 30000
    inherit_velocity: {min: 0.8, max: 1.5}
    direction: random
    speed: {min: 0, max: 0.45}
    lifetime: {min: 0.15, max: 0.9}
    radius: {min: 0.0003, max: 0.0011}
    over_life: {color: {0: [9, 5.5, 2.4], 0.25: [5, 1.7, 0.3], 1: [0.7, 0.08, 0.005]}}

forces:
  gravity: {}
  drag: {quadratic: 0.6}

planes:
  ground: {restitution: 0.4, friction: 0.3, roughness: 0.5, material: {color: 0.3, texture: concrete.jpg, texture_repeats: 0.5}}
colliders:
  post: {shape: {type: mesh, file: wheel.usda, object: /set/post}, material: {color: [0.12, 0.1, 0.08]}}
  frame: {shape: {type: mesh, file: wheel.usda, object: /set/wheel/frame}, material: {color: 0.04}}

camera: {file: wheel.usda, resolution: [1280, 720], f_stop: 2}
lights:
  glow: {type: point, position: [0, 1.2, 0.5], radius: 0.4, color: {kelvin: 2300}, intensity: 3.5}
  night: {type: environment, color: [0.02, 0.03, 0.06]}
render: {background: [0.004, 0.006, 0.012]}
looks:
  points: {intensity: 9}

outputs:
  cache: {type: points, path: wheel.abc}
  beauty: {type: image, path: "beauty/wheel.####.exr"}
  movie: {path: wheel.mp4}
