#include "volumes/voxelizer.hpp"

#include "core/error.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// A moving ball is stamped at most this many times along its path.
constexpr float max_stamps = 400;

/// One stamp of a ball, in a block's voxels.
struct KernelStamp {
    Vec3f centre;
    float inverse_radius_squared, bias, reach;
    float weight = 1;
    Vec3f color{}, velocity{};
};

/// `IsDensity` caps and weights the kernel, and `Blends` also sums the attributes that `sums` asks for.
template <bool IsDensity, bool Blends>
void add_stamp(const KernelStamp& stamp, const MetaballFalloff& falloff, BlockSums& sums) {
    const Vec3f centre = stamp.centre;
    const auto first = [&](float c) { return static_cast<int>(min(max(c - stamp.reach + 1, 0.0F), 8.0F)); };
    const auto end = [&](float c) { return static_cast<int>(min(max(c + stamp.reach + 1, 0.0F), 8.0F)); };
    const Float8 ux = square(lane_indices() - centre.x) * stamp.inverse_radius_squared;
    const Float8 uy = square(lane_indices() - centre.y) * stamp.inverse_radius_squared;
    const Float8 uz = square(lane_indices() - centre.z) * stamp.inverse_radius_squared + stamp.bias;
    const float largest_u = square(stamp.reach) * stamp.inverse_radius_squared;
    const Vec3x8 color = broadcast(stamp.color);
    const Vec3x8 velocity = broadcast(stamp.velocity);
    BlockSums::WeightedRows* const colors = sums.colors;
    BlockSums::WeightedRows* const velocities = sums.velocities;
    const int first_y = first(centre.y);
    const int end_y = end(centre.y);
    for (int x = first(centre.x), end_x = end(centre.x); x < end_x; ++x) {
        const Float8 uxz = uz + ux[x];
        for (int y = first_y; y < end_y; ++y) {
            if (Blends && ux[x] + uy[y] >= largest_u) continue;
            Float8 value = falloff(uxz + uy[y]);
            if constexpr (IsDensity) value = min(value, broadcast(1.0F)) * stamp.weight;
            const std::size_t row = SparseGrid::row_of(x, y);
            sums.rows[row].field += value;
            if (Blends && colors != nullptr) (*colors)[row] = (*colors)[row] + color * value;
            if (Blends && velocities != nullptr) (*velocities)[row] = (*velocities)[row] + velocity * value;
        }
    }
}

/// Smears a ball of smoke over its path, which runs from −travel to travel.
void add_smeared(KernelStamp stamp, const Vec3f& travel, const MetaballFalloff& falloff, BlockSums& sums) {
    const int stamps =
        1 + static_cast<int>(min(2.5F * length(travel) * std::sqrt(stamp.inverse_radius_squared), max_stamps - 1));
    const Vec3f middle = stamp.centre;
    stamp.weight /= static_cast<float>(stamps);
    for (int i = 0; i < stamps; ++i) {
        stamp.centre = middle + travel * (static_cast<float>(2 * i + 1) / static_cast<float>(stamps) - 1);
        if (min_component(stamp.centre) + stamp.reach >= 0 && max_component(stamp.centre) - stamp.reach <= 7)
            add_stamp<true, true>(stamp, falloff, sums);
    }
}

/// Deep inside a liquid the first few balls already reach the ceiling, so the sum runs in passes, each of which takes
/// one ball from every packet.
template <bool IsDensity, bool Blends>
MOTE_KERNEL bool sum_balls(const Voxelizer& voxelizer, const Vec3i& origin, std::span<const PacketRef> packets,
                           float ceiling, BlockSums& sums) {
    const MetaballSet& balls = voxelizer.balls();
    const MetaballFalloff falloff = balls.falloff();
    const auto support = static_cast<float>(balls.settings().falloff_support());
    const auto travel_per_speed = static_cast<float>(balls.half_shutter() / voxelizer.voxel_size());
    for (int lane = 0; lane < 8; ++lane) {
        for (const PacketRef& near : packets) {
            if ((near.lanes >> lane & 1U) == 0) continue;
            const auto [centre, inverse_radius_squared, bias] = voxelizer.local_ball(origin, near.packet, lane);
            KernelStamp stamp{centre, inverse_radius_squared, bias,
                              (bias > 0 ? std::sqrt(max(square(support) - bias, 0.0F)) : support) /
                                  std::sqrt(inverse_radius_squared)};
            if constexpr (Blends) {
                stamp.color = balls.color(near.packet, lane);
                stamp.velocity = balls.velocity(near.packet, lane);
            }
            if constexpr (IsDensity) {
                stamp.weight = balls.weight(near.packet, lane);
                add_smeared(stamp, stamp.velocity * travel_per_speed, falloff, sums);
            } else {
                add_stamp<false, Blends>(stamp, falloff, sums);
            }
        }
        Float8 lowest = sums.rows[0].field;
        for (const BlockSums::Row& row : sums.rows) lowest = min(lowest, row.field);
        if (movemask(lowest < ceiling) == 0) return false;
    }
    return true;
}

}  // namespace

