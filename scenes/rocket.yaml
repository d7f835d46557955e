# A rocket climbs across the evening sky, on a trail of textured puffs that shadow one another.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2, preroll: 1.5}

emitters:
  trail:
    shape: {type: sphere, radius: 0.05}
    position: &flight {keys: {-1.5: [-10, -5, 4], 0: [-4.5, -2.6, 1], 1.5: [1.5, 0.6, -1], 3: [9, 3.6, -5]}, ease: spline}
    rate: 2600
    direction: random
    speed: {min: 0.1, max: 1.1}
    inherit_velocity: -0.75
    lifetime: {min: 3, max: 5}
    radius: {min: 0.05, max: 0.11}
    growth: {min: 0.1, max: 0.3}
    growth_damping: 0.7
    angle: {min: 0, max: 360}
    spin: {min: -50, max: 50}
    over_life: {opacity: {0: 0, 0.015: 0, 0.05: 0.5, 0.4: 0.22, 1: 0}}
  flame:
    position: *flight
    rate: 3000
    direction: random
    speed: 0.4
    inherit_velocity: -1.2
    lifetime: {min: 0.06, max: 0.17}
    radius: 0.09
    over_life: {color: {0: [0, 0, 0], 0.3: [1, 0.6, 0.25], 0.6: [1, 0.25, 0.03], 1: 0}, radius: {0: 0.5, 0.5: 1.2, 1: 0.6}}
  sparks:
    position: *flight
    rate: 260
    direction: random
    speed: {min: 0.5, max: 3}
    inherit_velocity: -0.8
    lifetime: {min: 0.2, max: 0.9}
    radius: 0.003
    over_life: {color: {0: [1, 0.5, 0.12], 1: [0.1, 0.01, 0]}}

forces:
  drag: {rate: 2.2}
  curl_noise: {strength: 1.1, frequency: 0.7, octaves: 2, evolution: 0.3}
  gravity: {emitters: [sparks]}

colliders:
  body:
    shape: {type: capsule, radius: 0.07, height: 0.62}
    position: *flight
    rotation: {keys: {0: [0, 20, -66], 1.5: [0, 22, -66], 3: [0, 28, -71]}}
    emitters: []
    material: {color: [0.03, 0.035, 0.045], specular: 1}

camera:
  position: [2.5, -4.4, 11]
  look_at: {keys: {0: [-6, -3.3, 1.5], 1.5: [-0.6, -0.45, -0.4], 3: [5.5, 2.2, -3]}, ease: spline}
  resolution: [1280, 720]
  shutter: 0.25
lights:
  sky: {sun_direction: [-0.5, -0.16, -0.85], turbidity: 1.4, intensity: 5.5, visible: true}
  exhaust: {type: point, position: *flight, radius: 0.5, color: {kelvin: 2200}, intensity: 7}
looks:
  smoke: {type: billboards, emitters: [trail], texture: smoke, lit: true}
  flame: {type: billboards, emitters: [flame], texture: soft, blend: add, intensity: 0.7}
  sparks: {type: points, emitters: [sparks], intensity: 60}

outputs:
  beauty: {type: image, path: "beauty/rocket.####.exr"}
  movie: {path: rocket.mp4}
