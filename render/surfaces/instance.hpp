#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/film/deep_tile.hpp"
#include "render/surfaces/material.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// Something that is ray traced.
struct Instance {
    std::shared_ptr<const RenderShape> shape;
    std::optional<Material> material;  ///< None for a holdout.
    LayerIndex layer = 0;
};

struct InstanceList : std::vector<Instance> {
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

    /// The share of light that gets past them, over a distance.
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
