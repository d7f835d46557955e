# A burst of fire walks along a brick wall: three copies of one effect, each placed, delayed and changed.
version: 1
time: {fps: 24, frames: [1, 48], substeps: 4}

effects:
  hit1: {file: bullet_hit.yaml, position: [-0.62, 0.5, 0]}
  hit2: {file: bullet_hit.yaml, position: [0.02, 0.79, 0], rotation: [0, 0, 120], scale: 0.85, delay: 7f}
  hit3: {file: bullet_hit.yaml, position: [0.58, 0.64, 0], scale: 1.2, delay: 14f, set: {emitters.chips.burst: 80}}

# One breeze carries the dust of all three.
forces:
  breeze: {type: gravity, emitters: [hit1/dust, hit2/dust, hit3/dust], acceleration: [0.8, 0, 0.3]}

planes:
  mortar: {point: [0, 0, -0.007], normal: [0, 0, 1], material: {color: [0.19, 0.17, 0.15], texture: concrete.jpg}}
  ground: {restitution: 0.3, friction: 0.7, roughness: 0.6, material: {color: [0.15, 0.145, 0.135], texture: concrete.jpg, texture_repeats: 0.7}}
colliders:
  bricks: {shape: {type: mesh, file: bricks.obj}, position: [-0.6, 0, 0], emitters: [], material: {color: [0.2, 0.09, 0.058], texture: concrete.jpg}}

camera: {position: [2.15, 0.72, 1.9], look_at: [0.1, 0.56, 0.2], resolution: [1280, 720], focal_length: 55, shutter: 0.3}
lights:
  sun: {direction: [0.7, -0.55, -0.42], color: [1, 0.9, 0.76], intensity: 8, angle: 1}
  environment: {color: [0.5, 0.62, 0.85]}
render: {samples: 16}

outputs:
  beauty: {type: image, path: "beauty/bullet_hits.####.exr"}
  movie: {path: bullet_hits.mp4}
