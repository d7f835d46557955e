# Flames lick round crossed logs, under smoke that the fire lights from below.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 1}

emitters:
  flame:
    shape: {type: circle, radius: 0.24}
    position: [0, 0.07, 0]
    rate: 260000
    prewarm: true
    lifetime: {min: 0.3, max: 0.72}
    radius: 0.0032
    over_life:
      color: {0: [1, 0.2, 0.02], 0.25: [1, 0.33, 0.045], 0.6: [0.7, 0.14, 0.01], 1: [0.2, 0.015, 0]}
      opacity: {0: 0, 0.12: 0.6, 0.5: 1, 1: 0}
  smoke:
    shape: {type: circle, radius: 0.12}
    position: [0, 0.45, 0]
    rate: 70000
    prewarm: true
    lifetime: 2
    radius: 0.006
    growth: 0.006
    over_life: {opacity: {0: 0, 0.1: 0.03, 0.32: 0.45, 0.6: 0.15, 1: 0}}
  embers:
    shape: {type: sphere, radius: 0.15}
    position: [0, 0.25, 0]
    rate: 70
    prewarm: true
    velocity: {mean: [0, 2, 0], spread: 2}
    lifetime: {min: 0.6, max: 1.8}
    radius: {min: 0.0005, max: 0.0012}
    over_life: {color: {0: [1, 0.4, 0.06], 0.7: [0.8, 0.15, 0.01], 1: 0}}

# Under drag this strong, a particle moves at acceleration / rate: the forces act as a velocity field.
forces:
  drag: {rate: 14}
  updraft: {type: formula, acceleration: [-22 * x * exp(-y) + 2.5 * y, "7 + 16 * exp(-12 * (x * x + z * z)) * min(0.2 + 3 * y, 1) / (1 + y * y)", -22 * z * exp(-y)]}
  tongues: {type: curl_noise, strength: 7.5, frequency: 5, octaves: 2, evolution: 2.5, offset: {keys: {-2: [0, 2, 0], 3: [0, -3, 0]}}}
  billows: {type: curl_noise, emitters: [smoke, embers], strength: 4, frequency: 1.6, evolution: 0.5}

planes:
  ground: {emitters: [], material: {color: [0.9, 0.95, 1], texture: earth.jpg, texture_repeats: 1.1}}

colliders:
  log1: &log {shape: {type: cylinder, radius: 0.045, height: 0.62}, position: [0, 0.045, 0.1], rotation: [90, 65, 0], emitters: [], material: {color: [0.2, 0.14, 0.1]}}
  log2: {<<: *log, position: [-0.14, 0.12, 0.03], rotation: [66, 100, 0]}
  log3: {<<: *log, position: [0.15, 0.12, 0.02], rotation: [64, -112, 0]}
  log4: {<<: *log, position: [0.02, 0.12, -0.2], rotation: [66, -10, 0]}
  stone1: &stone {shape: {type: mesh, file: stone.obj}, scale: [0.13, 0.085, 0.1], position: [-0.5, 0.035, 0.12], rotation: [0, 70, 10], emitters: [], material: {color: 0.5}}
  stone2: {<<: *stone, position: [-0.36, 0.03, 0.38], rotation: [0, -40, 5]}
  stone3: {<<: *stone, position: [-0.09, 0.02, 0.52], rotation: [10, 0, -8]}
  stone4: {<<: *stone, position: [0.24, 0.03, 0.47], rotation: [0, 30, 12]}
  stone5: {<<: *stone, position: [0.48, 0.04, 0.2], rotation: [15, 60, 0]}
  stone6: {<<: *stone, position: [0.46, 0.03, -0.2], rotation: [0, -60, 0]}
  stone7: {<<: *stone, position: [-0.42, 0.04, -0.27], rotation: [0, 40, 0]}

camera: {position: [0.3, 1.2, 3.3], look_at: [0.05, 0.42, 0], resolution: [1280, 720], shutter: 0.3}
lights:
  moon: {type: sun, direction: [0.6, -0.6, 0.5], color: [0.35, 0.55, 1], intensity: 0.55, angle: 8}
render: {bounces: 4, denoise: true, background: [0.011, 0.012, 0.014]}
looks:
  fire: {type: volume, emitters: [flame], extinction: 2, color: 0, emission: 38}
  smoke: {type: volume, emitters: [smoke], extinction: 10, color: 0.9, anisotropy: 0.3}
  embers: {type: points, emitters: [embers], intensity: 60}

outputs:
  beauty: {type: image, path: "beauty/campfire.####.exr"}
  movie: {path: campfire.mp4}
