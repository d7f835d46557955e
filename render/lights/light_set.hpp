#pragma once

#include <vector>

#include "render/lights/environment_map.hpp"

namespace mote {

/// The light that one source sends toward a point: evenly, from within a cone.
struct IncidentLight {
    Vec3 axis;      ///< Toward the source.
    double cosine;  ///< Of the cone's half angle.
    double distance;
    Vec3 irradiance;  ///< On a surface that faces the source.
};

/// A sun, a point or a spot, at one moment.
struct PunctualLight {
    Vec3 irradiance;   ///< At 1 m, unless it is distant.
    Vec3 direction{};  ///< Of travel.
    bool is_distant = true;
    double cosine = 1;  ///< Of half a distant lamp's width.
    Vec3 position{};
    double radius = 0;
    /// A spot fades out between these cosines from its direction.
    double cos_inner = -1;
    double cos_outer = -2;

    /// Nearer than its own radius or than `min_distance`, it gets no brighter.
    IncidentLight incident_at(const Vec3& point, double min_distance = 0) const {
        if (is_distant) return {-direction, cosine, infinity, irradiance};
        const Vec3 offset = position - point;
        const double nearest = max(radius, max(min_distance, 1e-4));
        const double distance_squared = max(length_squared(offset), square(nearest));
        const Vec3 axis = offset == Vec3{} ? Vec3{0, 1, 0} : normalized(offset);
        const double lit = min(max((-dot(axis, direction) - cos_outer) / (cos_inner - cos_outer), 0.0), 1.0);
        return {axis, std::sqrt(1 - square(radius) / distance_squared), std::sqrt(distance_squared) - radius,
                irradiance * (lit * lit * (3 - 2 * lit) / distance_squared)};
    }
};

/// All of a frame's lights.
struct LightSet {
    std::vector<PunctualLight> punctual;
    std::vector<InfiniteLight> environments;

    /// The skies as a few suns, for particles and volumes.
    std::vector<PunctualLight> environment_proxies() const;
};

}  // namespace mote
