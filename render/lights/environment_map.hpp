#pragma once

#include <memory>
#include <vector>

#include "core/geometry/pose.hpp"
#include "core/grids/image.hpp"

namespace mote {

/// A small part of a sky.
struct EnvironmentPatch {
    Vec3 direction, irradiance;
};

/// A lat-long picture of all directions: +Y along the top, −Z in the middle, +X to the right of that.
/// Each pixel is even, and is drawn in exact proportion to its light, so that a small sun gives no noise.
class EnvironmentMap {
public:
    explicit EnvironmentMap(Bitmap bitmap);

    /// `bilinear_filter` interpolates between pixels, for a mirror.
    Vec3 radiance(const Vec3& direction, bool bilinear_filter) const;

    struct Sample {
        Vec3 direction, radiance;
        double pdf;
    };
    Sample sample(double u, double v) const;
    /// Of those draws, per steradian.
    double pdf(const Vec3& direction) const;
    const std::vector<EnvironmentPatch>& patches() const { return patches_; }

private:
    Float4 nearest_texel(const Vec3& direction) const;

    Bitmap bitmap_;                         // Alpha is the weight in the draws.
    std::vector<double> row_tops_;          // Their y, and last that of the bottom.
    std::vector<double> marginal_cdf_;      // Running sums of weight × solid angle: down the rows,
    std::vector<double> conditional_cdfs_;  // and of weight along each.
    std::vector<double> row_weights_;       // The last of those, in each row.
    // For each row, the columns where even shares of its sum fall. A search of the whole row would miss the cache.
    std::vector<std::uint16_t> guide_table_;
    std::vector<EnvironmentPatch> patches_;
};

/// An environment light at one moment.
struct InfiniteLight {
    Vec3 color;
    std::shared_ptr<const EnvironmentMap> map;  ///< Null if it is the same all round.
    Pose turn;

    Vec3 radiance(const Vec3& direction, bool bilinear_filter = false) const {
        return map ? color * map->radiance(turn.inverse_rotate(direction), bilinear_filter) : color;
    }
    double pdf(const Vec3& direction) const { return map ? map->pdf(turn.inverse_rotate(direction)) : 0; }
    /// They add up to it.
    std::vector<EnvironmentPatch> patches() const;
};

}  // namespace mote