class Voxelizer::Subdivision {
public:
    const Voxelizer& voxelizer;
    FieldRange range;
    const VisitBlock& visit_block;
    const VisitTile& visit_tile;

    void visit_children(const Vec3i& origin, int child_size, const PacketList& packets) const {
        const auto visit_child = [&](std::size_t child) {
            const auto step = [&](unsigned bit) { return (child & bit) != 0 ? child_size : 0; };
            visit(origin + Vec3i{step(4), step(2), step(1)}, child_size, packets);
        };
        // A block of smoke may hold enough balls to be a task of its own.
        if (child_size > voxelizer.lattice_.block_pitch || packets.size() > 256) return parallel_for(8, visit_child);
        for (std::size_t child = 0; child < 8; ++child) visit_child(child);
    }

private:
    static constexpr float margin = 1e-3F;  // This relative margin covers the rounding in the field's bounds.

    void visit(const Vec3i& origin, int size, const PacketList& candidates) const {
        const Lattice& lattice = voxelizer.lattice_;
        const auto corner = [&](int step) {
            return (lattice.offset + (origin + Vec3i::all(step)).as<double>()) * lattice.voxel_size;
        };
        FieldBounds inside = voxelizer.balls_.bound_field({corner(-1), corner(size)}, candidates);
        if (inside.packets.empty() || inside.upper_bound < range.floor * (1 - margin)) return;
        if (visit_tile && inside.lower_bound >= range.ceiling * (1 + margin)) return visit_tile({origin, size});
        if (size > lattice.block_pitch) return visit_children(origin, size / 2, inside.packets);
        visit_block(origin, std::move(inside.packets));
    }
};

void Voxelizer::for_each_block(const FieldRange& range, const VisitBlock& visit_block,
                               const VisitTile& visit_tile) const {
    const Bounds& bounds = balls_.bounds();
    if (bounds.is_empty()) return;
    const Bounds voxels =
        Bounds{bounds.low / voxel_size() - lattice_.offset, bounds.high / voxel_size() - lattice_.offset}.padded(2);
    if (max_component(max(abs(voxels.low), abs(voxels.high))) > largest_coordinate) {
        throw Error("particles reach {:.3g} m from the origin, more than {} voxels; raise 'voxel_size'",
                    max_component(max(abs(bounds.low), abs(bounds.high))), largest_coordinate);
    }
    // Eight cubes, aligned to their own size, always cover bounds that are no larger than one.
    int size = lattice_.block_pitch;
    while (size < max_component(voxels.size()) + 1) size *= 2;
    const auto align = [&](double voxel) { return static_cast<int>(std::floor(voxel / size)) * size; };
    Subdivision{*this, range, visit_block, visit_tile}.visit_children(
        {align(voxels.low.x), align(voxels.low.y), align(voxels.low.z)}, size, balls_.all_packets());
}

bool Voxelizer::sum_block(const Vec3i& origin, std::span<const PacketRef> packets, BlockSums& sums,
                          float ceiling) const {
    if (balls_.is_density()) return sum_balls<true, true>(*this, origin, packets, ceiling, sums);
    if (sums.colors != nullptr || sums.velocities != nullptr)
        return sum_balls<false, true>(*this, origin, packets, ceiling, sums);
    return sum_balls<false, false>(*this, origin, packets, ceiling, sums);
}

}  // namespace mote
