#pragma once

#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// The connected regions of a gas's air that have no outlet. The air in each keeps its volume, so the pressure equation
/// has a solution there only if its right-hand side sums to 0.
class SealedRegions {
public:
    /// The geometry must outlive this, and must not change.
    explicit SealedRegions(const GasGeometry& geometry);

    /// The cell must be air.
    bool contains(const TileGrid::Cell& cell) const;

    /// Returns the sum of a field over all the regions.
    double sum_of(const TileField& field) const;

    /// Subtracts from a field its mean over each region. For a divergence, that is an even rise in the region's
    /// pressure.
    void remove_means(TileField& field) const;

private:
    static constexpr std::int32_t open = -1;

    std::vector<double> sums_by_region(const TileField& field) const;

    const GasGeometry& geometry_;
    std::vector<std::size_t> first_parts_;  // The parts of all tiles' patterns are numbered in order, from these on.
    std::vector<std::int32_t> regions_;     // The region of each part, or `open`.
    std::vector<double> cell_counts_;       // One for each region.
};

}  // namespace mote
