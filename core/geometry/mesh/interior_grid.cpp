#include "core/geometry/mesh/interior_grid.hpp"

#include <algorithm>

namespace mote {
namespace {

/// Cells are taken to be this much larger than they are, so that rounding cannot hide a triangle from them.
constexpr double cell_overlap = 1.002;

bool plane_meets_box(const Triangle& triangle, const Vec3& centre, const Vec3& reach) {
    return !(std::abs(dot(triangle.normal, centre - triangle.corners[0])) > dot(abs(triangle.normal), reach));
}

std::size_t index_in_cube(const Vec3i& cell, int cells) {
    const int index = cell.x + cells * (cell.y + cells * cell.z);
    return static_cast<std::size_t>(index);
}

}  // namespace

InteriorGrid::InteriorGrid(const TriangleBvh& tree, const MeshInterior& interior)
    : tree_(tree),
      interior_(interior),
      fine_size_(max(tree.bounds().size(), Vec3::all(1e-30)) / (coarse_cells * fine_cells)),
      cells_per_metre_(Vec3::all(1) / fine_size_),
      coarse_(std::size_t{coarse_cells} * coarse_cells * coarse_cells) {}

InteriorGrid::FineCells InteriorGrid::divide(const Vec3& corner, std::span<const std::uint32_t> near) const {
    FineCells sides{};
    const auto side_at = [&](const Vec3i& cell) -> Side& { return sides[index_in_cube(cell, fine_cells)]; };
    const auto centre_of = [&](const Vec3i& cell) {
        return corner + (cell.as<double>() + Vec3::all(0.5)) * fine_size_;
    };
    const auto cell_at = [&](const Vec3& point) {
        return min(max((point - corner) * cells_per_metre_, Vec3{}), Vec3::all(fine_cells - 1)).as<int>();
    };
    const Vec3 margin = fine_size_ * (cell_overlap - 1);
    for (const std::uint32_t index : near) {
        const Triangle& triangle = tree_.triangles()[index];
        const auto& [a, b, c] = triangle.corners;
        for_each_cell(cell_at(min(a, min(b, c)) - margin), cell_at(max(a, max(b, c)) + margin), [&](const Vec3i& cell) {
            if (plane_meets_box(triangle, centre_of(cell), fine_size_ * (cell_overlap / 2))) side_at(cell) = Side::both;
        });
    }
    // Neighbours that the surface does not touch lie on the same side of it, so one ray serves each connected group.
    std::vector<Vec3i> front;
    for_each_cell({}, Vec3i::all(fine_cells - 1), [&](const Vec3i& seed) {
        if (side_at(seed) != Side::unknown) return;
        const Side side = side_at(seed) = interior_.contains(tree_, centre_of(seed)) ? Side::inside : Side::outside;
        for (front = {seed}; !front.empty();) {
            const Vec3i cell = front.back();
            front.pop_back();
            for (int way = 0; way < 6; ++way) {
                Vec3i next = cell;
                const int place = next[way / 2] += way % 2 * 2 - 1;
                if (place < 0 || place == fine_cells || side_at(next) != Side::unknown) continue;
                side_at(next) = side;
                front.push_back(next);
            }
        }
    });
    return sides;
}

InteriorGrid::Side InteriorGrid::classify(CoarseCell& cell, const Vec3& corner) const {
    const Vec3 half_size = fine_size_ * (fine_cells / 2.0);
    const Vec3 centre = corner + half_size;
    const Vec3 reach = half_size * cell_overlap;
    thread_local std::vector<std::uint32_t> near;
    tree_.find({centre, centre, reach, 0, 1}, near, tree_.deforms());
    if (!tree_.deforms())
        std::erase_if(near,
                      [&](std::uint32_t index) { return !plane_meets_box(tree_.triangles()[index], centre, reach); });
    Side side = Side::both;
    if (near.empty()) {
        side = interior_.contains(tree_, centre) ? Side::inside : Side::outside;
    } else if (!tree_.deforms()) {
        // A mesh that deforms has a grid for each frame, whose fine cells would seldom be asked about twice.
        auto made = std::make_unique<FineCells>(divide(corner, near));
        if (FineCells* none = nullptr; cell.fine.compare_exchange_strong(none, made.get()))
            std::ignore = made.release();
    }
    cell.side.store(side, std::memory_order_release);
    return side;
}

bool InteriorGrid::contains(const Vec3& point, double fraction) const {
    const Vec3 place = (point - tree_.bounds().low) * cells_per_metre_;
    if (!(min_component(place) >= 0 && max_component(place) < coarse_cells * fine_cells) ||
        std::isnan(place.x + place.y + place.z))
        return false;
    const Vec3i fine_cell = place.as<int>();
    const Vec3i coarse_cell = fine_cell / fine_cells;
    const Vec3i first_fine = coarse_cell * fine_cells;
    CoarseCell& cell = coarse_[index_in_cube(coarse_cell, coarse_cells)];
    Side side = cell.side.load(std::memory_order_acquire);
    if (side == Side::unknown) side = classify(cell, tree_.bounds().low + first_fine.as<double>() * fine_size_);
    if (side == Side::both && !tree_.deforms())
        side = (*cell.fine.load(std::memory_order_acquire))[index_in_cube(fine_cell - first_fine, fine_cells)];
    return side == Side::both ? interior_.contains(tree_, point, fraction) : side == Side::inside;
}

}  // namespace mote
