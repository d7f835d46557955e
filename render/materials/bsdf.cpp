#include "render/materials/bsdf.hpp"

#include "core/geometry/direction_sampling.hpp"

namespace mote {
namespace {

/// Returns (1 − cos θ)⁵, the weight in the Fresnel approximation of Schlick 1994.
double schlick_weight(double cosine) { return square(square(1 - cosine)) * (1 - cosine); }

/// The direction within a light's cone that is nearest to `wanted`.
Vec3 nearest_in_cone(const IncidentLight& light, double sine, const Vec3& wanted) {
    const double along = dot(wanted, light.axis);
    return along >= light.cosine ? wanted : light.axis * light.cosine + normalized(wanted - along * light.axis) * sine;
}

/// A smooth normal can face away from the viewer near a silhouette; this tips it back.
Vec3 clamp_shading_normal(const Vec3& normal, const Vec3& wo) {
    const double shortfall = 0.01 - dot(normal, wo);
    return shortfall > 0 ? normalized(normal + wo * shortfall) : normal;
}

}  // namespace

Bsdf::Bsdf(const Material& material, const SurfacePoint& point, const Vec3& wo, double eta)
    : material_(material),
      normal_(clamp_shading_normal(point.normal, wo)),
      wo_(wo),
      base_color_(material.color.rgb * point.tint * (1 - point.paint[3]) + rgb_of(point.paint).as<double>()),
      alpha_(max(square(material.roughness), min_alpha)),
      eta_(eta) {
    albedo_ = base_color_ * ((1 - material.metallic - material.glass_weight()) * (1 - fresnel_coat(dot(normal_, wo))));
}

double Bsdf::fresnel_coat(double cosine) const {
    if (material_.specular == 0) return 0;
    return material_.specular * lerp(square((material_.ior - 1) / (material_.ior + 1)), 1.0, schlick_weight(cosine));
}

double fresnel_dielectric(double cosine, double eta) {
    if (eta == 1) return 0;
    const double cos_transmitted_squared = 1 - square(eta) * (1 - square(cosine));
    if (cos_transmitted_squared <= 0) return 1;
    const double cos_transmitted = std::sqrt(cos_transmitted_squared);
    return (square((eta * cosine - cos_transmitted) / (eta * cosine + cos_transmitted)) +
            square((cosine - eta * cos_transmitted) / (cosine + eta * cos_transmitted))) /
           2;
}

Vec3 Bsdf::reflectance(const Vec3& microfacet_normal) const {
    const double cosine = min(max(dot(microfacet_normal, wo_), 0.0), 1.0);
    const double glass_weight = material_.glass_weight();
    const double clear = (glass_weight > 0 ? glass_weight * fresnel_dielectric(cosine) : 0) +
                         (1 - material_.metallic - glass_weight) * fresnel_coat(cosine);
    return lerp(min(base_color_, Vec3::all(1)), Vec3::all(1), schlick_weight(cosine)) * material_.metallic +
           Vec3::all(clear);
}

Vec3 Bsdf::transmittance(const Vec3& microfacet_normal) const {
    if (material_.glass_weight() == 0) return {};
    // Light crosses the surface twice, so each crossing takes the square root of the colour.
    const Vec3 once = min({std::sqrt(base_color_.x), std::sqrt(base_color_.y), std::sqrt(base_color_.z)}, Vec3::all(1));
    return once * (material_.glass_weight() * (1 - fresnel_dielectric(max(dot(microfacet_normal, wo_), 0.0))));
}

double Bsdf::ggx_distribution(const Vec3& microfacet_normal) const {
    return square(alpha_ / lerp(1.0, square(alpha_), square(min(dot(normal_, microfacet_normal), 1.0)))) / pi;
}

// The lobe is evaluated at the direction in the light's cone that contributes most, and scaled for the cone's width
// (Karis 2013, "Real shading in Unreal Engine 4"). Sampling the cone would be noisy.
Vec3 Bsdf::evaluate_specular(const IncidentLight& light) const {
    if (!is_glossy()) return {};
    const double sine = std::sqrt(1 - square(light.cosine));
    const Vec3 wi = nearest_in_cone(light, sine, reflected(normal_));
    const double light_cosine = dot(normal_, wi);
    if (light_cosine <= 0) return {};

    Bsdf blurred = *this;
    blurred.alpha_ = max(alpha_, 2e-3);
    const double alpha = blurred.alpha_;
    const double view_cosine = dot(normal_, wo_);
    const Vec3 half_vector = normalized(wo_ + wi);
    const double masking = 0.5 / lerp(2 * light_cosine * view_cosine, light_cosine + view_cosine, alpha);
    return reflectance(half_vector) *
           (blurred.ggx_distribution(half_vector) * masking * square(alpha / (alpha + sine / 2)) * light_cosine);
}

// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
Vec3 Bsdf::sample_visible_normal(double u, double v) const {
    if (is_smooth()) return normal_;
    const auto squeezed = [&](const Vec3& vector) {
        return normalized(lerp(normal_ * dot(vector, normal_), vector, alpha_));
    };
    const Vec3 viewer = squeezed(wo_);
    return squeezed(sample_uniform_cone(normal_, -dot(viewer, normal_), u, v) + viewer);
}

double Bsdf::normal_pdf(const Vec3& microfacet_normal) const {
    const double cosine = dot(normal_, wo_);
    return ggx_distribution(microfacet_normal) / (2 * (cosine + std::sqrt(lerp(square(alpha_), 1.0, square(cosine)))));
}

double Bsdf::reflection_pdf(const Vec3& direction) const { return normal_pdf(normalized(direction + wo_)); }

Bsdf::LobeValue Bsdf::evaluate_reflection(const Vec3& wi) const {
    const Vec3 half_vector = normalized(wi + wo_);
    const double pdf = normal_pdf(half_vector);
    LobeValue lobe{reflectance(half_vector) * pdf, pdf};
    // A reflection that would go below the surface is folded back up, and so arrives here too.
    const Vec3 folded = normalized(wi - 2 * dot(wi, normal_) * normal_ + wo_);
    if (alpha_ > 0.02 && dot(folded, normal_) > 0) lobe.value += reflectance(folded) * normal_pdf(folded);
    return lobe;
}

// The Jacobian is that of Walter et al. 2007, equation 17.
Bsdf::LobeValue Bsdf::evaluate_transmission(const Vec3& wi) const {
    Vec3 half_vector = normalized(wo_ * eta_ + wi);
    if (dot(half_vector, normal_) < 0) half_vector = -half_vector;
    const double near = dot(wo_, half_vector);
    const double far = dot(wi, half_vector);
    if (!refracts() || near <= 0 || far >= 0) return {};
    const double pdf = 4 * normal_pdf(half_vector) * near * -far / square(eta_ * near + far);
    return {transmittance(half_vector) * pdf, pdf};
}

Vec3 Bsdf::reflected(const Vec3& microfacet_normal) const {
    const Vec3 direction = 2 * dot(microfacet_normal, wo_) * microfacet_normal - wo_;
    return direction - 2 * min(dot(direction, normal_), 0.0) * normal_;
}

Vec3 Bsdf::refracted(const Vec3& microfacet_normal) const {
    const double cosine = dot(microfacet_normal, wo_);
    return normalized(microfacet_normal *
                          (eta_ * cosine - std::sqrt(max(0.0, 1 - square(eta_) * (1 - square(cosine))))) -
                      wo_ * eta_);
}

}  // namespace mote
