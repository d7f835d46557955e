# Events of every kind, a cap, respawning, steering, and obstacles that move, deform, stick and kill.
time: {frames: [1, 30], substeps: 2, preroll: 0.1}
emitters:
  shells:
    rate: 400
    spread: 30
    speed: {min: 3, max: 5}
    lifetime: {min: 0.2, max: 0.9}
    on_death: {emit: sparks, count: 12}
    on_collision: {emit: dust, count: 2, min_speed: 0.5}
    trail: {emit: dust, rate: 20}
  sparks: {direction: random, speed: 2, inherit_velocity: 0.5, lifetime: 0.7, max_particles: 2000, color: {kelvin: 2000}}
  dust: {lifetime: {min: 0.1, max: 0.6}, final_velocity: {value: [0, 1, 0]}}
  motes: {shape: sphere, position: [0, 2, 0], burst: 500, lifetime: {min: 0.1, max: 1}, respawn: true}
forces:
  gravity: {}
  drag: {rate: 0.3, quadratic: 0.1}
  curl_noise: {strength: 2, evolution: 1}
  drift: {strength: 0.5}
  orbit: {speed: 1, emitters: [motes]}
planes:
  floor: {point: [0, -0.1, 0], friction: 0.3, roughness: 0.2}
colliders:
  bat: {shape: capsule, scale: 0.3, position: {keys: {0: [-1, 0.7, 0], 1.2: [1, 0.7, 0]}, ease: smooth}, response: stick}
  trap: {shape: box, scale: 0.4, position: [0.6, 0.2, 0], response: kill}
camera: {position: [0, 1.2, 6], look_at: [0, 0.8, 0], resolution: [96, 54]}
outputs:
  cache: {type: points, path: "cache/p.####.bgeo"}
  stage: {type: points, path: "usd/p.####.usda", emitters: [shells]}
  alembic: {type: points, path: p.abc}
  blosc: {type: points, path: "cache/p.####.bgeo.sc", emitters: [sparks]}
  image: {path: "i.####.exr", layers: [depth]}
