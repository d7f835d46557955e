#pragma once

#include "core/runtime/archive.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

inline void serialize_lanes(Archive& archive, Vec3Lanes& lanes, std::size_t count) {
    for (Lanes<double>* axis : {&lanes.x, &lanes.y, &lanes.z}) archive.items(axis->data(), count);
}

/// Saves or loads a block's motion, identity and birth velocities, which come first in every version of its layout.
inline void serialize_common_columns(Archive& archive, ParticleBlock& block) {
    archive(block.count, block.first_death);
    const auto serialize = [&](auto&... lanes) { (archive.items(lanes.data(), block.count), ...); };
    serialize_lanes(archive, block.motion.position, block.count);
    serialize_lanes(archive, block.motion.velocity, block.count);
    serialize(block.birth, block.death, block.key, block.id, block.generation, block.impacts, block.support_state);
    if (archive.has(block.birth_velocity)) serialize_lanes(archive, *block.birth_velocity, block.count);
}

}  // namespace mote
