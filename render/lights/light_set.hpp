#pragma once

#include <optional>
#include <vector>

#include "core/geometry/ray.hpp"
#include "render/lights/environment_map.hpp"

namespace mote {

/// The light that arrives at a point from one source, spread evenly over a cone of directions.
struct IncidentLight {
    Vec3 axis;      ///< The cone's axis, pointing toward the source.
    double cosine;  ///< The cosine of the cone's half angle.
    double distance;
    Vec3 irradiance;  ///< The irradiance on a surface that faces the source.
};

/// A direction toward a light, sampled from a point.
struct LightSample {
    Vec3 direction{};
    double distance = 0;
    Vec3 weight{};          ///< The radiance over the pdf.
    double pdf = infinity;  ///< Per steradian; infinite if no scattered ray can find the light.
};

/// A sun, point, spot or area light at one instant.
struct AnalyticLight {
    Vec3 irradiance;   ///< The irradiance at 1 m, or everywhere if the light is distant.
    Vec3 direction{};  ///< The direction in which the light travels.
    bool is_distant = true;
    double cosine = 1;  ///< The cosine of a distant light's angular radius.
    Vec3 position{};
    double radius = 0;
    /// A spot light fades out between these cosines of the angle from its direction.
    double cos_inner = -1;
    double cos_outer = -2;
    /// From an area light's centre to the middles of two sides. Its `radius` is that of its corners.
    Vec3 half_width{}, half_height{};
    std::uint32_t group = 0;  ///< The index of the scene's light that it belongs to.
    bool is_visible = false;  ///< True for the sun of a sky that shows behind everything.

    bool is_area() const { return half_width != Vec3{}; }
    double area() const { return 4 * length(cross(half_width, half_height)); }

    bool is_off() const { return irradiance == Vec3{}; }
    bool is_shining_lamp() const { return !is_distant && !is_off(); }

    /// The irradiance stops rising within the light's radius or `min_distance`, whichever is larger.
    IncidentLight incident_at(const Vec3& point, double min_distance = 0) const {
        if (is_distant) return {-direction, cosine, infinity, irradiance};
        if (is_area()) return incident_from_rectangle(point);
        const Vec3 offset = position - point;
        const double nearest = max(radius, max(min_distance, 1e-4));
        const double distance_squared = max(length_squared(offset), square(nearest));
        const Vec3 axis = offset == Vec3{} ? Vec3{0, 1, 0} : normalized(offset);
        const double lit = min(max((-dot(axis, direction) - cos_outer) / (cos_inner - cos_outer), 0.0), 1.0);
        return {axis, std::sqrt(1 - square(radius) / distance_squared), std::sqrt(distance_squared) - radius,
                irradiance * (smoothstep(lit) / distance_squared)};
    }

    /// Samples the cone that `incident_at` gives, or a point of an area light.
    LightSample sample(const Vec3& point, const IncidentLight& incident, double u, double v) const;
    /// Returns what a ray finds of an area light: its radiance as the weight, and the pdf of sampling that point.
    std::optional<LightSample> intersect(const Ray& ray, double limit) const;

private:
    IncidentLight incident_from_rectangle(const Vec3& point) const;
};

/// All of a frame's lights.
struct LightSet {
    std::vector<AnalyticLight> analytic;
    std::vector<InfiniteLight> environments;

    /// A distant light that stands for part of an environment.
    struct EnvironmentProxy : AnalyticLight {
        double concentration = 0;  ///< Near 1 if its light comes from one direction, and 0 if it is spread evenly.
    };
    /// Approximates each environment light by up to 16 distant lights, for particles and volumes without bounces.
    std::vector<EnvironmentProxy> environment_proxies() const;
};

}  // namespace mote
