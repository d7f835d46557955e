#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/film/deep_tile.hpp"
#include "render/surfaces/material.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// A ray-traced shape with its material and its colour layer.
struct Instance {
    std::shared_ptr<const RenderShape> shape;
    std::optional<Material> material;  ///< A holdout has no material.
    LayerIndex layer = 0;
};

/// All of a frame's ray-traced instances. A ray tests each in turn.
struct InstanceList : std::vector<Instance> {
    /// A ray's closest hit. `instance` is null for a miss.
    struct InstanceHit {
        const Instance* instance = nullptr;
        Intersection hit;
    };

    InstanceHit closest_hit(const TimedRay& ray) const {
        InstanceHit closest;
        for (const Instance& instance : *this) {
            if (instance.shape->intersect(ray, closest.hit)) closest.instance = &instance;
        }
        return closest;
    }

    /// Returns the fraction of light that passes all the instances along a shadow ray, up to `distance`.
    Vec3 transmittance(const TimedRay& ray, double distance) const {
        Vec3 share = Vec3::all(1);
        for (const Instance& instance : *this) {
            if (!instance.shape->intersect_any(ray, distance)) continue;
            share = instance.material ? share * instance.material->shadow_transmittance() : Vec3{};
            if (share == Vec3{}) break;
        }
        return share;
    }
};

}  // namespace mote
