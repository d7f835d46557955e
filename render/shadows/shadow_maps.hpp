#pragma once

#include "render/shadows/deep_shadow_map.hpp"

namespace mote {

/// The shadows that lit particles and volumes cast, on themselves and on surfaces.
class ShadowMaps {
public:
    explicit ShadowMaps(const RenderScene& scene);

    /// The share of a lamp's light that reaches a point, by its place in the stage's lighting.
    float light_transmittance(std::size_t light, const Vec3& point) const {
        return light_maps_.empty() ? 1 : map_for(light_maps_[light], point).at(point);
    }
    /// The same for a brick's voxels, which `placement` takes to the world.
    BrickScalars light_transmittance(std::size_t light, const Pose& placement) const;

    /// Starts to read what `light_transmittance` will need, for all the lamps.
    void prefetch(const Vec3& point) const {
        for (const Maps& maps : light_maps_) map_for(maps, point).prefetch(point);
    }

    std::span<const PunctualLight> environment_proxies() const { return environment_proxies_; }
    float proxy_transmittance(std::size_t light, const Vec3& point) const {
        return proxy_maps_.empty() ? 1 : map_for(proxy_maps_[light], point).at(point);
    }
    /// By the sky lamp that lies nearest to a direction.
    float environment_transmittance(const Vec3& direction, const Vec3& point) const;

private:
    /// One map; or six, if the lamp is among what casts the shadows.
    using Maps = std::vector<DeepShadowMap>;

    static const DeepShadowMap& map_for(const Maps& maps, const Vec3& point) {
        if (maps.size() == 1) return maps[0];
        const Vec3 offset = point - maps[0].view().pose.position;
        const int axis = largest_axis(abs(offset));
        return maps[2 * axis + (offset[axis] < 0 ? 1 : 0)];
    }

    std::vector<PunctualLight> environment_proxies_;
    std::vector<Maps> light_maps_, proxy_maps_;  // Empty if nothing casts.
};

}  // namespace mote
