# A wall of water breaks over a pillar in foam and spray, at half its real speed.
version: 1
time: {fps: 48, frames: [1, 96], substeps: 1}

mpm: {cell_size: 0.02}
emitters:
  water:
    shape: {type: box, size: [0.48, 0.6, 0.64]}
    position: [-0.56, 0.3, 0]
    fill: {spacing: 0.01, jitter: 0.15}
    radius: 0.005
    matter: {type: water, bulk_modulus: 2e5}
    whitewater: {emit: foam, rate: 2}
  foam: {radius: {min: 0.0007, max: 0.0022}, lifetime: {min: 0.2, max: 0.9}, over_life: {opacity: {0.6: 1, 1: 0}}, restitution: 0}

forces:
  gravity: {}
planes:
  floor: {point: [0, -0.1, 0], emitters: [], material: {color: [0.07, 0.08, 0.095], texture: concrete.jpg, texture_repeats: 0.7}}
colliders:
  plinth: {shape: {type: box, size: [1.72, 0.1, 0.76]}, position: [0, -0.051, 0], material: {color: [0.5, 0.52, 0.5]}}
  tank: {shape: {type: box, size: [1.6, 3, 0.64]}, position: [0, 1.5, 0], inside: true}
  pillar: {shape: {type: box, size: [0.14, 0.4, 0.14]}, position: [0.25, 0.2, 0], rotation: [0, 30, 0], material: {color: [0.7, 0.16, 0.04], specular: 0.5}}

camera: {position: [-1.1, 1.25, 2.9], look_at: [0, 0.25, 0], resolution: [1280, 720], shutter: 0.1}
lights:
  sun: {direction: [-0.5, -1, 0.35], intensity: 2.6, angle: 2, color: [1, 0.95, 0.86]}
  environment: {file: studio.hdr, intensity: 1.5}
render: {bounces: 4, samples: 2, denoise: true}
looks:
  foam: {type: volume, emitters: [foam], extinction: 130, color: 1, voxel_size: 0.003}
  surface: {emitters: [water], kernel: liquid, support: 7, voxel_size: 0.006, smoothing: 90, material: {color: 1, transmission: 1, ior: 1.33, roughness: 0, interior: {extinction: [3, 0.75, 0.45]}}}

outputs:
  mesh: {path: "mesh/dam_break.####.ply", emitters: [water], kernel: liquid, support: 7, voxel_size: 0.006, smoothing: 90}
  beauty: {type: image, path: "beauty/dam_break.####.exr"}
  movie: {path: dam_break.mp4}
