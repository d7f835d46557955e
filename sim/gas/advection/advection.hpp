#pragma once

#include "sim/gas/sources/source_stamps.hpp"
#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// The most voxels that one pass of advection can carry anything. A longer step takes several.
inline constexpr float max_voxels_per_pass = 5.9F;

/// Semi-Lagrangian advection: each value is looked up where its air was before, by tricubic interpolation. That keeps
/// more detail than MacCormack's method, and takes one pass where that takes two.
///
/// The air's paths are given by a `carrier`, which holds for each cell the mean velocity on the way to its centre.
class Advection {
public:
    /// The geometry must outlive this.
    Advection(const GasGeometry& geometry, const Vec3f& wind);

    /// Returns the greatest speed on any cell's faces.
    float top_speed(const VectorTileField& velocity) const;

    /// Averages a staggered velocity onto the cells' centres.
    void find_centre_velocity(const VectorTileField& velocity, std::size_t tile, TileVectors& result) const;

    /// Finds the carrier for a pass of that length, by the midpoint rule.
    void trace(const VectorTileField& velocity, double seconds, VectorTileField& carrier) const;

    /// Turns the carrier for a pass into that for one of half the length.
    void halve(const VectorTileField& velocity, VectorTileField& carrier) const;

    void advect_velocity(const VectorTileField& carrier, double seconds, const VectorTileField& from,
                         VectorTileField& to) const;

    /// Advects the fields that are not empty. Air that passes through a source takes up its levels, and `share` of its
    /// gains, so that a fast flow leaves no gaps. Returns the sum of each field without that.
    std::array<double, carried_fields> advect_carried(const VectorTileField& carrier, double seconds,
                                                      const SourceStamps& stamps, float share,
                                                      const VectorTileField& from, VectorTileField& to) const;

private:
    float voxels_per_speed(double seconds) const {
        return static_cast<float>(seconds / geometry_.lattice().voxel_size());
    }

    const GasGeometry& geometry_;
    const TileGrid& grid_;
    TileVectors wind_;
};

}  // namespace mote
