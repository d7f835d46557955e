#pragma once

#include "sim/gas/pressure/multigrid.hpp"
#include "sim/gas/pressure/sealed_regions.hpp"

namespace mote {

/// Projects a staggered velocity onto those with a given divergence, by conjugate gradients under a multigrid
/// preconditioner. The pressure is in units that make its differences velocities.
class PressureSolver {
public:
    /// Fields with a value for each tile, all of which a solve overwrites. At the start, `residual` holds the rate at
    /// which each cell swells, in 1/s. At the end, `pressure` holds the solution.
    struct Workspace {
        TileField &residual, &pressure, &direction, &preconditioned, &product;
    };

    /// The geometry must outlive this.
    explicit PressureSolver(const GasGeometry& geometry) : geometry_(geometry) {}

    const SealedRegions& sealed_regions();

    /// Finds the pressure for a velocity that has been constrained. Returns the number of iterations. Throws Error if
    /// the velocity is not finite, or if the solve does not converge.
    int solve(const VectorTileField& velocity, const Vec3f& wind, const Workspace& workspace);

    /// Stores the velocity less the pressure's gradient in `projected`, which may be the same field. If it is not, the
    /// velocity itself is reflected: it loses twice the gradient.
    void subtract_gradient(const TileField& pressure, VectorTileField& velocity, VectorTileField& projected) const;

private:
    void update();
    int iterate(const Workspace& workspace, double energy, double least_error);

    const GasGeometry& geometry_;
    std::uint64_t version_ = 0;
    Multigrid multigrid_;
    std::optional<SealedRegions> sealed_regions_;
};

}  // namespace mote
