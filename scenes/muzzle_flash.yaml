# A shot in slow motion: the flash, the jets from the muzzle brake, burning powder and smoke.
version: 1
time: {fps: 24, frames: [1, 36], substeps: 2}

emitters:
  plume: &gas
    shape: {type: cone, radius: 0.012, angle: 5}
    position: [-0.42, 0, 0]
    rotation: [0, 0, -90]
    rate: {keys: {0: 1300000, 0.3: 0}}
    speed: {keys: {0: {min: 5, max: 6.5}, 0.3: {min: 2, max: 3}}}
    lifetime: {min: 0.15, max: 0.6}
    radius: 0.0016
    growth: 0.004
    over_life:
      color: {0: [3, 2.2, 1.4], 0.25: [1.6, 0.7, 0.14], 0.6: [0.7, 0.14, 0.015], 1: 0}
      opacity: {0: 0.3, 0.3: 0.8, 1: 0}
  upper: &jet {<<: *gas, position: [-0.47, 0.02, 0], rotation: [20, 0, -28], rate: {keys: {0: 300000, 0.25: 0}}, speed: {min: 0.5, max: 2.6}, lifetime: {min: 0.1, max: 0.4}}
  lower: {<<: *jet, position: [-0.47, -0.02, 0], rotation: [-20, 0, -152]}
  smoke:
    <<: *gas
    rate: {keys: {0: 700000, 0.5: 40000, 1.5: 10000}}
    speed: {keys: {0: {min: 4, max: 7}, 0.6: {min: 0.3, max: 1}}}
    lifetime: 2
    radius: 0.003
    over_life: {opacity: {0: 0, 0.15: 0.5, 1: 0}}
  powder:
    shape: {type: cone, angle: 20}
    position: [-0.42, 0, 0]
    rotation: [0, 0, -90]
    rate: {keys: {0: 2200, 0.35: 0}}
    speed: {min: 1, max: 4}
    lifetime: {min: 0.3, max: 1}
    radius: {min: 0.0002, max: 0.0005}
    over_life: {color: {0: [1, 0.55, 0.15], 1: [0.2, 0.02, 0]}}

forces:
  drag: {emitters: &clouds [plume, upper, lower, smoke], rate: 8}
  swell: {type: formula, emitters: [plume, smoke], acceleration: [0, 40 * y / (1 + 30 * age * age) + 0.25, 40 * z / (1 + 30 * age * age)]}
  curl_noise: {emitters: *clouds, strength: 6, frequency: 8, octaves: 3, evolution: 1}
  air: {type: drag, emitters: [powder], rate: 2}

colliders:
  barrel: &steel {shape: {type: cylinder, radius: 0.017, height: 0.6}, position: [-0.8, 0, 0], rotation: [0, 0, 90], emitters: [], material: {color: 0.16, metallic: 1, roughness: 0.4}}
  brake: {<<: *steel, shape: {type: cylinder, radius: 0.027, height: 0.05}, position: [-0.51, 0, 0]}
  collar: {<<: *steel, shape: {type: cylinder, radius: 0.027, height: 0.02}, position: [-0.465, 0, 0]}
  crown: {<<: *steel, shape: {type: cylinder, radius: 0.027, height: 0.02}, position: [-0.435, 0, 0]}

camera: {position: [0.45, 0.12, 1.9], look_at: [0, 0, 0], resolution: [1280, 720], shutter: 0.15}
lights:
  flash: {type: point, position: [-0.2, 0.02, 0.1], radius: 0.08, color: {kelvin: 2400}, intensity: {keys: {0: 0, 0.1: 0.8, 0.6: 0}}}
  rim: {type: sun, direction: [0.2, -1, 0.25], color: [0.6, 0.75, 1], intensity: 3.5, angle: 20}
  environment: {color: [0.05, 0.07, 0.11]}
render: {background: [0.005, 0.007, 0.012]}
looks:
  flash: {type: volume, emitters: [plume, upper, lower], extinction: 0, emission: 26}
  smoke: {type: volume, emitters: [smoke], extinction: 22, color: 0.8}
  powder: {type: billboards, emitters: [powder], texture: soft, blend: add, intensity: 60, stretch: 0.012}

outputs:
  beauty: {type: image, path: "beauty/muzzle_flash.####.exr"}
  movie: {path: muzzle_flash.mp4}
