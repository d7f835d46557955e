#include "render/material.hpp"

namespace mote {
namespace {

/// Schlick 1994, for an index of refraction of 1.5.
double fresnel(double cosine) { return mix(0.04, 1.0, square(square(1 - cosine)) * (1 - cosine)); }

/// The direction within a light's cone that is nearest to `wanted`.
Vec3 nearest_in_cone(const Incidence& light, double sine, const Vec3& wanted) {
    const double along = dot(wanted, light.axis);
    return along >= light.cosine ? wanted : light.axis * light.cosine + normalized(wanted - along * light.axis) * sine;
}

}  // namespace

void Material::declare(Fields& fields) {
    fields.add("color", color, "", non_negative, "The share of light that it scatters.");
    fields.add("specular", specular, "", zero_to_one, "The strength of a glossy coat; 1 is varnish.");
    fields.add("roughness", roughness, "", zero_to_one, "Blurs the coat's highlights.");
}

Vec3 Material::diffuse(const Vec3& normal, const Vec3& to_viewer) const {
    return color.rgb * ((1 - specular * fresnel(greater(dot(normal, to_viewer), 0.0))) / pi);
}

// GGX (Walter et al. 2007) at the one direction of the cone that shines most, scaled for the
// cone's width (Karis 2013, "Real shading in Unreal Engine 4"). Sampling the cone would be noisy.
double Material::highlight(const Vec3& normal, const Vec3& to_viewer, const Incidence& light) const {
    if (specular == 0) return 0;
    const double view_cosine = greater(dot(normal, to_viewer), 1e-4);
    const double sine = std::sqrt(1 - square(light.cosine));
    const Vec3 to_light = nearest_in_cone(light, sine, 2 * view_cosine * normal - to_viewer);
    const double light_cosine = dot(normal, to_light);
    if (light_cosine <= 0) return 0;

    const Vec3 halfway = normalized(to_viewer + to_light);
    const double alpha = greater(square(roughness), 2e-3);
    const double distribution = square(alpha / mix(1.0, square(alpha), square(lesser(dot(normal, halfway), 1.0)))) / pi;
    const double masking = 0.5 / mix(2 * light_cosine * view_cosine, light_cosine + view_cosine, alpha);
    const double widening = square(alpha / (alpha + sine / 2));
    return specular * fresnel(dot(halfway, to_viewer)) * distribution * masking * widening * light_cosine;
}

void Appearance::declare(Fields& fields) {
    fields.add("material", material, "Makes it visible in images, where it also casts shadows.");
    fields.add("holdout", holdout, "Hides what is behind it and casts shadows, but leaves no colour and no alpha.");
    fields.rule([this](const Fields::Given& given) {
        if (material && holdout) given.fail("holdout", "cannot be combined with 'material'");
    });
}

}  // namespace mote
