# Molten gold and silver wind round each other, under studio softboxes.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2, preroll: 2.5}

emitters:
  gold: &drops
    shape: {type: sphere, radius: 0.3}
    position: [-0.4, 0.75, 0]
    burst: 170
    velocity: [0, 0.2, 1]
    radius: {min: 0.025, max: 0.06}
    color: [1, 0.66, 0.24]
  silver: {<<: *drops, position: [0.4, 0.75, 0], velocity: [0, -0.2, -1], color: [0.88, 0.9, 0.94]}

forces:
  tether: {position: [0, 0.75, 0], stiffness: 7, rest_length: 0.28}
  vortex: {strength: 0.9, axis: [0.35, 0.5, 1], position: [0, 0.75, 0]}
  curl_noise: {strength: 1.3, frequency: 1.6, evolution: 0.4}
  drag: {rate: 1.3}

planes:
  floor: {material: {color: [0.3, 0.31, 0.34], specular: 1, roughness: 0.12}}

colliders:
  top: &softbox {shape: {type: rectangle, size: [3.4, 2]}, position: [0, 3, 2.4], rotation: [35, 0, 0], emitters: [], material: {color: 0, emission: 2.5}}
  left: {<<: *softbox, position: [-3.4, 1.4, 2], rotation: [0, 0, 90], scale: [0.7, 1, 1]}
  right: {<<: *softbox, position: [3.6, 1.4, 0.8], rotation: [0, 0, 90], scale: [0.7, 1, 0.4], material: {color: 0, emission: [2, 3, 5]}}

camera: {position: [0, 1.9, 3.9], look_at: [0, 0.62, 0], resolution: [1280, 720], shutter: 0.25}
lights:
  environment: {color: [0.3, 0.32, 0.38]}
  sun: {direction: [0.1, -1, 0.15], angle: 30, intensity: 0.6}
render: {background: [0.25, 0.27, 0.32]}
looks:
  surface: {support: 3, threshold: 1.1, material: {color: 1, metallic: 1, roughness: 0.1}}

outputs:
  beauty: {type: image, path: "beauty/liquid_metal.####.exr", layers: [depth, motion, normal]}
  mesh: {path: "mesh/liquid_metal.####.ply", voxel_size: 0.008, support: 3, threshold: 1.1}
  movie: {path: liquid_metal.mp4}
