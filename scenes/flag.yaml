# A flag in a gusty wind, late in the day.
version: 1
time: {fps: 24, frames: [1, 96], substeps: 2, preroll: 2}

emitters:
  flag:
    shape: {type: grid, size: [1.5, 1], count: [72, 48]}
    position: [0.77, 3, 0]
    rotation: [90, 0, 0]
    mass: 0.00006
    # Soft diagonals let it fold, where stiff ones would make it paper.
    springs: {stiffness: 90, damping: 0.002, shear: 0.03, bend: 0.01, pin: {shape: {type: box, size: [0.06, 2, 1]}, position: [0, 3, 0]}}

forces:
  gravity: {}
  wind: {velocity: [9, 0.6, -1], rate: 2.2}
  gusts: {type: curl_noise, strength: 10, frequency: 0.8, offset: {keys: {-2: [0, 0, 0], 4: [-24, 0, 0]}}, evolution: 0.5}

colliders:
  pole: {shape: {type: cylinder, radius: 0.018, height: 3.6}, position: [0, 1.8, 0], material: {color: 0.8, metallic: 0.7, roughness: 0.35}}
  finial: {shape: {type: sphere, radius: 0.045}, position: [0, 3.63, 0], material: {color: [1, 0.72, 0.3], metallic: 1, roughness: 0.25}}

camera: {position: [1.3, 2.3, 4.1], look_at: [0.72, 3.04, 0], resolution: [1280, 720], focal_length: 55, shutter: 0.2}
lights:
  sky: {sun_direction: [1, -0.42, -0.4], turbidity: 1.6, intensity: 4.6, visible: true}
render: {bounces: 2, samples: 12, denoise: true}
looks:
  cloth: {texture: flag.png, material: {color: 0.9, specular: 0.5, roughness: 0.45}}

outputs:
  beauty: {type: image, path: "beauty/flag.####.exr"}
  mesh: {path: "mesh/flag.####.obj"}
  movie: {path: flag.mp4}
