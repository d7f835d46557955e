# The checkpoints beside it belong to this scene and ../cube.obj, so neither may change.
time: {frames: [1, 12]}
emitters:
  drops: {shape: circle, scale: 0.1, position: [0, 0.6, 0], rate: 40, lifetime: 1, on_collision: {emit: spray, count: 2}}
  spray: {direction: normal, spread: 40, speed: 1, lifetime: 0.2, max_particles: 6}
  cloth:
    shape: {type: grid, size: [0.4, 0.4], count: [3, 3]}
    position: [2, 1, 0]
    springs: {stiffness: 30, pin: [0], tear: 0.1}
  jelly: {shape: box, scale: 0.05, position: [0.1, 0.55, 0.1], fill: {spacing: 0.025}, matter: elastic}
forces:
  gravity: {}
  orbit: {emitters: [jelly], speed: 0.1}
colliders:
  block:
    shape: {type: mesh, file: ../cube.obj}
    position: {keys: {0: [0, 0, 0], 1: [0.1, 0, 0]}}
    response: stick
outputs:
  points: {path: "p.#.ply"}
  paint: {path: "paint.#.exr", collider: block, resolution: [8, 8], brush: {radius: 0.2}}
