#pragma once

#include <memory>
#include <vector>

#include "core/geometry/pose.hpp"
#include "core/image.hpp"

namespace mote {

/// A lat-long picture of all directions: +Y along the top, −Z in the middle, +X to the right of that.
/// Directions are drawn in proportion to its light.
class SkyMap {
public:
    explicit SkyMap(Bitmap bitmap);

    Vec3 radiance(const Vec3& direction) const;
    Vec3 draw(double u, double v) const;
    /// Of those draws, per steradian.
    double density(const Vec3& direction) const;

    /// A coarse copy, whose rows are all equal in solid angle.
    const Bitmap& cells() const { return cells_; }
    static Vec3 direction_at(double across, double down_in_area);

private:
    Bitmap bitmap_;
    Bitmap cells_;                     // Alpha is the weight in the draws.
    std::vector<double> row_sums_;     // Running sums of the weights: down the rows,
    std::vector<double> column_sums_;  // and along each.
};

/// An environment light at one moment.
struct Sky {
    struct Patch {
        Vec3 direction, irradiance;
    };

    Vec3 color;
    std::shared_ptr<const SkyMap> map;  ///< Null if it is the same all round.
    Pose turn;

    Vec3 radiance(const Vec3& direction) const {
        return map ? color * map->radiance(turn.turn_back(direction)) : color;
    }
    double density(const Vec3& direction) const { return map ? map->density(turn.turn_back(direction)) : 0; }
    /// Small parts that add up to it.
    std::vector<Patch> patches() const;
};

}  // namespace mote
