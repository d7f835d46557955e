#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "render/volumes/sources.hpp"

namespace mote {
namespace {

constexpr int leaf_side = SparseGrid::leaf_side;

void copy_overlap(const SparseGrid::Leaf& leaf, const Vec3i& leaf_origin, Medium::Brick& brick) {
    for_each_cell(max(leaf_origin, brick.origin), min(leaf_origin, brick.origin) + Vec3i::all(leaf_side - 1),
                  [&](const Vec3i& voxel) {
                      brick.voxels[SparseGrid::index_of(voxel - brick.origin)][3] =
                          leaf.values[SparseGrid::index_of(voxel - leaf_origin)];
                  });
}

Bounds origins_of(const PlacedGrid& grid) {
    Bounds origins;
    for (const SparseGrid::Leaf& leaf : grid.leaves) origins.add(leaf.origin.as<double>());
    return origins;
}

Vec3 extent_in_bricks(const Bounds& origins) {
    return (origins.size() + Vec3::all(leaf_side + 1)) / Medium::brick_cells + Vec3::all(1);
}

}  // namespace

void require_drawable(const PlacedGrid& grid, const std::string& name) {
    const Vec3 extent = extent_in_bricks(origins_of(grid));
    if (!grid.leaves.empty() && extent.x * extent.y * extent.z > most_brick_places)
        throw Error("{}: its bounds span more than 1e10 voxels; crop or resample it", name);
}

Medium medium_of_grid(const PlacedGrid& grid) {
    Medium medium;
    if (grid.leaves.empty()) return medium;
    const Bounds origins = origins_of(grid);

    // A voxel of nothing all round lets the density fall to 0.
    const Vec3i corner = origins.low.as<int>() - Vec3i::all(1);
    medium.size = extent_in_bricks(origins).as<int>();
    medium.placement = grid.placement;
    medium.placement.position = grid.placement.to_world(corner.as<double>());

    std::map<std::size_t, std::vector<const SparseGrid::Leaf*>> by_place;
    for (const SparseGrid::Leaf& leaf : grid.leaves) {
        const Vec3i origin = leaf.origin - corner;
        for_each_cell((origin - Vec3i::all(1)) / Medium::brick_cells,
                      (origin + Vec3i::all(leaf_side - 1)) / Medium::brick_cells,
                      [&](const Vec3i& brick) { by_place[medium.place_of(brick)].push_back(&leaf); });
    }
    const std::vector places(by_place.begin(), by_place.end());
    medium.bricks.resize(places.size());
    parallel_for(places.size(), [&](std::size_t i) {
        auto& brick = medium.bricks[i] = std::make_unique_for_overwrite<Medium::Brick>();
        brick->origin = medium.brick_at(places[i].first) * Medium::brick_cells;
        brick->voxels.fill(Float4{1, 1, 1, 0});
        for (const SparseGrid::Leaf* leaf : places[i].second) copy_overlap(*leaf, leaf->origin - corner, *brick);
    });
    medium.index();
    return medium;
}

}  // namespace mote
