# Grit that rides and slides on a turning mesh, a sliding box, a still mesh and the valleys of a tank, traced in the sun.
time: {frames: [1, 24], substeps: 2}
emitters:
  grit: {shape: {type: box, size: [3, 0.01, 0.8]}, position: [0, 0.13, 0], rate: 600, direction: random, speed: 0.5, radius: 0.01}
  shot: {shape: {type: sphere, radius: 0.2}, position: [0, 0.5, -1.5], burst: 200, direction: random, speed: 1}
forces:
  gravity: {}
  drag: {rate: 0.2}
planes:
  floor: {point: [0, -0.5, 0], material: {}}
colliders:
  turntable: {shape: {type: mesh, file: cube.obj}, scale: [0.9, 0.2, 0.9], restitution: 0, friction: 0.3, material: {},
              rotation: {keys: {0: [0, 0, 0], 1: [0, 170, 0]}}}
  tray: {shape: box, scale: [0.8, 0.2, 1], position: {keys: {0: [1.1, 0, 0], 1: [1.4, 0.05, 0]}, ease: smooth},
         restitution: 0, friction: 0.05, material: {}}
  ramp: {shape: {type: mesh, file: cube.obj}, scale: [0.8, 0.1, 1], position: [-1.1, 0, 0], rotation: [0, 0, 8],
         restitution: 0, friction: 0.1, material: {}}
  tank: {shape: {type: mesh, file: cube.obj}, position: [0, 0.5, -1.5], rotation: [8, 0, 35], restitution: 0, friction: 0.05}
camera: {position: [0, 1.5, 4], resolution: [64, 36]}
lights:
  sun: {direction: [-1, -2, 1]}
  environment: {color: [0.2, 0.3, 0.5]}
render: {bounces: 3, samples: 2}
outputs:
  points: {path: p.####.ply}
  image: {path: i.####.exr}
