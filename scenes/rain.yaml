# Rain bursts on a twirling umbrella, runs down its panels and is flung from the hem.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2, preroll: 1.2}

emitters:
  rain:
    shape: {type: rectangle, size: [4, 4]}
    position: [0.3, 2.7, 0]
    rate: 22000
    velocity: {mean: [-1.2, -7, 0], spread: [0.15, 0.8, 0.15]}
    lifetime: 0.35
    radius: {min: 0.0005, max: 0.0012}
    color: [0.6, 0.75, 1]
    on_collision: {emit: spray, count: 36}
  spray:
    direction: normal
    spread: 75
    speed: {min: 0.4, max: 1.8}
    inherit_velocity: 0.08
    lifetime: {min: 0.15, max: 0.6}
    radius: {min: 0.0002, max: 0.0007}
    color: [0.7, 0.82, 1]
    over_life: {opacity: {0.6: 1, 1: 0}}
  # Unseen until it has landed, this is the water that runs off.
  runoff:
    shape: {type: circle, radius: 0.6}
    position: [0, 1.68, 0]
    rate: 3000
    velocity: [0, -1, 0]
    lifetime: 1.3
    radius: {min: 0.0007, max: 0.0013}
    color: [0.75, 0.85, 1]
    over_life: {opacity: {0.2: 0, 0.3: 1}}

forces:
  gravity: {}
  drag: {quadratic: 0.2, emitters: [rain]}

colliders:
  canopy:
    shape: &umbrella {type: mesh, file: umbrella.obj}
    position: &walk {keys: {-1.2: [-0.35, 1.05, 0], 1: [-0.1, 1.1, 0], 3: [0.2, 1.05, 0]}, ease: spline}
    rotation: &twirl {keys: {-1.2: [0, 0, -8], 3: [0, 1200, -20]}}
    response: kill
    emitters: [rain]
    material: {color: [0.62, 0.015, 0.02], specular: 1, roughness: 0.35}
  slide: {shape: *umbrella, position: *walk, rotation: *twirl, restitution: 0.1, friction: 0.25, emitters: [spray, runoff]}
  shaft:
    shape: {type: capsule, radius: 0.007, height: 1.06}
    position: *walk
    rotation: *twirl
    emitters: []
    material: {color: 0.8, metallic: 1}

camera: {position: [0.1, 1.35, 2.8], look_at: [0, 1.22, 0], resolution: [1280, 720], shutter: 0.35, f_stop: 2, focus_distance: 2.5}
lights:
  lamp: {type: sun, direction: [0.6, -1, 0.5], intensity: 2.6, color: [0.8, 0.88, 1], angle: 10}
  window: {type: sun, direction: [-0.7, -0.1, -1], intensity: 0.7, color: {kelvin: 4000}, angle: 20}
  environment: {color: [0.03, 0.045, 0.08]}
render: {background: [0.006, 0.009, 0.016]}
looks:
  points: {intensity: 3}

outputs:
  beauty: {type: image, path: "beauty/rain.####.exr"}
  movie: {path: rain.mp4}
