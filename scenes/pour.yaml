# Chocolate and raspberry glaze pour over a ring cake, run down its flutes and merge.
version: 1
seed: 3
time: {fps: 24, frames: [1, 48], substeps: 4}

emitters:
  chocolate: &glaze
    shape: {type: sphere, radius: 0.03}
    position:
      keys: {0: [0.05, 0.95, 0.36], 0.6: [-0.25, 0.95, 0.26], 1.2: [-0.36, 0.95, -0.04], 1.8: [-0.2, 0.95, -0.3]}
      ease: spline
    rate: 9000
    velocity: [0, -0.8, 0]
    radius: {min: 0.006, max: 0.009}
    mass: {min: 0.3, max: 1.2}
    color: [0.07, 0.022, 0.01]
  raspberry:
    <<: *glaze
    position:
      keys: {0: [0.2, 0.95, -0.3], 0.6: [0.36, 0.95, 0], 1.2: [0.26, 0.95, 0.26], 1.8: [0, 0.95, 0.36]}
      ease: spline
    color: [0.75, 0.03, 0.08]

forces:
  gravity: {}
  viscosity: {type: drag, coefficient: 5}
  spreading: {type: tether, stiffness: 1, rest_length: 0.9}
  curl_noise: {strength: 1, frequency: 12}

planes:
  table: {restitution: 0, friction: 0.01, material: {color: [0.25, 0.42, 0.45]}}
colliders:
  cake:
    shape: {type: mesh, file: cake.obj}
    restitution: 0
    friction: 0.4
    material: {color: [0.8, 0.47, 0.16]}

camera: {position: [0, 1.3, 2.5], look_at: [0, 0.23, 0], resolution: [960, 540]}
render: {samples: 4}
lights:
  key: {type: sun, direction: [1, -1.3, -0.7], intensity: 2.4, angle: 20, color: [1, 0.93, 0.82]}
  rim: {type: sun, direction: [-0.8, -0.9, 1], intensity: 1.2, angle: 25}
  fill: {type: sun, direction: [-0.4, -0.6, -1], intensity: 0.6, angle: 15, color: [0.8, 0.9, 1]}
looks:
  surface: {support: 3, material: {color: 1, specular: 1, roughness: 0.12}}

outputs:
  cache: {type: points, path: "cache/pour.####.ply"}
  volume: {path: "volume/pour.####.vdb", voxel_size: 0.006, support: 3}
  beauty: {type: image, path: "beauty/pour.####.exr", layers: [depth]}
