#pragma once

#include "sim/gas/tiles/gas_lattice.hpp"

namespace mote {

/// Interpolates a gas's staggered velocity anywhere. Outside its tiles, the air moves with the wind.
class AirSampler {
public:
    /// `wind` is along the lattice's axes. The other arguments must outlive this, which serves one thread.
    AirSampler(const GasLattice& lattice, const TileGrid& grid, const VectorTileField& velocity, const Vec3f& wind)
        : lattice_(lattice), grid_(grid), velocity_(velocity), wind_(wind) {}

    /// The point and the result are in the lattice's coordinates and along its axes.
    Vec3f at(const Vec3& point);

private:
    float component(int axis, const Vec3i& cell, Vec3f within) const;

    const GasLattice& lattice_;
    const TileGrid& grid_;
    const VectorTileField& velocity_;
    Vec3f wind_;
    TileKey key_ = 0;  // The tile of the last point, and its index.
    std::int32_t tile_ = TileGrid::absent;
};

}  // namespace mote
