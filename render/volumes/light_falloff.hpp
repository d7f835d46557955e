#pragma once

// A lamp's light may change far more quickly than a volume's voxels do: next to it, and at the edge of a spot's beam.
// There the voxels hold only the smooth factors of the scattered light, and each ray integrates the lamp's own falloff.

#include "core/math/portable_math.hpp"
#include "render/lights/light_set.hpp"

namespace mote {

/// Henyey and Greenstein 1941. `cosine` is between the view's direction and that toward the light.
inline double henyey_greenstein(double cosine, double anisotropy) {
    if (anisotropy == 0) return 1 / (4 * pi);
    const double spread = 1 + square(anisotropy) - 2 * anisotropy * cosine;
    return (1 - square(anisotropy)) / (4 * pi * spread * std::sqrt(spread));
}

/// From 0 to 1: the share of a lamp's light at a voxel that rays must integrate, since voxels of that size cannot
/// hold it. With a `margin`, at least the most for any point within that distance.
double unresolved_fraction(const PunctualLight& light, const Vec3& point, double voxel_size, double margin = 0);

/// A lamp's cone, inverse square and phase function along the points origin + k × step.
class LightFalloff {
public:
    LightFalloff() = default;
    /// `spread` is the angle that the ray stands for. The lamp and the edge of its beam are blurred by that much.
    LightFalloff(const PunctualLight& light, double anisotropy, const Vec3& origin, const Vec3& step, double spread);

    /// The mean from k − ½ to k + ½.
    float mean_over_step(int k) const;

private:
    void blur_cone(const PunctualLight& light, double spread);
    void clip_to_cone();
    /// Distances along the ray count from its point that is nearest to the lamp.
    double value_at(double distance) const;
    /// Maps those onto −1 to 1, so that even samples there crowd where the light is strongest.
    double warped(double distance) const { return distance / (std::abs(distance) + scale_); }

    double anisotropy_ = 0;
    double step_ = 0, origin_ = 0;         // The length of a step, and the distance of the ray's origin.
    double closest_approach_squared_ = 0;  // How far the ray passes from the lamp.
    double radius_squared_ = 0;            // Within this the lamp gets no brighter.
    double scale_ = 0;
    // The height along the spot's axis is height_ + distance × climb_.
    double height_ = 0, axial_slope_ = 0;
    double cos_inner_ = 0, cos_outer_ = 0, gain_ = 1;
    double first_ = 0, last_ = 0;  // The lit part of the ray lies between these distances.
    double longest_sample_ = 0;    // In warped distance.
};

}  // namespace mote
