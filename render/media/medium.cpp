#include "render/media/medium.hpp"

#include <algorithm>

#include "core/geometry/ray.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/kernel.hpp"

namespace mote {

namespace {

/// The bricks, voxels and interpolation weights of eight points along one axis.
struct AxisLookup {
    Int8 brick, voxel;
    Float8 fraction;

    AxisLookup(Float8 points, float limit) {
        constexpr int cells = Medium::brick_cells;
        points = min(max(points, Float8{}), broadcast(limit));
        brick = __builtin_convertvector(min(points, broadcast(limit - 1)) * (1.0F / cells), Int8);
        const Float8 within = points - __builtin_convertvector(brick, Float8) * static_cast<float>(cells);
        voxel = __builtin_convertvector(min(within, broadcast(cells - 1)), Int8);
        fraction = within - __builtin_convertvector(voxel, Float8);
    }
};

/// The bricks, voxels and weights of a batch's points. All are computed before any voxel is read, so that their
/// latencies overlap.
struct alignas(32) BatchLookup {
    std::array<std::int32_t, steps_per_batch> brick, corner;
    std::array<float, steps_per_batch> x, y, z;
};

/// How far the flow displaces every eighth step of a batch, and the step after its last.
using BatchShifts = std::array<Vec3f, steps_per_batch / 8 + 1>;

/// Samples the medium trilinearly at start + step × (first + lane), less any `shifts`, for the lanes from `begin` up to
/// `end`.
MOTE_KERNEL void sample_steps(const Medium& medium, const Vec3f& start, const Vec3f& step, const Vec3f& limit,
                              const BatchShifts* shifts, int first, int begin, int end,
                              MediumCursor::StepBatch& values) {
    BatchLookup lookup;
    for (int lane = 0; lane < steps_per_batch; lane += 8) {
        const Float8 steps = static_cast<float>(first + lane) + lane_indices();
        Vec3x8 points = broadcast(start) + broadcast(step) * steps;
        if (shifts != nullptr)
            points =
                points - lerp(broadcast((*shifts)[lane / 8]), broadcast((*shifts)[lane / 8 + 1]), lane_indices() / 8);
        const AxisLookup x(points.x, limit.x);
        const AxisLookup y(points.y, limit.y);
        const AxisLookup z(points.z, limit.z);
        const auto put = [&](auto& list, auto eight) { store_packet(&list[lane], eight); };
        put(lookup.brick, (x.brick * medium.size.y + y.brick) * medium.size.z + z.brick);
        put(lookup.corner, x.voxel << 6 | y.voxel << 3 | z.voxel);
        put(lookup.x, x.fraction);
        put(lookup.y, y.fraction);
        put(lookup.z, z.fraction);
    }
    const std::int32_t* const directory = medium.directory.data();
    const std::unique_ptr<Medium::Brick>* const bricks = medium.bricks.data();
    if (end - begin < steps_per_batch) values.fill(Float4{});
    for (int lane = begin; lane < end; ++lane) {
        const std::int32_t entry = directory[lookup.brick[lane]];
        if (entry < 0) {
            values[lane] = Float4{};
            continue;
        }
        const Float4* const voxels = bricks[entry]->voxels.data();
        const Float4* const corner = voxels + lookup.corner[lane];
        // Neighbouring rays will soon read the brick's other layers.
        const Float4* const ahead = voxels + (lookup.corner[lane] + 128) % Medium::brick_voxels;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 8);
        // A voxel and the next in z lie side by side.
        const auto pair = [&](int offset) { return load_packet<Float8>(corner + offset); };
        const Float8 both =
            lerp(lerp(pair(0), pair(8), lookup.y[lane]), lerp(pair(64), pair(72), lookup.y[lane]), lookup.x[lane]);
        values[lane] = lerp(low_half(both), high_half(both), lookup.z[lane]);
    }
}

}  // namespace

void Medium::build_directory() {
    parallel_for(bricks.size(), [&](std::size_t i) {
        if (std::ranges::none_of(bricks[i]->voxels, [](Float4 voxel) { return voxel[3] > 0; })) bricks[i].reset();
    });
    std::erase(bricks, nullptr);
    directory.assign(index_of({size.x, 0, 0}), -2);
    for (std::size_t i = 0; i < bricks.size(); ++i) {
        const Vec3i brick = bricks[i]->origin / brick_cells;
        const bool is_first_in_block = directory[index_of(brick)] == -2;
        for (int j = 0; j < block_side * block_side * block_side && is_first_in_block; ++j) {
            const Vec3i offset{j / square(block_side), j / block_side % block_side, j % block_side};
            directory[index_of(min(brick / block_side * block_side + offset, size - Vec3i::all(1)))] = -1;
        }
        directory[index_of(brick)] = static_cast<std::int32_t>(i);
    }
}

Medium Medium::clone() const {
    Medium copy{coefficients, matte, placement, size, {}, directory, light, max_step, is_baked, flow};
    copy.bricks.resize(bricks.size());
    parallel_for(bricks.size(), [&](std::size_t i) { copy.bricks[i] = std::make_unique<Brick>(*bricks[i]); });
    return copy;
}

