#pragma once

#include <optional>

#include "core/params/spelling.hpp"
#include "render/lights/light.hpp"

namespace mote {

/// A Lambertian base under a clear, glossy coat.
struct Material {
    Color color = Color::grey(0.8);
    double specular = 0;
    double roughness = 0.3;

    void declare(Fields& fields);

    /// The share of irradiance that the base sends to the viewer, as radiance.
    Vec3 diffuse(const Vec3& normal, const Vec3& to_viewer) const;
    /// The same for the coat, of light from a whole cone.
    double highlight(const Vec3& normal, const Vec3& to_viewer, const Incidence& light) const;
};

/// How a plane or a collider shows in images. By default it does not.
struct Appearance {
    std::optional<Material> material;
    bool holdout = false;

    void declare(Fields& fields);
    bool is_seen() const { return material || holdout; }
};

}  // namespace mote
