#pragma once

#include <deque>

#include "sim/gas/pressure/laplacian.hpp"
#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// A multigrid V-cycle for the pressure equation, as the preconditioner of conjugate gradients (McAdams, Sifakis and
/// Teran 2010, "A parallel multigrid Poisson solver for fluids simulation on large grids"). Each level is a sparse grid
/// of tiles. The smoother is two Jacobi sweeps with Chebyshev weights, which read one field and write another, so no
/// result depends on the order of the tiles. The cycle is symmetric, as conjugate gradients need.
class Multigrid {
public:
    /// The first sweep starts from 0, so it is this weight × the inverse diagonal × the right-hand side.
    static constexpr float first_weight = 0.5695F;

    /// Rebuilds the levels. Tiles whose surroundings are unchanged keep their matrices.
    void update(const GasGeometry& geometry);

    const TileLaplacian& laplacian(std::size_t tile) const { return *levels_.front().laplacians[tile]; }

    /// Approximates the solution for `rhs` in `result`, and returns the dot product of the two. `swept` holds the first
    /// sweep, and is overwritten.
    double apply(const TileField& rhs, TileField& swept, TileField& result) { return cycle(0, rhs, swept, result); }

private:
    struct Level {
        std::shared_ptr<const TileGrid> grid;
        std::vector<std::uint64_t> keys;
        SharedByKey<TileLaplacian> shared;
        std::vector<const TileLaplacian*> laplacians;
        std::vector<TileGrid::Cell> parents;  // For each tile, where its cells begin on the next level.
        TileField rhs, swept, result;         // The finest level uses the caller's instead.

        std::size_t unknowns() const;
    };

    static void coarsen(Level& fine, Level& coarse);
    double cycle(std::size_t depth, const TileField& rhs, TileField& swept, TileField& result);

    std::deque<Level> levels_{1};
};

}  // namespace mote
