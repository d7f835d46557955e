#pragma once

#include "render/lights/light_set.hpp"
#include "render/surfaces/material.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// How a material at one point sends light toward one viewer.
///
/// Gloss is GGX (Walter et al. 2007), by its visible normals. Light that the model would mask is
/// kept, in place of its further bounces, so that a rough white metal stays white.
class Bsdf {
public:
    /// Seen in a rough surface it is at least as rough, or its highlights would be speckles there.
    Bsdf(const Material& material, const SurfacePoint& point, const Vec3& wo, double min_roughness);

    const Vec3& normal() const { return normal_; }
    /// The share of light that it scatters diffusely.
    const Vec3& albedo() const { return albedo_; }
    double roughness() const { return std::sqrt(alpha_); }
    bool is_glossy() const { return material_.is_glossy(); }
    /// Smooth glass or metal, which no direction drawn from a sky would light.
    bool is_delta() const { return alpha_ <= min_alpha && albedo_ == Vec3{}; }

    /// Radiance per irradiance of a lamp, from its gloss.
    Vec3 evaluate_specular(const IncidentLight& light) const;

    Vec3 sample_visible_normal(double u, double v) const;
    /// Per steradian, of the mirror directions of those facets.
    double reflection_pdf(const Vec3& direction) const;
    Vec3 reflected(const Vec3& microfacet_normal) const;
    /// Only where some light is let through.
    Vec3 refracted(const Vec3& microfacet_normal) const;
    Vec3 reflectance(const Vec3& microfacet_normal) const;
    Vec3 transmittance(const Vec3& microfacet_normal) const;

private:
    static constexpr double min_alpha = 1e-4;

    double ggx_distribution(const Vec3& microfacet_normal) const;
    double fresnel_dielectric(double cosine) const;
    double fresnel_coat(double cosine) const;

    const Material& material_;
    Vec3 normal_, wo_;
    Vec3 base_color_;
    double alpha_;
    double eta_;  // The index on the viewer's side over that on the other.
    Vec3 albedo_{};
};

}  // namespace mote
