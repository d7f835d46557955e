#include "render/metaballs/sampled_field.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "core/error.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// The memory for a leaf's samples, its surface patches, its distances, and its copies in OpenVDB and the file.
constexpr double bytes_per_leaf = 12e3;

constexpr int largest_coordinate = 1 << 28;

/// Sums the balls over a leaf, a row of eight voxels at a time. Returns false if every voxel reached the ceiling. Deep
/// inside a liquid the first few balls already show that, so the sum runs in passes, each of which takes one ball from
/// every packet.
MOTE_KERNEL bool sample_leaf(const SampledField& field, const Vec3i& origin, std::span<const PacketRef> packets,
                             float ceiling, float* values) {
    const MetaballFalloff falloff = field.balls().falloff();
    const auto support = static_cast<float>(field.balls().settings().support_radii());
    struct Row {
        Float8 sum;
    };
    std::array<Row, 64> rows{};
    for (int lane = 0; lane < 8; ++lane) {
        for (const PacketRef& near : packets) {
            if ((near.lanes >> lane & 1U) == 0) continue;
            const auto [centre, inverse_radius_squared] = field.leaf_space_ball(origin, near.packet, lane);
            const float reach = support / std::sqrt(inverse_radius_squared);
            const auto first = [&](float c) { return static_cast<int>(min(max(c - reach + 1, 0.0F), 8.0F)); };
            const auto end = [&](float c) { return static_cast<int>(min(max(c + reach + 1, 0.0F), 8.0F)); };
            const Float8 dx = lane_indices() - centre.x;
            const Float8 dy = lane_indices() - centre.y;
            const Float8 dz = lane_indices() - centre.z;
            const Float8 ux = dx * dx * inverse_radius_squared;
            const Float8 uy = dy * dy * inverse_radius_squared;
            const Float8 uz = dz * dz * inverse_radius_squared;
            const int first_y = first(centre.y);
            const int end_y = end(centre.y);
            for (int x = first(centre.x), end_x = end(centre.x); x < end_x; ++x) {
                const Float8 uxz = uz + ux[x];
                for (int y = first_y; y < end_y; ++y) rows[SparseGrid::row_of(x, y)].sum += falloff(uxz + uy[y]);
            }
        }
        Float8 lowest = rows[0].sum;
        for (const Row& row : rows) lowest = min(lowest, row.sum);
        if (movemask(lowest < ceiling) == 0) return false;
    }
    std::memcpy(values, rows.data(), sizeof rows);
    return true;
}

}  // namespace

class SampledField::Builder {
public:
    Builder(SampledField& field, float floor, float ceiling) : field_(field), floor_(floor), ceiling_(ceiling) {}

    void build() {
        const Bounds& bounds = field_.balls_.bounds();
        const Bounds voxels = Bounds{bounds.low / field_.voxel_size_, bounds.high / field_.voxel_size_}.padded(2);
        if (max_component(max(abs(voxels.low), abs(voxels.high))) > largest_coordinate) {
            throw Error("particles reach {:.3g} m from the origin, more than {} voxels; raise 'voxel_size'",
                        max_component(max(abs(bounds.low), abs(bounds.high))), largest_coordinate);
        }
        // One ball alone may show at once that the grid is too fine.
        const double radius = field_.balls_.largest_radius() / field_.voxel_size_ / SparseGrid::leaf_side;
        check_size(floor_ > 0 ? 4 * pi * square(radius) : 4 * square(radius) * radius);

        // Eight cubes, aligned to their own size, always cover bounds that are no larger than one.
        int size = SparseGrid::leaf_side;
        while (size < max_component(voxels.size()) + 1) size *= 2;
        const auto align = [&](double voxel) { return static_cast<int>(std::floor(voxel / size)) * size; };
        visit_children({align(voxels.low.x), align(voxels.low.y), align(voxels.low.z)}, size,
                       field_.balls_.all_packets());
    }

private:
    void check_size(double leaves) const {
        if (leaves * bytes_per_leaf <= memory_) return;
        throw Error("over {:.2g} voxels would need more than {}; raise 'voxel_size'", leaves * SparseGrid::leaf_voxels,
                    describe_memory_limit());
    }

    void visit_children(const Vec3i& origin, int child_size, const PacketList& packets) {
        const auto visit_child = [&](std::size_t child) {
            const auto step = [&](unsigned bit) { return (child & bit) != 0 ? child_size : 0; };
            visit(origin + Vec3i{step(4), step(2), step(1)}, child_size, packets);
        };
        if (child_size > SparseGrid::leaf_side) return parallel_for(8, visit_child);
        for (std::size_t child = 0; child < 8; ++child) visit_child(child);
    }

    void visit(const Vec3i& origin, int size, const PacketList& candidates) {
        const Bounds box{(origin - Vec3i::all(1)).as<double>() * field_.voxel_size_,
                         (origin + Vec3i::all(size)).as<double>() * field_.voxel_size_};
        FieldBounds inside = field_.balls_.bound_field(box, candidates);
        if (inside.packets.empty() || inside.upper_bound < floor_ * (1 - margin)) return;
        if (inside.lower_bound >= ceiling_ * (1 + margin)) {
            const std::scoped_lock lock(mutex_);
            field_.tiles_.push_back({origin, size});
            return;
        }
        if (size > SparseGrid::leaf_side) return visit_children(origin, size / 2, inside.packets);

        auto samples = std::make_unique_for_overwrite<SparseGrid::Leaf>();
        samples->origin = origin;
        if (sample_leaf(field_, origin, inside.packets, ceiling_, samples->values.data())) {
            check_size(static_cast<double>(++sampled_leaves_));
        } else {
            samples.reset();
        }
        const std::scoped_lock lock(mutex_);
        field_.leaves_.push_back({origin, std::move(inside.packets), std::move(samples)});
    }

    static constexpr float margin = 1e-3F;  // This relative margin covers the rounding in the field's bounds.

    SampledField& field_;
    float floor_;
    float ceiling_;
    double memory_ = memory_limit();
    std::atomic<std::size_t> sampled_leaves_ = 0;
    std::mutex mutex_;
};

SampledField::SampledField(const MetaballSet& balls, double voxel_size, float floor, float ceiling)
    : balls_(balls), voxel_size_(voxel_size), voxels_per_metre_(1 / voxel_size) {
    if (balls.bounds().is_empty()) return;
    Builder(*this, floor, ceiling).build();
    std::ranges::sort(leaves_, lexicographic_less, &Leaf::origin);
    std::ranges::sort(tiles_, lexicographic_less, &SparseGrid::Tile::origin);
}

const SampledField::Leaf* SampledField::find_leaf(const Vec3i& origin) const {
    const auto found = std::ranges::lower_bound(leaves_, origin, lexicographic_less, &Leaf::origin);
    return found != leaves_.end() && found->origin == origin ? &*found : nullptr;
}

bool SampledField::is_in_tile(const Vec3i& voxel) const {
    for (int size = SparseGrid::leaf_side; size <= largest_coordinate && !tiles_.empty(); size *= 2) {
        const Vec3i origin{voxel.x & -size, voxel.y & -size, voxel.z & -size};
        const auto found = std::ranges::lower_bound(tiles_, origin, lexicographic_less, &SparseGrid::Tile::origin);
        if (found != tiles_.end() && found->origin == origin && found->side >= size) return true;
    }
    return false;
}

}  // namespace mote
