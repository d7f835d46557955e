# A funnel of dust winds up from the ground into a slowly turning cloud.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 1}

emitters:
  funnel: &dust
    shape: {type: circle, radius: 0.42}
    emit_from: surface
    velocity: {mean: [0, 0, 0], spread: 1.2}
    rate: 100000
    prewarm: true
    lifetime: {min: 2.2, max: 4}
    radius: 0.016
    color: 0.9
    over_life:
      opacity: {0: 0, 0.04: 0.15, 0.3: 0.25, 0.55: 0.3, 0.8: 0.35, 1: 0}
      radius: {0: 1, 1: 2.4}
      color: {0: [1, 0.8, 0.6], 0.4: [1, 0.95, 0.9], 1: 1}
  skirt:
    <<: *dust
    shape: {type: circle, radius: 4}
    emit_from: volume
    rate: 50000
    lifetime: {min: 0.8, max: 2.2}
    color: [0.95, 0.78, 0.6]
    over_life: {opacity: {0: 0, 0.5: 0.3, 1: 0}}

# Under drag this strong, a particle moves at acceleration / rate: the forces act as a velocity field.
forces:
  drag: {rate: 20}
  orbit: {speed: 4, axis: [0.15, 1, 0]}
  # Up the leaning axis, and outward ever more toward the top.
  updraft:
    type: formula
    emitters: [funnel]
    acceleration: [(x - 0.15 * y) * (7 + y * y / 5) + 0.15 * (80 - 9.5 * y), 80 - 9.5 * y, z * (7 + y * y / 5)]
  suction: {type: attractor, emitters: [skirt], position: [0.35, 2.4, 0], strength: 26, kill_radius: 0.9}
  curl_noise: {strength: 22, frequency: 0.5, octaves: 3, evolution: 1.2}

planes:
  ground: {point: [0, -0.05, 0], emitters: [], material: {color: 0.4, texture: earth.jpg, texture_repeats: 0.06}}
camera: {position: [0, 1.5, 24], look_at: [0.5, 3.9, 0], resolution: [1280, 720], shutter: 0.7}
lights:
  sky: {sun_direction: [1, -0.4, -0.35], turbidity: 2.4, intensity: 3.4, color: [0.9, 0.95, 1], visible: true}
render: {bounces: 12, samples: 8, denoise: true}
looks:
  points: {blend: over, lit: true}
outputs:
  beauty: {type: image, path: "beauty/tornado.####.exr"}
  movie: {path: tornado.mp4}
