#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/film/deep_tile.hpp"
#include "render/surfaces/material.hpp"
#include "render/surfaces/visible.hpp"

namespace mote {

/// Something that is ray traced.
struct Prop {
    std::shared_ptr<const Visible> geometry;
    std::optional<Material> material;  ///< None for a holdout.
    Plane plane = 0;
};

struct Props : std::vector<Prop> {
    struct Seen {
        const Prop* prop = nullptr;
        Intersection hit;
    };

    Seen look_along(const TimedRay& ray) const {
        Seen seen;
        for (const Prop& prop : *this) {
            if (prop.geometry->intersect(ray, seen.hit)) seen.prop = &prop;
        }
        return seen;
    }

    /// The share of light that gets past them, over a distance.
    Vec3 passing(const TimedRay& ray, double distance) const {
        Vec3 share = Vec3::all(1);
        for (const Prop& prop : *this) {
            if (!prop.geometry->blocks(ray, distance)) continue;
            share = prop.material ? share * prop.material->shadow_color() : Vec3{};
            if (share == Vec3{}) break;
        }
        return share;
    }
};

}  // namespace mote
