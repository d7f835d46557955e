#include "render/volumes/medium.hpp"

#include <algorithm>

#include "core/geometry/ray.hpp"
#include "core/parallel.hpp"

namespace mote {

void Medium::index() {
    parallel_for(bricks.size(), [&](std::size_t i) {
        if (std::ranges::none_of(bricks[i]->voxels, [](Float4 voxel) { return voxel[3] > 0; })) bricks[i].reset();
    });
    std::erase(bricks, nullptr);
    directory.assign(place_of({size.x, 0, 0}), -2);
    for (std::size_t i = 0; i < bricks.size(); ++i) {
        const Vec3i brick = bricks[i]->origin / brick_cells;
        const bool is_first_in_block = directory[place_of(brick)] == -2;
        for (int j = 0; j < block_side * block_side * block_side && is_first_in_block; ++j) {
            const Vec3i offset{j / square(block_side), j / block_side % block_side, j % block_side};
            directory[place_of(min(brick / block_side * block_side + offset, size - Vec3i::all(1)))] = -1;
        }
        directory[place_of(brick)] = static_cast<std::int32_t>(i);
    }
}

MediumCursor::MediumCursor(const Medium& medium, const Vec3& origin, const Vec3& step)
    : medium_(&medium), limit_(medium.voxel_bounds().high.as<float>()) {
    const Vec3 from = medium.placement.to_local(origin);
    const Vec3 along = medium.placement.turn_back(step) / medium.placement.scale;
    const Chord chord = chord_through(medium.voxel_bounds(), from, along).within({0, 2e9});
    if (!(std::ceil(chord.entry) <= chord.exit)) return;
    next_ = first_ = static_cast<int>(std::ceil(chord.entry));
    last_ = static_cast<int>(chord.exit);
    start_ = (from + along * first_).as<float>();
    step_ = along.as<float>();
}

Float4 MediumCursor::skip(const Vec3f& point, const Vec3i& brick, int bricks) {
    const Vec3 low = (brick / bricks * (bricks * Medium::brick_cells)).as<double>();
    const double exit =
        chord_through({low, low + Vec3::all(bricks * Medium::brick_cells)}, point.as<double>(), step_.as<double>())
            .exit;
    const double next = next_ + greater(std::ceil(exit), 1.0);
    next_ = next <= last_ ? static_cast<int>(next) : done;
    return Float4{};
}

Vec3 MediumCursor::velocity() const {
    const Vec3i brick = brick_of(here());
    const std::int32_t entry = medium_->directory[medium_->place_of(brick)];
    if (entry < 0 || medium_->bricks[entry]->velocities.empty()) return {};
    const Vec3i voxel = (here() + Vec3f::all(0.5F)).as<int>() - brick * Medium::brick_cells;
    return medium_->bricks[entry]->velocities[voxel.x << 6 | voxel.y << 3 | voxel.z].as<double>();
}

}  // namespace mote
