# Rain bursts on a twirling umbrella, runs down its panels and is flung from the hem.
version: 1
time: {fps: 24, frames: [1, 72], substeps: 2, preroll: 1.2}

emitters:
  rain:
    shape: {type: rectangle, size: [5, 4]}
    position: [0.4, 2.9, 0]
    rate: 9000
    velocity: {mean: [-1.2, -7, 0], spread: [0.15, 0.8, 0.15]}
    lifetime: 0.6
    radius: {min: 0.0007, max: 0.0015}
    color: [0.6, 0.75, 1]
    on_collision: {emit: spray, count: 12}
  spray:
    direction: normal
    spread: 75
    speed: {min: 0.4, max: 1.7}
    inherit_velocity: 0.08
    lifetime: {min: 0.15, max: 0.5}
    radius: {min: 0.0003, max: 0.0009}
    color: [0.7, 0.82, 1]
    over_life: {opacity: {0.6: 1, 1: 0}}
  # A second, finer shower that only the umbrella meets in earnest: its drops slide off.
  runoff:
    shape: {type: circle, radius: 0.9}
    position: [0, 1.75, 0]
    rate: 5000
    velocity: [0, -1, 0]
    lifetime: 1.5
    radius: {min: 0.0009, max: 0.0016}
    color: [0.75, 0.85, 1]
    over_life: {opacity: {0.2: 0, 0.3: 1}}

forces:
  gravity: {}
  drag: {quadratic: 0.2, emitters: [rain]}

planes:
  street: {response: kill, material: {color: [0.02, 0.024, 0.032], specular: 1, roughness: 0.3}}

colliders:
  canopy: &canopy
    shape: {type: mesh, file: umbrella.obj}
    position: &walk {keys: {-1.2: [-0.35, 1.5, 0], 1: [0, 1.56, 0], 3: [0.3, 1.5, 0]}, ease: spline}
    rotation: &twirl {keys: {-1.2: [0, 0, -8], 3: [0, 1500, -20]}}
    response: kill
    emitters: [rain]
    material: {color: [0.62, 0.02, 0.025], specular: 1, roughness: 0.35}
  slide: {shape: {type: mesh, file: umbrella.obj}, position: *walk, rotation: *twirl, restitution: 0.1, friction: 0.25, emitters: [spray, runoff]}
  shaft:
    shape: {type: capsule, radius: 0.007, height: 0.9}
    position: *walk
    rotation: *twirl
    emitters: []
    material: {color: 0.3, specular: 1}

camera: {position: [0.1, 1.5, 3], look_at: [0, 1.3, 0], resolution: [1280, 720], shutter: 0.35}
lights:
  lamp: {type: sun, direction: [0.6, -1, 0.5], intensity: 2.2, color: [0.8, 0.88, 1]}
  window: {type: sun, direction: [-0.7, -0.3, -1], intensity: 0.9, color: {kelvin: 4000}}
render: {samples: 8, background: [0.004, 0.006, 0.01]}
looks:
  points: {intensity: 2.5}

outputs:
  beauty: {type: image, path: "beauty/rain.####.exr"}
