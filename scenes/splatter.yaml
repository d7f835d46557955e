# Three jets of paint hit a turning vase, run down it, and are kept as its texture.
version: 1
time: {fps: 24, frames: [1, 60], substeps: 2}

emitters:
  red: &jet
    shape: {type: sphere, radius: 0.012}
    position: [-1.1, 0.75, 0.5]
    burst: {count: 90, interval: 0.6}
    rate: 60
    direction: [1, 0.14, -0.45]
    spread: 5.5
    speed: {min: 3, max: 4.2}
    lifetime: 2
    radius: {min: 0.004, max: 0.009}
    color: [0.8, 0.02, 0.04]
  blue: {<<: *jet, position: [1.1, 0.95, 0.5], direction: [-1, 0.16, -0.45], start: 0.2, color: [0.01, 0.16, 0.75]}
  yellow: {<<: *jet, position: [0.5, 0.55, 1.1], direction: [-0.45, 0.2, -1], start: 0.4, color: [0.95, 0.6, 0.01]}

forces:
  gravity: {}
  # This stands in for adhesion, close to the glaze.
  clinging: {type: formula, acceleration: [-110 * x, 0, -110 * z], region: {shape: {type: cylinder, radius: 0.31}, position: [0, 0.5, 0]}}

planes:
  table: {point: [0.83, 0, 0.83], response: stick, material: {color: 0.32, texture: concrete.jpg, texture_repeats: 0.6, specular: 0.5, roughness: 0.3}}
  wall: {point: [1.25, 0, -1.6], normal: [0, 0, 1], emitters: [], material: {color: 0.3, texture: concrete.jpg, texture_repeats: 0.4}}

colliders:
  vase:
    shape: {type: mesh, file: vase.obj}
    rotation: {keys: {0: [0, 0, 0], 2.5: [0, 150, 0]}}
    restitution: 0
    friction: 0.17
    material: {color: 0.85, specular: 1, roughness: 0.15}

camera: {position: [0, 1.3, 2.9], look_at: [0, 0.52, 0], resolution: [1280, 720], shutter: 0.08, f_stop: 1.4}
lights:
  key: {type: area, position: [-1.7, 2, 1.4], look_at: [0, 0.5, 0], size: [1.2, 1.2], intensity: 19}
  environment: {file: studio.hdr, intensity: 0.35}
render: {bounces: 3, samples: 12, denoise: true}
looks:
  surface: {support: 2.5, material: {color: 1, specular: 1, roughness: 0.15}}

outputs:
  paint: {path: "paint/vase.####.png", collider: vase, resolution: [2048, 1024], brush: {radius: 0.008, hardness: 0.8}, show: true}
  beauty: {type: image, path: "beauty/splatter.####.exr"}
  movie: {path: splatter.mp4}
