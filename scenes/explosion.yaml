# A fireball rolls up into black smoke, and throws debris that trails.
version: 1
seed: 3
time: {fps: 24, frames: [1, 60], substeps: 2}

emitters:
  # Each unseen lump of fuel leaves a lobe of fire and soot.
  lumps:
    position: [0, 1, 0]
    burst: 70
    spread: 88
    speed: {min: 6, max: 22}
    lifetime: {min: 0.25, max: 0.5}
    trail: [{emit: fire, rate: 5000}, {emit: soot, rate: 14000}]
  fire:
    shape: {type: sphere, radius: 0.3}
    direction: outward
    speed: {min: 1, max: 3.2}
    inherit_velocity: 0.35
    lifetime: {min: 0.7, max: 1.5}
    radius: 0.07
    growth: 0.04
    over_life: {color: {0: [9, 4.5, 1.2], 0.2: [4, 1.1, 0.1], 0.55: [1.2, 0.14, 0.006], 1: 0}}
  soot:
    shape: {type: sphere, radius: 0.4}
    direction: outward
    speed: {min: 3, max: 4.5}
    inherit_velocity: 0.35
    lifetime: 3
    radius: 0.055
    growth: 0.04
    over_life: {opacity: {0: 0, 0.12: 0.22, 0.35: 0.8, 1: 0.3}}
  debris:
    position: [0, 0.6, 0]
    burst: 260
    spread: 80
    speed: {min: 7, max: 24}
    lifetime: {min: 0.6, max: 2.2}
    radius: {min: 0.002, max: 0.009}
    over_life: {color: {0: [1, 0.5, 0.12], 0.6: [0.8, 0.15, 0.01], 1: 0}}
  dust:
    shape: {type: circle, radius: 1}
    emit_from: surface
    position: [0, 0.15, 0]
    burst: 200000
    direction: outward
    spread: 9
    speed: {min: 4, max: 30}
    lifetime: 3
    radius: 0.05
    growth: 0.04
    color: [3.4, 2.7, 2]
    over_life: {opacity: {0: 0.03, 0.2: 0.06, 1: 0}}

forces:
  gravity: {emitters: [debris]}
  air: {type: drag, emitters: [debris], rate: 0.8}
  drag: {emitters: &gas [lumps, fire, soot, dust], rate: 4.5}
  heat: {type: formula, emitters: [fire, soot], acceleration: [0, 3 + 11 * exp(-0.12 * (x * x + z * z)), 0]}
  curl_noise: {emitters: *gas, strength: 7, frequency: 0.7, octaves: 3, evolution: 0.4}

planes:
  ground: {restitution: 0.3, material: {color: 0.4, texture: earth.jpg, texture_repeats: 0.06}}

camera: {position: [0, 2.2, 28], look_at: {keys: {0: [0, 3.4, 0], 2.5: [0, 5, 0]}, ease: smooth}, resolution: [1280, 720]}
lights:
  sky: {sun_direction: [-1, -0.2, -0.1], turbidity: 1.5, intensity: 2.2, color: [0.85, 0.92, 1.1], visible: true}
render: {bounces: 6, samples: 8, denoise: true}
looks:
  fire: {type: volume, emitters: [fire], extinction: 1.5, color: 0, emission: 7}
  smoke: {type: volume, emitters: [soot, dust], extinction: 5, color: 0.24}
  debris: {type: points, emitters: [debris], intensity: 40}

outputs:
  beauty: {type: image, path: "beauty/explosion.####.exr", layers: [depth, looks]}
  movie: {path: explosion.mp4}
