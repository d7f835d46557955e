#pragma once

#include "core/geometry/body_distance.hpp"
#include "sim/world.hpp"

namespace mote {

/// Distance queries against one of the scene's colliders. Matter, liquids and the triangles of cloth meet it so.
class ColliderDistance : public BodyDistance {
public:
    explicit ColliderDistance(const World::ColliderEntry& entry)
        : BodyDistance(entry.body, entry.is_container), surface_(entry.surface) {}

    const ColliderSurface& surface() const { return surface_; }

private:
    const ColliderSurface& surface_;
};

}  // namespace mote
