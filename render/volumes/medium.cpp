#include "render/volumes/medium.hpp"

#include <algorithm>
#include <cstring>

#include "core/geometry/ray.hpp"
#include "core/kernel.hpp"
#include "core/parallel.hpp"

namespace mote {

namespace {

/// Where eight points fall along one axis.
struct AxisPlaces {
    Int8 brick, voxel;
    Float8 share;

    AxisPlaces(Float8 points, int bricks) {
        constexpr int cells = Medium::brick_cells;
        points = min(max(points, Float8{}), broadcast(static_cast<float>(bricks * cells)));
        brick = __builtin_convertvector(min(points * (1.0F / cells), broadcast(static_cast<float>(bricks - 1))), Int8);
        const Float8 within = points - __builtin_convertvector(brick, Float8) * static_cast<float>(cells);
        voxel = __builtin_convertvector(min(within, broadcast(cells - 1)), Int8);
        share = within - __builtin_convertvector(voxel, Float8);
    }
};

/// At start + step × (first + lane), for the lanes whose bits are set.
MOTE_KERNEL void sample_run(const Medium& medium, const Vec3f& start, const Vec3f& step, int first, unsigned lanes,
                            MediumCursor::Run& values) {
    const Float8 steps = static_cast<float>(first) + lane_numbers();
    const AxisPlaces x(start.x + step.x * steps, medium.size.x);
    const AxisPlaces y(start.y + step.y * steps, medium.size.y);
    const AxisPlaces z(start.z + step.z * steps, medium.size.z);
    const Int8 places = (x.brick * medium.size.y + y.brick) * medium.size.z + z.brick;
    const Int8 corners = x.voxel << 6 | y.voxel << 3 | z.voxel;
    // All eight are asked for before any is waited for.
    static constexpr std::array<Float4, 74> nothing{};
    std::array<const Float4*, MediumCursor::run_length> firsts{};
    for (int lane = 0; lane < MediumCursor::run_length; ++lane) {
        const std::int32_t entry = medium.directory[places[lane]];
        const bool is_there = entry >= 0 && (lanes >> lane & 1U) != 0;
        firsts[lane] = is_there ? &medium.bricks[entry]->voxels[corners[lane]] : nothing.data();
        for (const int row : {0, 8, 64, 72}) __builtin_prefetch(firsts[lane] + row);
    }
#pragma GCC unroll 8
    for (int lane = 0; lane < MediumCursor::run_length; ++lane) {
        const Float4* const corner = firsts[lane];
        // A voxel and the next in z lie side by side.
        const auto pair = [&](int offset) {
            Float8 both;
            std::memcpy(&both, corner + offset, sizeof both);
            return both;
        };
        const Float8 both =
            mix(mix(pair(0), pair(8), y.share[lane]), mix(pair(64), pair(72), y.share[lane]), x.share[lane]);
        values[lane] = mix(__builtin_shufflevector(both, both, 0, 1, 2, 3),
                           __builtin_shufflevector(both, both, 4, 5, 6, 7), z.share[lane]);
    }
}

}  // namespace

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
    skip_empty_space();
}

void MediumCursor::take(int k, Run& values) {
    if (next_ - k >= run_length) return values.fill(Float4{});
    const unsigned lanes = (2U << lesser(last_ - k, run_length - 1)) - (1U << (next_ - k));
    sample_run(*medium_, start_, step_, k - first_, lanes, values);
    next_ = last_ - k >= run_length ? k + run_length : done;
    if (values.back()[3] == 0) skip_empty_space();
}

void MediumCursor::skip_empty_space() {
    while (next_ != done) {
        const Vec3f point = point_at(next_);
        const Vec3i brick = brick_of(point);
        const std::int32_t entry = medium_->directory[medium_->place_of(brick)];
        if (entry >= 0) return;
        const int bricks = entry == -2 ? Medium::block_side : 1;
        const Vec3 low =
            ((entry == -2 ? brick / Medium::block_side : brick) * (bricks * Medium::brick_cells)).as<double>();
        const double exit =
            chord_through({low, low + Vec3::all(bricks * Medium::brick_cells)}, point.as<double>(), step_.as<double>())
                .exit;
        const double next = next_ + greater(std::ceil(exit), 1.0);
        next_ = next <= last_ ? static_cast<int>(next) : done;
    }
}

Vec3 MediumCursor::velocity(int k) const {
    const Vec3i brick = brick_of(point_at(k));
    const std::int32_t entry = medium_->directory[medium_->place_of(brick)];
    if (entry < 0 || medium_->bricks[entry]->velocities.empty()) return {};
    const Vec3i voxel = (point_at(k) + Vec3f::all(0.5F)).as<int>() - brick * Medium::brick_cells;
    return medium_->bricks[entry]->velocities[voxel.x << 6 | voxel.y << 3 | voxel.z].as<double>();
}

}  // namespace mote
