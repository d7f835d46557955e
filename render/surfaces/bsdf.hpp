#pragma once

#include "render/lights/light_set.hpp"
#include "render/surfaces/material.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// A material's BSDF at one surface point, for one outgoing direction `wo`.
///
/// The specular lobe is GGX (Walter et al. 2007), sampled by its visible normals. Light that the model would mask is
/// kept, in place of multiple scattering, so that a rough white metal stays white.
class Bsdf {
public:
    /// `min_roughness` regularises the path: a sharp highlight seen in a rough surface would cause fireflies.
    Bsdf(const Material& material, const SurfacePoint& point, const Vec3& wo, double min_roughness);

    const Vec3& normal() const { return normal_; }
    /// The fraction of light that is scattered diffusely.
    const Vec3& albedo() const { return albedo_; }
    double roughness() const { return std::sqrt(alpha_); }
    bool is_glossy() const { return material_.is_glossy(); }
    /// Returns true for smooth glass or metal, to which sampling an environment map would contribute nothing.
    bool is_delta() const { return alpha_ <= min_alpha && albedo_ == Vec3{}; }

    /// Returns the specular radiance toward `wo` per unit of a light's irradiance.
    Vec3 evaluate_specular(const IncidentLight& light) const;

    Vec3 sample_visible_normal(double u, double v) const;
    /// Returns the pdf, per steradian, of a direction reflected about a sampled visible normal.
    double reflection_pdf(const Vec3& direction) const;
    Vec3 reflected(const Vec3& microfacet_normal) const;
    /// The result is meaningful only where `transmittance` is not zero.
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
    double eta_;  // The index of refraction on the viewer's side over that on the other.
    Vec3 albedo_{};
};

}  // namespace mote
