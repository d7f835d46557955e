# Sand pours over a ball and heaps up round it.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2}

mpm: {cell_size: 0.01}
emitters:
  sand:
    shape: {type: cylinder, radius: 0.035, height: 0.01}
    position: [0.01, 0.62, 0.01]
    # A particle is 4 mm across, so this is the stream's area times its speed.
    rate: 60000
    duration: 2.4
    velocity: [0, -1, 0]
    radius: 0.002
    over_life: {radius: {0: 0.6, 1: 0.6}}
    lifetime: 100
    color: {min: [0.5, 0.3, 0.12], max: [0.85, 0.64, 0.36]}
    matter: {type: sand, density: 1500, youngs_modulus: 1e5, friction_angle: 38}

forces:
  gravity: {}
planes:
  table: {point: [0.6, 0, 0.6], friction: 1, material: {color: [0.06, 0.075, 0.09], texture: concrete.jpg, texture_repeats: 0.6, specular: 0.3, roughness: 0.35}}
colliders:
  ball: {shape: {type: sphere, radius: 0.11}, position: [0, 0.11, 0], friction: 0.5, material: {color: [0.02, 0.2, 0.25], specular: 1, roughness: 0.1}}

camera: {position: [0.25, 0.55, 1.05], look_at: [0, 0.13, 0], resolution: [1280, 720], shutter: 0.15, f_stop: 4}
lights:
  sun: {direction: [1, -0.7, -0.1], intensity: 7, color: [1, 0.92, 0.8], angle: 4}
  environment: {file: studio.hdr, intensity: 0.5}
render: {bounces: 3, samples: 16}
looks:
  surface: {support: 1.3, material: {color: 1}}

outputs:
  cache: {type: points, path: "cache/sand.####.bgeo"}
  beauty: {type: image, path: "beauty/sand.####.exr"}
  movie: {path: sand.mp4}
