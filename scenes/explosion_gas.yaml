# A ball of fuel bursts into flame, and rolls up into a mushroom of soot.
version: 1
seed: 3
time: {fps: 24, frames: [1, 72], substeps: 2}

gases:
  fireball:
    voxel_size: 0.06
    gravity: [0, -1.7, 0]
    cooling: 0.7
    dissipation: 0.25
    vorticity: 3.5
    burn: {rate: 4, heat: 1200, soot: 1, expansion: 1.5}
    cutoff: 0.003
    sources:
      charge:
        shape: {type: sphere, radius: 0.65}
        position: [0, 0.9, 0]
        duration: 0.12
        fuel: 1.1 + 0.8 * noise(3 * position)
        temperature: 1300
        expansion: 30 + 60 * noise(2.5 * position + 7)
      lumps: {emitters: [lumps], fuel: 1, temperature: 1100, inherit_velocity: 0.5}
      # Cold soot round the charge is torn into a dark crust.
      soot:
        shape: {type: sphere, radius: 1.1}
        position: [0, 0.9, 0]
        start: 0.03
        duration: 0.06
        density: 3 * smoothstep(0, 0.25, noise(4 * position + 3))
      dust:
        shape: {type: cylinder, radius: 1.6, height: 0.2}
        position: [0, 0.1, 0]
        duration: 0.15
        density: 0.25 * smoothstep(-0.2, 0.3, noise(3 * position))
        velocity: 5 * [x, 0, z] * (1 + noise(2 * position))
      stem:
        shape: {type: cylinder, radius: 0.9, height: 0.2}
        position: [0, 0.1, 0]
        start: 0.1
        duration: 2.5
        fuel: 0.6 * smoothstep(0, 0.4, noise(3 * position + t)) * exp(-t)
        density: 1.2 * exp(-t / 2)
        temperature: 650

emitters:
  # Each unseen lump of fuel leaves a lobe of fire.
  lumps:
    position: [0, 0.9, 0]
    burst: 70
    spread: 85
    speed: {min: 10, max: 17}
    lifetime: {min: 0.12, max: 0.2}
    radius: {min: 0.07, max: 0.16}
  debris:
    position: [0, 0.6, 0]
    burst: 260
    spread: 80
    speed: {min: 7, max: 24}
    lifetime: {min: 0.6, max: 2.2}
    radius: {min: 0.002, max: 0.009}
    over_life: {color: {0: [1, 0.5, 0.12], 0.6: [0.8, 0.15, 0.01], 1: 0}}

forces:
  gravity: {emitters: [debris]}
  wind: {gas: fireball, emitters: [debris], rate: 0.8}
  drag: {emitters: [lumps], rate: 4.5}

planes:
  ground: {restitution: 0.3, material: {color: 0.4, texture: earth.jpg, texture_repeats: 0.06}}

camera: {position: {keys: {0: [0, 2.2, 24], 3: [0, 2.2, 35]}, ease: smooth}, look_at: {keys: {0: [0, 3.2, 0], 3: [0, 6.2, 0]}, ease: smooth}, resolution: [1280, 720], shutter: 0.25}
lights:
  sky: {sun_direction: [-1, -0.2, -0.1], turbidity: 1.5, intensity: 2.2, color: [0.85, 0.92, 1.1], visible: true}
render: {bounces: 6, samples: 8, denoise: true}
looks:
  fire: {type: volume, gas: fireball, extinction: 9, color: 0.5, blackbody: 2.6, temperature_scale: 1.35}
  debris: {type: points, emitters: [debris], intensity: 40}

outputs:
  beauty: {type: image, path: "beauty/explosion_gas.####.exr", layers: [depth, looks]}
  movie: {path: explosion_gas.mp4}
