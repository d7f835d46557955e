# Water poured over a turning mesh onto honey, with whitewater and children, and two cloths that fall on a wire.
time: {frames: [1, 24], substeps: 2}
emitters:
  tap: {shape: {type: circle, radius: 0.08}, position: [0, 0.8, 0], velocity: [0, -2, 0], rate: 600, radius: 0.02, lifetime: 0.8,
        liquid: {adhesion: 0.4}, whitewater: {emit: foam}, on_collision: {emit: foam, min_speed: 2}}
  honey: {shape: {type: box, size: [0.4, 0.2, 0.4]}, position: [0.3, 0.1, 0], fill: {spacing: 0.05}, liquid: {viscosity: 200, density: 1400}}
  foam: {radius: 0.005, lifetime: 0.5}
  fuse: {rate: 20, position: [-0.3, 0.3, 0], lifetime: 0.1, on_death: {emit: drops}}
  drops: {radius: 0.02, liquid: {}}
  sheet: {shape: {type: grid, size: [0.6, 0.6], count: [8, 8]}, position: [1.5, 0.5, 0], mass: 0.001, springs: {stiffness: 30, bend: 0.02, facing: 0.8}}
  napkin: {shape: {type: grid, size: [0.3, 0.3], count: [6, 6]}, position: [1.6, 0.7, 0], start: 0.11, mass: 0.001, springs: {stiffness: 30, tear: 0.3}}
forces:
  gravity: {}
  wind: {velocity: [0, 0, 1], rate: 1, emitters: [sheet]}
planes:
  ground: {friction: 0.2, material: {}}
colliders:
  cube: {shape: {type: mesh, file: cube.obj}, scale: 0.2, position: [0, 0.4, 0], rotation: {keys: {0: [0, 0, 0], 1: [0, 30, 120]}}}
  wire: {shape: {type: capsule, radius: 0.003, height: 2}, position: [1.5, 0.3, 0], rotation: [90, 0, 0], friction: 0.5}
camera: {position: [0.7, 0.6, 3], look_at: [0.7, 0.3, 0], resolution: [64, 36]}
lights:
  sun: {}
render: {samples: 2}
looks:
  surface: {kernel: liquid, emitters: [tap, honey, drops]}
  cloth: {emitters: [sheet, napkin]}
outputs:
  points: {path: p.####.ply}
  mesh: {path: m.####.ply, kernel: liquid, voxel_size: 0.02, emitters: [tap, honey, drops]}
  image: {path: i.####.exr}
