# A drop of milk lands in a thin film of it, and throws up a crown. It is filmed at 2000 frames a second.
version: 1
time: {fps: 2000, frames: [1, 16], substeps: 1}

emitters:
  film: &milk
    shape: {type: cylinder, radius: 0.0165, height: 0.0012}
    position: [0, 0.0006, 0]
    fill: {spacing: 0.0002, jitter: 0.15}
    liquid: {density: 1030, viscosity: 0.0015, surface_tension: 0.047, adhesion: 0.65}
  drop:
    <<: *milk
    shape: {type: sphere, radius: 0.0025}
    position: [0, 0.0055, 0]
    velocity: [0, -2.7, 0]

forces:
  gravity: {}
planes:
  dish: {material: {color: [0.5, 0.02, 0.015], specular: 1, roughness: 0.12}}

camera: {position: [0, 0.024, 0.062], look_at: [0, 0.004, 0], focal_length: 70, resolution: [1280, 720], shutter: 0}
lights:
  sun: {direction: [1, -0.7, 0.1], intensity: 3, angle: 12}
  environment: {file: studio.hdr, intensity: 0.7}
render: {bounces: 3, samples: 12, denoise: true}
looks:
  surface: {kernel: liquid, voxel_size: 0.00009, smoothing: 60, material: {color: [0.9, 0.88, 0.84], specular: 1, roughness: 0.08}}

outputs:
  beauty: {type: image, path: "beauty/crown.####.exr"}
  movie: {path: crown.mp4}
