#pragma once

#include <cstdint>

#include "core/math/vec3.hpp"

namespace mote {

/// A particle at the moment that it has children.
struct ParentState {
    Vec3 position, velocity;
    Vec3 normal;  ///< Of the surface that it hit, or zero.
};

/// The children of one event.
struct SpawnEvent {
    double time;
    std::uint64_t key;  ///< From the parent's key and which of its events this is.
    std::uint32_t emitter;
    std::uint32_t count;
    std::uint16_t generation;
    bool is_respawn;  ///< Born at the emitter, as if it had no parent.
    ParentState parent;
};

}  // namespace mote
