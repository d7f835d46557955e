# A snowball bursts on a wall, at a fifth of its real speed.
version: 1
time: {fps: 120, frames: [1, 72], substeps: 1}

mpm: {cell_size: 0.0075}
emitters:
  snow:
    shape: {type: sphere, radius: 0.11}
    position: [-0.3, 0.45, 0.1]
    fill: {spacing: 0.003, jitter: 0.5}
    velocity: [3.4, 1.3, -0.6]
    color: [0.98, 0.99, 1]
    opacity: 0.55
    # It parts long before it packs, so it shatters, and its lumps fly off as chunks.
    matter: {type: snow, density: 400, youngs_modulus: 6e4, critical_compression: 0.2, critical_stretch: 0.024, hardening: 3, lump_size: 0.06}

forces:
  gravity: {}
planes:
  ground: {friction: 0.8, material: {color: [0.1, 0.11, 0.13], texture: concrete.jpg, texture_repeats: 1.5}}
  wall: {normal: [-1, 0, 0.45], friction: 0.6, material: {color: [0.03, 0.09, 0.2], texture: wood.jpg, texture_repeats: 2.4, specular: 0.3, roughness: 0.5}}

camera: {position: [-0.6, 0.6, 2.25], look_at: [-0.08, 0.43, 0], resolution: [1280, 720], shutter: 0.2}
lights:
  sun: {direction: [0.7, -0.62, -0.3], intensity: 8, color: [1, 0.94, 0.85], angle: 2}
  environment: {color: [0.25, 0.38, 0.65]}
render: {bounces: 48, samples: 8, denoise: true, shadow_resolution: 384}
looks:
  points: {blend: over, lit: true}

outputs:
  cache: {type: points, path: "cache/snowball.####.bgeo"}
  beauty: {type: image, path: "beauty/snowball.####.exr"}
  movie: {path: snowball.mp4}
