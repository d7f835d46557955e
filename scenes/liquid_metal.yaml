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

planes:
  floor: {point: [0, 0.02, 0], emitters: [], material: {color: [0.03, 0.035, 0.045], specular: 1, roughness: 0.06}}
  wall: {point: [1.9, 0, -4], normal: [0, 0, 1], emitters: [], material: {color: [0.13, 0.16, 0.21], texture: concrete.jpg, texture_repeats: 0.25}}
camera: {position: [0, 0.75, 4.2], look_at: [0, 0.6, 0], resolution: [1280, 720], shutter: 0.25, f_stop: 0.8}
lights:
  environment: {file: studio.hdr, intensity: 1.8}
render: {bounces: 2, samples: 16, denoise: true}
looks:
  surface: {support: 3, threshold: 1.1, material: {color: 1, metallic: 1, roughness: 0.08}}

outputs:
  beauty: {type: image, path: "beauty/liquid_metal.####.exr", layers: [depth, motion, normal]}
  mesh: {path: "mesh/liquid_metal.####.ply", voxel_size: 0.008, support: 3, threshold: 1.1}
  movie: {path: liquid_metal.mp4}
