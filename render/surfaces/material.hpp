#pragma once

#include <optional>

#include "core/params/codec.hpp"

namespace mote {

/// A surface material that mixes three lobes: a Lambertian base under a clear coat, metal, and glass.
struct Material {
    Color color = Color::grey(0.8);
    double specular = 0;
    double roughness = 0.3;
    double metallic = 0;
    double transmission = 0;
    double ior = 1.5;
    Color emission = Color::grey(0);

    void declare(Fields& fields);

    double glass_weight() const { return (1 - metallic) * transmission; }
    bool is_glossy() const { return specular > 0 || metallic > 0 || transmission > 0; }
    /// Returns the fraction of light that a shadow ray keeps through the material. Glass casts no caustics.
    Vec3 shadow_transmittance() const { return min(color.rgb, Vec3::all(1)) * (0.8 * glass_weight()); }
};

/// How a plane or a collider shows in images. By default it does not.
struct Appearance {
    std::optional<Material> material;
    bool holdout = false;

    void declare(Fields& fields);
    bool is_visible() const { return material || holdout; }
};

}  // namespace mote
