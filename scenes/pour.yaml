# Chocolate and raspberry sauce pour over an iced ring cake, run down its flutes and merge.
version: 1
seed: 2
time: {fps: 24, frames: [1, 24], substeps: 4}

emitters:
  # Before the first frame, the icing circles the cake once, drips and sets.
  icing:
    shape:
      type: points
      positions: [[0.26, 0, 0], [0.28, 0, 0], [0.3, 0, 0], [0.32, 0, 0], [0.34, 0, 0], [0.36, 0, 0],
                  [0.38, 0, 0], [0.395, 0, 0], [0.41, 0, 0], [0.425, 0, 0], [0.44, 0, 0]]
    position: [0, 0.34, 0]
    rotation: {keys: {-2.6: [0, 0, 0], -2.5: [0, 360, 0]}}
    start: -2.6
    duration: 0.1
    rate: 45000
    radius: 0.0095
    color: [0.9, 0.84, 0.72]
  # The cake is five times its real size, so the sauces are thicker and more cohesive than real ones.
  chocolate: &sauce
    shape: {type: circle, radius: 0.026}
    position: {keys: {-1.5: [-0.3, 0.9, 0.2], 0.6: [-0.06, 0.9, 0.36]}, ease: smooth}
    start: -1.5
    rate: 1750
    velocity: [0, -1.1, 0]
    radius: 0.0055
    liquid: {density: 1200, viscosity: 24, surface_tension: 1, adhesion: 0.6}
    color: [0.055, 0.016, 0.007]
  raspberry:
    <<: *sauce
    position: {keys: {-1.5: [0.33, 0.9, 0.15], 0.6: [0.06, 0.9, 0.36]}, ease: smooth}
    color: [0.65, 0.01, 0.05]

forces:
  gravity: {}
  setting: {type: drag, emitters: [icing], rate: {keys: {-2.25: 20, -1.9: 2000}, ease: ease_in, rate: 4}}

planes:
  table: {point: [0, -0.03, 0], emitters: [], material: {color: 0.6, texture: wood.jpg, texture_repeats: 0.5, specular: 0.5, roughness: 0.3}}
colliders:
  cake:
    shape: {type: mesh, file: cake.obj}
    restitution: 0
    friction: 0.3
    material: {color: [0.62, 0.27, 0.07], specular: 0.15, roughness: 0.6}
  plate:
    shape: {type: mesh, file: plate.obj}
    restitution: 0
    material: {color: [0.62, 0.7, 0.72], specular: 1, roughness: 0.08}

camera:
  position: {keys: {0: [-0.2, 1.15, 2.55], 1: [0.1, 1.15, 2.5]}}
  look_at: [0, 0.11, 0.1]
  resolution: [1280, 720]
  shutter: 0.1
  f_stop: 0.8
  focus_distance: 2.45
render: {bounces: 4, samples: 8, denoise: true}
lights:
  window: {type: area, position: [-2, 2, 0.2], look_at: [0, 0.2, 0], size: [1.6, 1.2], intensity: 14, color: [1, 0.95, 0.88]}
  environment: {file: studio.hdr, intensity: 0.45}
looks:
  icing: {type: surface, emitters: [icing], support: 3, threshold: 1.6, material: {color: 1, specular: 1, roughness: 0.25}}
  sauces: {type: surface, emitters: [chocolate, raspberry], kernel: liquid, voxel_size: 0.005, smoothing: 20, material: {color: 1, specular: 1, roughness: 0.08}}

outputs:
  cache: {type: points, path: "cache/pour.####.ply"}
  volume: {path: "volume/pour.####.vdb", emitters: [chocolate, raspberry], kernel: liquid, voxel_size: 0.006}
  beauty: {type: image, path: "beauty/pour.####.exr", layers: [depth]}
  movie: {path: pour.mp4}
