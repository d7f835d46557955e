#include "render/media/light_falloff.hpp"

namespace mote {
namespace {

double saturate_unit(double value) { return min(max(value, 0.0), 1.0); }

double sine_of(double cosine) { return std::sqrt(max(1 - square(cosine), 0.0)); }

bool has_cone(double cos_outer) { return cos_outer >= -1; }

}  // namespace

// Linear interpolation errs by about 1% for a feature that is 8 voxels wide. The fraction falls to 0 gradually there,
// so that no seam shows.
double unresolved_fraction(const AnalyticLight& light, const Vec3& point, double voxel_size, double margin) {
    if (light.is_distant || light.is_area()) return 0;
    const Vec3 offset = (point - light.position) / voxel_size;
    const double slack = margin / voxel_size;
    const double distance = max(length(offset) - slack, 0.0);
    const auto fraction_for = [](double voxels) { return saturate_unit(2 - voxels / 4); };
    const double near_light = fraction_for(max(distance, 2 * light.radius / voxel_size));
    if (!has_cone(light.cos_outer)) return near_light;

    const double height = dot(offset, light.direction);
    const double radius = length(offset - light.direction * height);
    const double cos_inner = min(light.cos_inner, 1.0);
    const auto outside = [&](double cosine) { return radius * cosine - height * sine_of(cosine); };
    // A voxel's value reaches less than two voxels.
    if (outside(light.cos_outer) - slack > 2) return 0;
    const double edge_angle =
        length(Vec3{cos_inner - light.cos_outer, sine_of(cos_inner) - sine_of(light.cos_outer), 0});
    return max(near_light, fraction_for(distance * edge_angle) * saturate_unit(2 + (outside(cos_inner) + slack) / 2));
}

LightFalloff::LightFalloff(const AnalyticLight& light, double anisotropy, const Vec3& origin, const Vec3& step,
                           double spread)
    : anisotropy_(anisotropy), step_(length(step)), cos_inner_(light.cos_inner), cos_outer_(light.cos_outer) {
    const Vec3 direction = step / step_;
    origin_ = dot(origin - light.position, direction);
    const Vec3 nearest = origin - light.position - direction * origin_;
    closest_approach_squared_ = length_squared(nearest);
    radius_squared_ = square(std::max({light.radius, 1e-4, spread * std::abs(origin_) / 2}));
    scale_ = std::sqrt(max(closest_approach_squared_, radius_squared_));
    height_ = dot(nearest, light.direction);
    axial_slope_ = dot(direction, light.direction);
    last_ = 1e12 * scale_;
    first_ = -last_;
    longest_sample_ = 0.05;
    if (!has_cone(cos_outer_)) return;
    blur_cone(light, spread);
    clip_to_cone();
    longest_sample_ = min(longest_sample_, (warped(last_) - warped(first_)) / 24);
}

/// Widens the cone's edge to a pixel and a half where the ray passes its axis. The light keeps its power.
void LightFalloff::blur_cone(const AnalyticLight& light, double spread) {
    const double at_axis = max(height_ * axial_slope_ / max(1 - square(axial_slope_), 1e-6), origin_);
    const double light_distance = std::sqrt(closest_approach_squared_ + square(at_axis));
    const double angle = min(1.5 * spread * (at_axis - origin_) / max(light_distance, scale_), 1.0);
    const double middle = (light.cos_inner + light.cos_outer) / 2;
    const double half_edge = angle * sine_of(middle) / 2 + square(angle) / 4;
    if (half_edge <= middle - light.cos_outer || middle - half_edge < -1) return;
    const double blurred_middle = min(middle, 1 - half_edge);
    gain_ = (1 - middle) / (1 - blurred_middle);
    cos_inner_ = blurred_middle + half_edge;
    cos_outer_ = blurred_middle - half_edge;
}

/// Clips the ray to the cone by solving (height + axial_slope · s)² = cos_outer² · (closest_approach² + s²). A cone
/// wider than a half space is left unclipped.
void LightFalloff::clip_to_cone() {
    const double a = square(axial_slope_) - square(cos_outer_);
    if (cos_outer_ <= 0 || a == 0) return;
    const double b = height_ * axial_slope_;
    const double discriminant = square(b) - a * (square(height_) - square(cos_outer_) * closest_approach_squared_);
    const double middle = -b / a;
    const double half = std::sqrt(max(discriminant, 0.0)) / std::abs(a);
    if (a > 0) {
        // The ray is steeper than the cone, so one of its ends lies inside.
        (axial_slope_ > 0 ? first_ : last_) = middle + (axial_slope_ > 0 ? half : -half);
    } else {
        first_ = middle - half;
        last_ = height_ + axial_slope_ * middle > 0 ? middle + half : first_;
    }
}

double LightFalloff::value_at(double distance) const {
    const double squared = closest_approach_squared_ + square(distance);
    const double inverse = 1 / std::sqrt(squared + 1e-30);
    const double lit =
        saturate_unit(((height_ + axial_slope_ * distance) * inverse - cos_outer_) / (cos_inner_ - cos_outer_));
    return smoothstep(lit) * henyey_greenstein(-distance * inverse, anisotropy_) / max(squared, radius_squared_);
}

float LightFalloff::mean_over_step(int k, double extinction, double step_depth) const {
    const double step_begin = origin_ + (k - 0.5) * step_;
    const double begin = warped(max(step_begin, first_));
    const double end = warped(min(step_begin + step_, last_));
    if (!(end > begin)) return 0;
    const double for_attenuation = 2 * (step_depth + extinction * step_);
    const int samples = 1 + static_cast<int>(min(max((end - begin) / longest_sample_, for_attenuation), 63.0));
    const double width = (end - begin) / samples;
    double sum = 0;
    for (int i = 0; i < samples; ++i) {
        const double place = begin + (i + 0.5) * width;
        const double stretch = 1 / (1 - std::abs(place));
        const double distance = scale_ * place * stretch;
        const double depth = extinction * std::sqrt(closest_approach_squared_ + square(distance)) +
                             step_depth * (distance - step_begin) / step_;
        sum += value_at(distance) * square(stretch) * portable::exp(-depth);
    }
    const double mean_transmittance =
        step_depth < 1e-4 ? 1 - step_depth / 2 : (1 - portable::exp(-step_depth)) / step_depth;
    return static_cast<float>(sum * scale_ * width * gain_ / (step_ * mean_transmittance));
}

}  // namespace mote
