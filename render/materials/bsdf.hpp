#pragma once

#include "render/lights/light_set.hpp"
#include "render/materials/material.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// Returns the share of unpolarised light that a smooth interface reflects. `eta` is the near side's index over the far
/// side's.
double fresnel_dielectric(double cosine, double eta);

/// A material's BSDF at one surface point, for one outgoing direction `wo`.
///
/// The specular lobe is GGX (Walter et al. 2007), sampled by its visible normals. Light that the model would mask is
/// kept, in place of multiple scattering, so that a rough white metal stays white.
class Bsdf {
public:
    /// `eta` is the index of refraction on the viewer's side over that on the other.
    Bsdf(const Material& material, const SurfacePoint& point, const Vec3& wo, double eta);

    /// Returns this BSDF with at least that roughness. A sharp highlight seen in a rough surface would cause fireflies.
    Bsdf roughened(double min_roughness) const {
        Bsdf rougher = *this;
        rougher.alpha_ = max(alpha_, square(min_roughness));
        return rougher;
    }

    /// Keeps the surface from scattering more light than it gets, which would grow without bound from bounce to bounce.
    void limit_albedo() { albedo_ = albedo_ / max(base_color_, Vec3::all(1)); }

    const Vec3& normal() const { return normal_; }
    /// The fraction of light that is scattered diffusely.
    const Vec3& albedo() const { return albedo_; }
    double roughness() const { return std::sqrt(alpha_); }
    bool is_glossy() const { return material_.is_glossy(); }
    /// True if the specular lobes are so sharp that sampling a light would contribute nothing to them.
    bool is_smooth() const { return alpha_ <= min_alpha; }
    /// True if light bends as it passes through.
    bool refracts() const { return material_.glass_weight() > 0 && eta_ != 1; }
    double eta() const { return eta_; }
    const Vec3& base_color() const { return base_color_; }

    /// One specular lobe's value for a direction: the BSDF times the cosine, and the pdf of sampling that lobe.
    struct LobeValue {
        Vec3 value{};
        double pdf = 0;
    };
    LobeValue evaluate_reflection(const Vec3& wi) const;
    LobeValue evaluate_transmission(const Vec3& wi) const;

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
    double fresnel_dielectric(double cosine) const { return mote::fresnel_dielectric(cosine, eta_); }
    /// Returns the pdf of a visible normal, over four times its cosine to `wo`.
    double normal_pdf(const Vec3& microfacet_normal) const;
    double fresnel_coat(double cosine) const;

    const Material& material_;
    Vec3 normal_, wo_;
    Vec3 base_color_;
    double alpha_;
    double eta_;
    Vec3 albedo_{};
};

}  // namespace mote
