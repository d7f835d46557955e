# A length of satin falls, and settles in folds beside a ball.
version: 1
time: {fps: 24, frames: [1, 36], substeps: 2}

emitters:
  satin:
    shape: {type: grid, size: [0.8, 1.6], count: [41, 81]}
    position: [0, 1.15, 0]
    rotation: [78, 20, 0]
    radius: 0.002
    mass: 0.00006
    springs: {stiffness: 40, damping: 0.004, shear: 0.03, bend: 0.02, facing: 0.9}

forces:
  gravity: {}
  air: {type: drag, rate: 2.5}
  draught: {type: curl_noise, strength: 1.5, frequency: 2.5}
planes:
  floor: {friction: 0.6, restitution: 0, material: {color: [0.3, 0.27, 0.26], texture: wood.jpg, texture_repeats: 1.4, specular: 0.6, roughness: 0.25}}
colliders:
  ball: {shape: {type: sphere, radius: 0.13}, position: [-0.16, 0.13, -0.04], friction: 0.5, restitution: 0, contact: radius, material: {color: [0.9, 0.7, 0.35], metallic: 1, roughness: 0.2}}

camera: {position: [0.4, 0.75, 1.5], look_at: [0, 0.1, 0.08], focal_length: 50, f_stop: 2.8, resolution: [1280, 720], shutter: 0.2}
lights:
  sun: {direction: [0.9, -0.8, -0.3], intensity: 2.5, angle: 6, color: [1, 0.95, 0.88]}
  environment: {file: studio.hdr}
render: {bounces: 3, samples: 12, denoise: true}
looks:
  cloth: {material: {color: [0.45, 0.02, 0.04], specular: 0.7, roughness: 0.38}}

outputs:
  beauty: {type: image, path: "beauty/drape.####.exr"}
  mesh: {path: "mesh/drape.####.obj"}
  movie: {path: drape.mp4}
