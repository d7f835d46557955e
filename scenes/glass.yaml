# Water is poured into a glass, at a quarter of its real speed.
version: 1
time: {fps: 96, frames: [1, 96], substeps: 2}

emitters:
  stream: &water
    shape: {type: circle, radius: 0.0045}
    position: [-0.03, 0.17, 0]
    rotation: [0, 0, 24]
    velocity: [0, -0.6, 0]
    radius: 0.0007
    # The stream's area × its speed / (2 × radius)³.
    rate: 13900
    start: -0.2
    liquid: {}
    whitewater: {emit: bubbles, rate: 0.2}
  drink:
    shape: {type: cylinder, radius: 0.0265, height: 0.03}
    position: [0, 0.031, 0]
    fill: {spacing: 0.0014}
    start: -0.2
    liquid: {}
    whitewater: {emit: bubbles, rate: 0.2}
  bubbles: {radius: {min: 0.0002, max: 0.0009}, lifetime: {min: 0.15, max: 0.5}}

forces:
  gravity: {}
planes:
  table: {response: kill, material: {color: [0.6, 0.56, 0.5], specular: 0.3, roughness: 0.35}}
colliders:
  glass:
    shape: {type: mesh, file: glass.obj}
    position: [0, 0.0001, 0]
    adhesion: 0.55
    restitution: 0
    material: {color: 1, transmission: 1, ior: 1.5, roughness: 0, priority: 3}

camera: {position: [0.04, 0.14, 0.42], look_at: [0.03, 0.062, 0], focal_length: 55, resolution: [1280, 720], shutter: 0.1}
lights:
  sun: {direction: [1, -0.75, 0.25], intensity: 3, angle: 1.5, color: [1, 0.94, 0.84]}
  environment: {file: studio.hdr, intensity: 1.2}
render: {bounces: 12, samples: 16, denoise: true}
looks:
  water: {type: surface, emitters: [stream, drink], kernel: liquid, voxel_size: 0.0005, smoothing: 20, material: {color: 1, transmission: 1, ior: 1.33, roughness: 0, priority: 1}}
  bubbles: {type: surface, emitters: [bubbles], support: 1.3, material: {color: 1, transmission: 1, ior: 1, roughness: 0, priority: 2}}

outputs:
  cache: {type: points, path: "cache/glass.####.ply"}
  beauty: {type: image, path: "beauty/glass.####.exr"}
  movie: {path: glass.mp4}
