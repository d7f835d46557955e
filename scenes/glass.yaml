# Water is poured into a glass, at a quarter of its real speed.
version: 1
time: {fps: 96, frames: [1, 48], substeps: 2}

emitters:
  stream:
    shape: {type: circle, radius: 0.0055}
    position: [-0.03, 0.17, 0]
    rotation: [0, 0, 24]
    velocity: [0, -0.6, 0]
    radius: 0.0007
    # The stream's area × its speed / (2 × radius)³.
    rate: 20800
    start: -0.2
    liquid: {}
    whitewater: {emit: bubbles, rate: 0.25}
  # A thinner stream, which beads into drops as it falls.
  dribble:
    shape: {type: circle, radius: 0.0022}
    position: [-0.012, 0.19, 0.008]
    rotation: [0, 0, 30]
    velocity: [0, -0.4, 0]
    radius: 0.0007
    rate: 2200
    start: -0.2
    liquid: {}
  drink:
    shape: {type: cylinder, radius: 0.0265, height: 0.03}
    position: [0, 0.031, 0]
    fill: {spacing: 0.0014}
    start: -0.2
    liquid: {}
    whitewater: {emit: bubbles, rate: 0.25}
  bubbles: {radius: {min: 0.0002, max: 0.0011}, lifetime: {min: 0.15, max: 0.5}}

forces:
  gravity: {}
planes:
  table: {response: kill, material: {color: 0.75, texture: wood.jpg, texture_repeats: 2.8, specular: 0.6, roughness: 0.25}}
  wall: {point: [0, 0, -0.45], normal: [0, 0, 1], emitters: [], material: {color: [0.2, 0.24, 0.25], texture: concrete.jpg}}
colliders:
  glass:
    shape: {type: mesh, file: glass.obj}
    position: [0, 0.0001, 0]
    adhesion: 0.55
    restitution: 0
    material: {color: 1, transmission: 1, ior: 1.5, roughness: 0, priority: 3}

camera: {position: [-0.1, 0.17, 0.44], look_at: [0.035, 0.06, 0], focal_length: 60, f_stop: 8, focus_distance: 0.46, resolution: [1280, 720], shutter: 0.1}
lights:
  sun: {direction: [1, -0.9, -0.06], intensity: 4.5, angle: 1, color: [1, 0.93, 0.82]}
  window: {type: area, position: [-0.4, 0.17, -0.1], look_at: [0, 0.06, 0], size: [0.25, 0.3], intensity: 9, color: [0.85, 0.92, 1]}
  card: {type: area, position: [0.4, 0.14, -0.2], look_at: [0, 0.06, 0], size: [0.1, 0.25], intensity: 5}
  environment: {file: studio.hdr, intensity: 0.4}
render: {bounces: 12, samples: 16, denoise: true}
looks:
  water: {type: surface, emitters: [stream, dribble, drink], kernel: liquid, voxel_size: 0.0005, smoothing: 20, material: {color: 1, transmission: 1, ior: 1.33, roughness: 0, priority: 1}}
  bubbles: {type: surface, emitters: [bubbles], support: 1.3, material: {color: 1, transmission: 1, ior: 1, roughness: 0, priority: 2}}

outputs:
  cache: {type: points, path: "cache/glass.####.ply"}
  beauty: {type: image, path: "beauty/glass.####.exr"}
  movie: {path: glass.mp4}
