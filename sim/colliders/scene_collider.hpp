#pragma once

#include "sim/colliders/collider_distance.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"

namespace mote {

/// One of the scene's planes or colliders, as every solver meets it. It answers sweeps for particles that move along
/// paths, and distances for grids.
class SceneCollider {
public:
    /// `is_instanced` says that other colliders have the same mesh. The entry must outlive this.
    SceneCollider(const World::ColliderEntry& entry, bool is_instanced) : entry_(&entry) {
        add_colliders(entry.body, entry.is_container, is_instanced, entry.surface, parts_);
    }

    bool stops(std::size_t emitter) const { return entry_->emitters.has(emitter); }

    /// Returns the parts that answer sweeps. Most shapes have one; a container may have one for each wall.
    const ColliderVector& parts() const { return parts_; }

    /// Returns a distance query, which its owner moves through time.
    ColliderDistance distance_query() const { return ColliderDistance(*entry_); }

    /// Must be called, on one thread, before the sweeps that start from a frame's time.
    void begin_frame(double time) {
        for (const auto& part : parts_) part->begin_frame(time);
    }

private:
    const World::ColliderEntry* entry_;
    ColliderVector parts_;
};

}  // namespace mote
