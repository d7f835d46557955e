#pragma once

#include "render/shadows/deep_map.hpp"

namespace mote {

/// The shadows that lit particles and volumes cast, on themselves and on surfaces.
class Shadows {
public:
    explicit Shadows(const Stage& stage);

    /// The share of a lamp's light that reaches a point, by its place in the stage's lighting.
    float of_lamp(std::size_t lamp, const Vec3& point) const {
        return lamps_.empty() ? 1 : map_for(lamps_[lamp], point).at(point);
    }
    /// The same for a brick's voxels, which `placement` takes to the world.
    BrickShares of_lamp(std::size_t lamp, const Pose& placement) const;

    /// Starts to read what `of_lamp` will need, for all the lamps.
    void prefetch(const Vec3& point) const {
        for (const Maps& maps : lamps_) map_for(maps, point).prefetch(point);
    }

    std::span<const Lamp> sky_lamps() const { return sky_lamps_; }
    float of_sky_lamp(std::size_t lamp, const Vec3& point) const {
        return skies_.empty() ? 1 : map_for(skies_[lamp], point).at(point);
    }
    /// By the sky lamp that lies nearest to a direction.
    float of_sky(const Vec3& direction, const Vec3& point) const;

private:
    /// One map; or six, if the lamp is among what casts the shadows.
    using Maps = std::vector<DeepMap>;

    static const DeepMap& map_for(const Maps& maps, const Vec3& point) {
        if (maps.size() == 1) return maps[0];
        const Vec3 offset = point - maps[0].view().pose.position;
        const int axis = largest_axis(abs(offset));
        return maps[2 * axis + (offset[axis] < 0 ? 1 : 0)];
    }

    std::vector<Lamp> sky_lamps_;
    std::vector<Maps> lamps_, skies_;  // Empty if nothing casts.
};

}  // namespace mote
