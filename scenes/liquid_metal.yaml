# Molten gold and silver wind round each other, under studio softboxes.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2, preroll: 2.5}

emitters:
  gold: &drops
    shape: {type: sphere, radius: 0.3}
    position: [-0.4, 0.75, 0]
    burst: 240
    velocity: [0, 0.2, 1]
    radius: {min: 0.025, max: 0.06}
    color: [1, 0.66, 0.24]
  silver: {<<: *drops, position: [0.4, 0.75, 0], velocity: [0, -0.2, -1], color: [0.88, 0.9, 0.94]}

forces:
  tether: {position: [0, 0.75, 0], stiffness: 7, rest_length: 0.28}
  vortex: {strength: 0.9, axis: [0.35, 0.5, 1], position: [0, 0.75, 0]}
  curl_noise: {strength: 1.3, frequency: 1.6, evolution: 0.4}
  drag: {rate: 1.3}

camera: {position: [0, 0.95, 3.7], look_at: [0, 0.75, 0], resolution: [1280, 720], shutter: 0.25}
lights:
  environment: {file: studio.hdr, intensity: 1.8}
render: {samples: 32, background: [0.014, 0.017, 0.024]}
looks:
  surface: {support: 3, threshold: 1.1, material: {color: 1, metallic: 1, roughness: 0.08}}

outputs:
  beauty: {type: image, path: "beauty/liquid_metal.####.exr", layers: [depth, motion, normal]}
  mesh: {path: "mesh/liquid_metal.####.ply", voxel_size: 0.008, support: 3, threshold: 1.1}
  movie: {path: liquid_metal.mp4}
