# A cutting disc throws sparks, which skip over the bench and burst.
version: 1
time: {fps: 24, frames: [1, 48], substeps: 2, preroll: 1}

emitters:
  sparks:
    position: [-0.62, 0.2, 0]
    rate: {keys: {-1: 5000, 0.4: 9000, 0.8: 3500, 1.3: 9000, 2: 5000}, ease: smooth}
    direction: [1, -0.16, 0.12]
    spread: 11
    speed: {min: 2.5, max: 8}
    lifetime: {min: 0.12, max: 0.75}
    radius: {min: 0.0001, max: 0.0004}
    over_life: {color: &cooling {0: [9, 4.6, 1.5], 0.3: [5, 1.6, 0.25], 1: [0.9, 0.1, 0.005]}}
  # The larger ones fork as their carbon burns.
  chips:
    position: [-0.62, 0.2, 0]
    rate: 450
    direction: [1, 0.05, 0.12]
    spread: 24
    speed: {min: 2, max: 6}
    lifetime: {min: 0.1, max: 0.5}
    radius: 0.0005
    over_life: {color: *cooling}
    on_death: {emit: forks, count: 9}
  forks:
    direction: random
    speed: {min: 0.6, max: 2}
    inherit_velocity: 0.5
    lifetime: {min: 0.03, max: 0.1}
    radius: 0.0002
    over_life: {color: *cooling}

forces:
  gravity: {}
  drag: {quadratic: 0.5}

planes:
  bench: {restitution: 0.55, friction: 0.15, roughness: 0.35, material: {color: 0.3, metallic: 0.8, roughness: 0.3, texture: concrete.jpg, texture_repeats: 0.8}}
  wall: {point: [0, 0, -1.6], normal: [0, 0, 1], emitters: [], material: {color: [0.2, 0.24, 0.28], texture: concrete.jpg, texture_repeats: 0.6}}

colliders:
  disc:
    shape: {type: cylinder, radius: 0.16, height: 0.006}
    position: &axle [-0.66, 0.36, 0]
    rotation: {keys: {0: [90, 0, 0], 2: [90, 0, 15000]}}
    emitters: []
    material: {color: [0.35, 0.33, 0.32], metallic: 0.5, roughness: 0.4, texture: concrete.jpg}
  hub: {shape: {type: cylinder, radius: 0.035, height: 0.04}, position: *axle, rotation: [90, 0, 0], emitters: [], material: &steel {color: 0.6, metallic: 1, roughness: 0.35}}
  bar: {shape: {type: cylinder, radius: 0.1, height: 0.7}, position: [-0.66, 0.1, -0.2], rotation: [90, 0, 0], emitters: [], material: *steel}

camera: {position: [0.45, 0.62, 2], look_at: [-0.08, 0.22, 0], resolution: [1280, 720], f_stop: 2}
lights:
  window: {type: area, position: [-1.1, 1.2, 1.3], look_at: [-0.6, 0.2, 0], size: [0.8, 0.6], color: [0.6, 0.78, 1], intensity: 22}
  environment: {file: studio.hdr, color: [0.6, 0.75, 1], intensity: 0.25}
# The sparks themselves light the steel.
render: {bounces: 2, samples: 8, denoise: true}
looks:
  points: {intensity: 45}

outputs:
  beauty: {type: image, path: "beauty/grinder.####.exr"}
  movie: {path: grinder.mp4}
