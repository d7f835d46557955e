#pragma once

#include <atomic>

#include "core/geometry/mesh/mesh_interior.hpp"

namespace mote {

/// Remembers which cells of a mesh's bounds lie wholly inside or outside it, so that most inside tests need no ray. A
/// cell is classified when it is first asked about, and one that the surface may touch is divided. The answers are
/// those of `MeshInterior`, whichever thread fills a cell.
class InteriorGrid {
public:
    /// The mesh must be closed, and both must outlive the grid.
    InteriorGrid(const TriangleBvh& tree, const MeshInterior& interior);

    bool contains(const Vec3& point, double fraction) const;

private:
    enum class Side : std::uint8_t { unknown, outside, inside, both };

    static constexpr int coarse_cells = 32;
    static constexpr int fine_cells = 8;
    using FineCells = std::array<Side, std::size_t{fine_cells} * fine_cells * fine_cells>;
    /// Whichever thread first asks about a coarse cell classifies it, and divides it if need be.
    struct CoarseCell {
        std::atomic<Side> side = Side::unknown;
        std::atomic<FineCells*> fine = nullptr;
        ~CoarseCell() { delete fine.load(); }
    };

    /// `corner` is the coarse cell's lowest.
    Side classify(CoarseCell& cell, const Vec3& corner) const;
    /// `near` lists the triangles that may touch the coarse cell.
    FineCells divide(const Vec3& corner, std::span<const std::uint32_t> near) const;

    const TriangleBvh& tree_;
    const MeshInterior& interior_;
    Vec3 fine_size_, cells_per_metre_;
    mutable std::vector<CoarseCell> coarse_;
};

}  // namespace mote
