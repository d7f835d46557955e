# A bullet strikes masonry: a flash, sparks, tumbling chips, a burst of dust and the scar that stays.
version: 1
time: {fps: 24, frames: [1, 30], substeps: 4, preroll: 0.016}  # The hit falls between two frames, as a real one does.

# The wall is the plane z = 0, and everything leaves it along +Z.
emitters:
  # Unseen clods crumble as they fly, and leave spikes of dust.
  clods: &spray
    shape: {type: cone, radius: 0.008, angle: 48}
    rotation: [90, 0, 0]
    position: [0, 0, 0.006]
    burst: 60
    speed: {min: 1, max: 5.5}
    lifetime: {min: 0.04, max: 0.15}
    trail: {emit: dust, rate: 22000}
  core: {<<: *spray, shape: {type: cone, angle: 9}, burst: 8, speed: {min: 4, max: 9}, lifetime: {min: 0.08, max: 0.16}}
  dust:
    shape: {type: sphere, radius: 0.005}
    direction: outward
    speed: {min: 0.05, max: 0.45}
    inherit_velocity: {min: 0.1, max: 0.5}
    lifetime: {min: 0.4, max: 1.5}
    radius: 0.0013
    growth: 0.008
    color: {min: [0.8, 0.5, 0.32], max: [0.9, 0.76, 0.6]}
    over_life: {opacity: {0: 0.3, 0.08: 0.1, 0.25: 0.016, 0.55: 0.0025, 1: 0}}
  grit:
    shape: {type: cone, radius: 0.012, angle: 62}
    rotation: [90, 0, 0]
    position: [0, 0, 0.006]
    burst: 2600
    speed: {min: 0.3, max: 5.5}
    radius: {min: 0.0002, max: 0.0009}
    color: {min: [1.4, 0.7, 0.45], max: [2.2, 1.8, 1.4]}
  chips:
    shape: {type: cone, radius: 0.02, angle: 55}
    rotation: [90, 0, 0]
    position: [0, 0, 0.012]
    burst: 60
    speed: {min: 0.6, max: 3.6}
    radius: 0.011
    at_birth: radius *= 0.15 + 0.85 * random(0)^3
    orientation: random
    tumble: {min: 500, max: 2200}
    color: {min: [0.16, 0.06, 0.035], max: [0.36, 0.2, 0.12]}
    trail: {emit: dust, rate: {keys: {0: 900, 0.3: 0}}}
  sparks:
    shape: {type: cone, angle: 75}
    rotation: [90, 0, 0]
    position: [0, 0, 0.006]
    rate: {keys: {-0.016: 3200, 0.035: 0}}
    speed: {min: 2, max: 10}
    lifetime: {min: 0.05, max: 0.4}
    radius: {min: 0.0002, max: 0.0006}
    over_life: {color: {0: [9, 5, 1.9], 0.4: [5, 1.5, 0.22], 1: [0.6, 0.05, 0]}}
  flash:
    position: [0, 0, 0.035]
    burst: 1
    lifetime: 0.07
    radius: 0.035
    over_life: {color: {0: [1, 0.55, 0.2], 1: 0}}
  # Pale spall spreads over the wall in a ragged star, round the dark hole.
  rays:
    shape: {type: circle, radius: 0.006}
    emit_from: surface
    rotation: [90, 0, 0]
    position: [0, 0, 0.003]
    burst: 60
    direction: outward
    speed: {min: 0.8, max: 2.8}
    lifetime: {min: 0.008, max: 0.024}
    trail: {emit: spall, rate: 4000}
  spall:
    shape: {type: circle, radius: 0.006}
    rotation: [90, 0, 0]
    radius: {min: 0.0005, max: 0.0016}
    color: {min: [0.25, 0.1, 0.05], max: [0.62, 0.4, 0.26]}
  hole: {shape: {type: circle, radius: 0.013}, rotation: [90, 0, 0], position: [0, 0, 0.005], burst: 90, radius: 0.002, color: 0.004}

forces:
  gravity: {emitters: [grit, chips, sparks]}
  air: {type: drag, emitters: [grit, sparks], rate: 2.2}
  drag: {emitters: [clods, core, dust], rate: 11}
  settle: {type: gravity, emitters: [dust], acceleration: [0.6, -1.1, 0]}
  curl_noise: {emitters: [dust], strength: 2.2, frequency: 6, octaves: 3, evolution: 1}

planes:
  wall: {normal: [0, 0, 1], material: {color: [0.17, 0.16, 0.145], texture: concrete.jpg, texture_repeats: 1.1}}
  ground: {point: [0, -0.7, 0], restitution: 0.3, friction: 0.7, roughness: 0.6, material: {color: 0.14, texture: earth.jpg}}

camera: {position: [1.5, 0.12, 1.15], look_at: [0, -0.02, 0.28], resolution: [1280, 720], shutter: 0.3}
lights:
  flash: {type: point, position: [0, 0, 0.1], radius: 0.04, color: {kelvin: 2600}, intensity: {keys: {-0.016: 0, 0: 0.05, 0.06: 0}}}
  sun: {direction: [0.7, -0.55, -0.42], color: [1, 0.9, 0.76], intensity: 8, angle: 1}
  environment: {color: [0.5, 0.62, 0.85]}
render: {samples: 16, background: [0.01, 0.013, 0.02]}
looks:
  dust: {type: volume, emitters: [dust], extinction: 110, color: 1.3, anisotropy: 0.3}
  grit: {type: points, emitters: [grit], lit: true, blend: over}
  stone: {type: surface, emitters: [spall, hole], support: 1.6, voxel_size: 0.0008, material: {color: 1}}
  chips: {type: instances, emitters: [chips], meshes: [chip1.obj, chip2.obj, chip3.obj], material: {color: 1}}
  sparks: {type: points, emitters: [sparks], intensity: 14}
  flash: {type: billboards, emitters: [flash], texture: soft, blend: add, intensity: 9}

outputs:
  beauty: {type: image, path: "beauty/bullet_hit.####.exr"}
  movie: {path: bullet_hit.mp4}
