# Burning gas licks round crossed logs, and its air carries the embers.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 1, preroll: 1}

gases:
  fire:
    voxel_size: 0.008
    gravity: [0, -3.5, 0]
    cooling: 5.5
    dissipation: 4
    vorticity: 4
    burn: {ignition: 0, rate: 11, heat: 2600, soot: 1, expansion: 0.2}
    cfl: 5.5
    cutoff: 0.03
    sources:
      bed:
        shape: {type: cylinder, radius: 0.2, height: 0.06}
        position: [0, 0.05, 0]
        fuel: 1.3 * smoothstep(-0.1, 0.35, noise(11 * position + [0, 2.5 * t, 0]))
        temperature: 700

emitters:
  embers:
    shape: {type: sphere, radius: 0.15}
    position: [0, 0.25, 0]
    rate: 70
    velocity: {mean: [0, 1, 0], spread: 1.5}
    lifetime: {min: 0.6, max: 1.8}
    radius: {min: 0.0005, max: 0.0012}
    over_life: {color: {0: [1, 0.4, 0.06], 0.7: [0.8, 0.15, 0.01], 1: 0}}

forces:
  wind: {gas: fire, rate: 7}

planes:
  ground: {material: {color: [0.9, 0.95, 1], texture: earth.jpg, texture_repeats: 1.1}}

colliders:
  log1: &log {shape: {type: cylinder, radius: 0.045, height: 0.62}, position: [0, 0.045, 0.1], rotation: [90, 65, 0], material: {color: [0.2, 0.14, 0.1]}}
  log2: {<<: *log, position: [-0.14, 0.12, 0.03], rotation: [66, 100, 0]}
  log3: {<<: *log, position: [0.15, 0.12, 0.02], rotation: [64, -112, 0]}
  log4: {<<: *log, position: [0.02, 0.12, -0.2], rotation: [66, -10, 0]}
  stone1: &stone {shape: {type: mesh, file: stone.obj}, scale: [0.13, 0.085, 0.1], position: [-0.5, 0.035, 0.12], rotation: [0, 70, 10], material: {color: 0.5}}
  stone2: {<<: *stone, position: [-0.36, 0.03, 0.38], rotation: [0, -40, 5]}
  stone3: {<<: *stone, position: [-0.09, 0.02, 0.52], rotation: [10, 0, -8]}
  stone4: {<<: *stone, position: [0.24, 0.03, 0.47], rotation: [0, 30, 12]}
  stone5: {<<: *stone, position: [0.48, 0.04, 0.2], rotation: [15, 60, 0]}
  stone6: {<<: *stone, position: [0.46, 0.03, -0.2], rotation: [0, -60, 0]}
  stone7: {<<: *stone, position: [-0.42, 0.04, -0.27], rotation: [0, 40, 0]}

camera: {position: [0.3, 1.2, 3.3], look_at: [0.05, 0.42, 0], resolution: [1280, 720], shutter: 0.15}
lights:
  moon: {type: sun, direction: [0.6, -0.6, 0.5], color: [0.35, 0.55, 1], intensity: 0.55, angle: 8}
render: {bounces: 4, denoise: true, background: [0.011, 0.012, 0.014]}
looks:
  fire: {type: volume, gas: fire, extinction: 4, color: 0.4, blackbody: 11}
  embers: {type: points, emitters: [embers], intensity: 60}

outputs:
  beauty: {type: image, path: "beauty/campfire_gas.####.exr"}
  movie: {path: campfire_gas.mp4}
