#pragma once

#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// Gives back what one pass of semi-Lagrangian advection has lost of a field, or takes what it has gained (Bermejo and
/// Conde 2002, "A conservative quasi-monotone semi-Lagrangian scheme"). The correction goes where the air moves and the
/// field is least smooth, since the error arose there. It keeps the field between 0 and its peak, and leaves clear air
/// clear.
struct MassFixer {
    const GasGeometry& geometry;
    const VectorTileField &velocity, &carrier;
    float voxels_per_speed;  ///< The length of the pass, over the voxel size.

    /// What a field should sum to after the pass.
    struct Budget {
        double total = 0;
        /// The part of that which has come in through moving walls. They stand still during advection, so it must go
        /// again once they have moved.
        double through_walls = 0;
        float peak = 0;
    };

    Budget find_budget(const TileField& before) const;

    /// Adds `amount` to the sum of a field, as far as it can. `scratch` is overwritten.
    void correct(double amount, const Budget& budget, TileField& field, TileField& scratch) const;
};

}  // namespace mote