std::vector<float> Medium::brick_peaks() const {
    std::vector<float> peaks(bricks.size());
    parallel_for(peaks.size(), [&](std::size_t i) {
        Float4 peak{};
        for (const Float4& voxel : bricks[i]->voxels) peak = max(peak, voxel);
        peaks[i] = peak[3];
    });
    return peaks;
}

double peak_extinction_of(std::span<const Medium> media) {
    double sum = 0;
    for (const Medium& medium : media) {
        const std::vector<float> peaks = medium.brick_peaks();
        if (!peaks.empty()) sum += medium.coefficients.extinction * std::ranges::max(peaks);
    }
    return sum;
}

double peak_extinction_near(std::span<const Medium> media, const Vec3& point) {
    double sum = 0;
    for (const Medium& medium : media) {
        const Vec3 place = medium.placement.to_local(point) / Medium::brick_cells;
        const Vec3 low = max(place - Vec3::all(1.5), Vec3{});
        const Vec3 high = min(place + Vec3::all(1.5), medium.size.as<double>() - Vec3::all(0.5));
        if (!(min_component(high - low) >= 0)) continue;
        float peak = 0;
        for_each_cell(low.as<int>(), high.as<int>(), [&](const Vec3i& brick) {
            const std::int32_t entry = medium.directory[medium.index_of(brick)];
            for (std::size_t i = 0; entry >= 0 && i < Medium::brick_voxels; ++i)
                peak = max(peak, medium.bricks[entry]->voxels[i][3]);
        });
        sum += medium.coefficients.extinction * peak;
    }
    return sum;
}

MediumCursor::MediumCursor(const Medium& medium, const Vec3& origin, const Vec3& step, float time)
    : medium_(&medium), limit_(medium.voxel_bounds().high.as<float>()), time_(medium.flow ? time : 0) {
    const Vec3 from = medium.placement.to_local(origin);
    const Vec3 along = medium.placement.inverse_rotate(step) / medium.placement.scale;
    const Vec3 reach = time_ != 0 ? (medium.flow->peak() * std::abs(time_)).as<double>() : Vec3{};
    const RayInterval ray_interval =
        clip_ray(Bounds{-reach, medium.voxel_bounds().high + reach}, from, along).within({0, 2e9});
    if (!(std::ceil(ray_interval.entry) <= ray_interval.exit)) return;
    next_ = first_ = static_cast<int>(std::ceil(ray_interval.entry));
    last_ = static_cast<int>(ray_interval.exit);
    start_ = (from + along * first_).as<float>();
    step_ = along.as<float>();
    steps_per_voxel_ = abs(safe_reciprocal(along)).as<float>();
    skip_empty_space();
}

void MediumCursor::sample_batch(int k, StepBatch& values) {
    if (next_ - k >= steps_per_batch) return values.fill(Float4{});
    BatchShifts shifts;
    for (int i = 0; time_ != 0 && i < std::ssize(shifts); ++i)
        shifts[i] = medium_->flow->at(start_ + step_ * static_cast<float>(k - first_ + 8 * i)) * time_;
    sample_steps(*medium_, start_, step_, limit_, time_ != 0 ? &shifts : nullptr, k - first_, next_ - k,
                 min(last_ - k, steps_per_batch - 1) + 1, values);
    next_ = last_ - k >= steps_per_batch ? k + steps_per_batch : done;
    if (values.back()[3] == 0) skip_empty_space();
}

void MediumCursor::skip_empty_space() {
    // The flow may carry density into empty space.
    while (next_ != done && time_ == 0) {
        const Vec3f point = point_at(next_);
        const Vec3i brick = brick_of(point);
        const std::int32_t entry = medium_->directory[medium_->index_of(brick)];
        if (entry >= 0) return;
        // The cursor jumps to where the ray leaves the empty brick or block.
        const int bricks = entry == -2 ? Medium::block_side : 1;
        const auto side = static_cast<float>(bricks * Medium::brick_cells);
        const Vec3f within = point - (entry == -2 ? brick / Medium::block_side : brick).as<float>() * side;
        const auto ahead = [&](int axis) { return step_[axis] < 0 ? within[axis] : side - within[axis]; };
        const float exit = min_component(Vec3f{ahead(0), ahead(1), ahead(2)} * steps_per_voxel_);
        const std::int64_t next = next_ + static_cast<std::int64_t>(min(max(exit, 0.0F), 2e9F)) + 1;
        next_ = next <= last_ ? static_cast<int>(next) : done;
    }
}

Vec3 MediumCursor::velocity(int k) const {
    const Vec3i brick = brick_of(point_at(k));
    const std::int32_t entry = medium_->directory[medium_->index_of(brick)];
    const Vec3 flow = medium_->flow ? medium_->velocity_to_world(medium_->flow->at(point_at(k))) : Vec3{};
    if (entry < 0 || medium_->bricks[entry]->velocities.empty()) return flow;
    const Vec3i voxel = (point_at(k) + Vec3f::all(0.5F)).as<int>() - brick * Medium::brick_cells;
    return flow + medium_->bricks[entry]->velocities[voxel.x << 6 | voxel.y << 3 | voxel.z].as<double>();
}

}  // namespace mote
