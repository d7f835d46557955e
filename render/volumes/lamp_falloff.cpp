#include "render/volumes/lamp_falloff.hpp"

namespace mote {
namespace {

double unit_clamp(double value) { return lesser(greater(value, 0.0), 1.0); }

double sine_of(double cosine) { return std::sqrt(greater(1 - square(cosine), 0.0)); }

bool has_cone(double dark_cosine) { return dark_cosine >= -1; }

}  // namespace

// Linear interpolation errs by about 1% for a feature that is 8 voxels wide. The share falls to 0 gradually there,
// so that no seam shows.
double unresolved_share(const Lamp& lamp, const Vec3& point, double voxel_size, double margin) {
    if (lamp.is_distant) return 0;
    const Vec3 offset = (point - lamp.position) / voxel_size;
    const double slack = margin / voxel_size;
    const double distance = greater(length(offset) - slack, 0.0);
    const auto share_for = [](double voxels) { return unit_clamp(2 - voxels / 4); };
    const double near_lamp = share_for(greater(distance, 2 * lamp.radius / voxel_size));
    if (!has_cone(lamp.dark_cosine)) return near_lamp;

    const double height = dot(offset, lamp.direction);
    const double radius = length(offset - lamp.direction * height);
    const double full_cosine = lesser(lamp.full_cosine, 1.0);
    const auto outside = [&](double cosine) { return radius * cosine - height * sine_of(cosine); };
    // A voxel's value reaches less than two voxels.
    if (outside(lamp.dark_cosine) - slack > 2) return 0;
    const double edge_angle =
        length(Vec3{full_cosine - lamp.dark_cosine, sine_of(full_cosine) - sine_of(lamp.dark_cosine), 0});
    return greater(near_lamp, share_for(distance * edge_angle) * unit_clamp(2 + (outside(full_cosine) + slack) / 2));
}

LampFalloff::LampFalloff(const Lamp& lamp, double anisotropy, const Vec3& origin, const Vec3& step, double spread)
    : anisotropy_(anisotropy), step_(length(step)), full_cosine_(lamp.full_cosine), dark_cosine_(lamp.dark_cosine) {
    const Vec3 direction = step / step_;
    origin_ = dot(origin - lamp.position, direction);
    const Vec3 nearest = origin - lamp.position - direction * origin_;
    miss_squared_ = length_squared(nearest);
    radius_squared_ = square(std::max({lamp.radius, 1e-4, spread * std::abs(origin_) / 2}));
    scale_ = std::sqrt(greater(miss_squared_, radius_squared_));
    height_ = dot(nearest, lamp.direction);
    climb_ = dot(direction, lamp.direction);
    last_ = 1e12 * scale_;
    first_ = -last_;
    longest_sample_ = 0.05;
    if (!has_cone(dark_cosine_)) return;
    blur_cone(lamp, spread);
    clip_to_cone();
    longest_sample_ = lesser(longest_sample_, (warped(last_) - warped(first_)) / 24);
}

/// Widens the edge to a pixel and a half where the ray passes the axis. The lamp keeps its power.
void LampFalloff::blur_cone(const Lamp& lamp, double spread) {
    const double at_axis = greater(height_ * climb_ / greater(1 - square(climb_), 1e-6), origin_);
    const double from_lamp = std::sqrt(miss_squared_ + square(at_axis));
    const double angle = lesser(1.5 * spread * (at_axis - origin_) / greater(from_lamp, scale_), 1.0);
    const double middle = (lamp.full_cosine + lamp.dark_cosine) / 2;
    const double half_edge = angle * sine_of(middle) / 2 + square(angle) / 4;
    if (half_edge <= middle - lamp.dark_cosine || middle - half_edge < -1) return;
    const double blurred_middle = lesser(middle, 1 - half_edge);
    gain_ = (1 - middle) / (1 - blurred_middle);
    full_cosine_ = blurred_middle + half_edge;
    dark_cosine_ = blurred_middle - half_edge;
}

/// Solves (height + climb · s)² = cosine² · (miss² + s²). A cone wider than a half space is left unclipped.
void LampFalloff::clip_to_cone() {
    const double a = square(climb_) - square(dark_cosine_);
    if (dark_cosine_ <= 0 || a == 0) return;
    const double b = height_ * climb_;
    const double discriminant = square(b) - a * (square(height_) - square(dark_cosine_) * miss_squared_);
    const double middle = -b / a;
    const double half = std::sqrt(greater(discriminant, 0.0)) / std::abs(a);
    if (a > 0) {
        // The ray is steeper than the cone, so one of its ends lies inside.
        (climb_ > 0 ? first_ : last_) = middle + (climb_ > 0 ? half : -half);
    } else {
        first_ = middle - half;
        last_ = height_ + climb_ * middle > 0 ? middle + half : first_;
    }
}

double LampFalloff::value_at(double distance) const {
    const double squared = miss_squared_ + square(distance);
    const double inverse = 1 / std::sqrt(squared + 1e-30);
    const double lit =
        unit_clamp(((height_ + climb_ * distance) * inverse - dark_cosine_) / (full_cosine_ - dark_cosine_));
    return lit * lit * (3 - 2 * lit) * phase_function(-distance * inverse, anisotropy_) /
           greater(squared, radius_squared_);
}

float LampFalloff::mean_over_step(int k) const {
    const double begin = warped(greater(origin_ + (k - 0.5) * step_, first_));
    const double end = warped(lesser(origin_ + (k + 0.5) * step_, last_));
    if (!(end > begin)) return 0;
    const int samples = 1 + static_cast<int>(lesser((end - begin) / longest_sample_, 63.0));
    const double width = (end - begin) / samples;
    double sum = 0;
    for (int i = 0; i < samples; ++i) {
        const double place = begin + (i + 0.5) * width;
        const double stretch = 1 / (1 - std::abs(place));
        sum += value_at(scale_ * place * stretch) * square(stretch);
    }
    return static_cast<float>(sum * scale_ * width * gain_ / step_);
}

}  // namespace mote
