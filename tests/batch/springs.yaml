# Cloth that tears on a ball, and a rope on a moving pin.
time: {frames: [1, 30]}
emitters:
  cloth:
    shape: {type: grid, size: [1, 1], count: [20, 20]}
    position: [0, 0.6, 0]
    mass: 0.01
    springs: {stiffness: 60, damping: 0.02, pin: [0, 19, 380, 399], tear: 0.35}
  rope:
    shape: {type: line, from: [0, 1, 0], to: [1, 1, 0], count: 20}
    position: {keys: {0: [0, 0, 0], 1: [-1, 0, 0]}}
    mass: 0.01
    springs: {stiffness: 300, pin: [0]}
forces:
  gravity: {}
  wind: {velocity: [3, 0, 0], quadratic: 0.3}
colliders:
  ball: {shape: sphere, scale: 0.2, position: {keys: {0: [0, 0, 0], 1: [0, 1.2, 0]}}, friction: 0.3}
outputs:
  cache: {type: points, path: "p.####.ply"}
  mesh: {path: "cloth.####.obj"}
  alembic: {type: mesh, path: cloth.abc}
