#include "sim/mpm/transfers.hpp"

#include <utility>

#include "core/simd/kernel.hpp"
#include "core/simd/prefetch.hpp"

namespace mote {
namespace {

/// The quadratic B-spline stencil of each particle in a packet: its 3³ nodes and their weights.
struct Stencils {
    PacketRow<std::int32_t> first;    // The tile index of the stencil's first node.
    Vec3Rows offset;                  // The particle's offset from the middle node, within half a cell.
    std::array<Vec3Rows, 3> weights;  // The weights of the first, middle and last node along each axis.

    Stencils(const Vec3Rows& place, std::size_t lanes) {
        MOTE_IVDEP
        for (std::size_t i = 0; i < lanes; ++i) {
            const Vec3i node = (place[i] - Vec3f::all(0.5F)).as<int>();
            const Vec3f from_middle = place[i] - (node + Vec3i::all(1)).as<float>();
            const Vec3f before = Vec3f::all(0.5F) - from_middle;
            const Vec3f after = Vec3f::all(0.5F) + from_middle;
            first[i] = (node.x * scatter_side + node.y) * scatter_side + node.z;
            offset.set(i, from_middle);
            weights[0].set(i, before * before * 0.5F);
            weights[1].set(i, Vec3f::all(0.75F) - from_middle * from_middle);
            weights[2].set(i, after * after * 0.5F);
        }
    }
};

std::array<Float4, 4> transposed(Float4 a, Float4 b, Float4 c, Float4 d) {
    const Float4 ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Float4 ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Float4 cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Float4 cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return {__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5), __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
            __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
            __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7)};
}

/// Transposes one Float4 per particle into one row per component.
void to_rows(const std::array<Float4, packet_size>& values, std::size_t lanes, Vec3Rows& rows,
             PacketRow<float>& fourth) {
    for (std::size_t i = 0; i < lanes; i += 4) {
        const std::array<Float4, 4> turned = transposed(values[i], values[i + 1], values[i + 2], values[i + 3]);
        store_packet(&rows.x[i], turned[0]);
        store_packet(&rows.y[i], turned[1]);
        store_packet(&rows.z[i], turned[2]);
        store_packet(&fourth[i], turned[3]);
    }
}

/// Transposes rows back into the lower or the upper half of each particle's NodeSums.
void to_node_sums(const Vec3Rows& rows, const PacketRow<float>& fourth, std::size_t lanes, std::size_t half,
                  std::array<NodeSums, packet_size>& loads) {
    for (std::size_t i = 0; i < lanes; i += 4) {
        const std::array<Float4, 4> turned =
            transposed(load_packet<Float4>(&rows.x[i]), load_packet<Float4>(&rows.y[i]),
                       load_packet<Float4>(&rows.z[i]), load_packet<Float4>(&fourth[i]));
        for (std::size_t k = 0; k < 4; ++k)
            store_packet(reinterpret_cast<char*>(&loads[i + k]) + half * sizeof(Float4), turned[k]);
    }
}

/// Adds weight × (middle + offset · slopes) to each of a particle's nodes, an axis at a time.
template <class Value, class Add>
void spread(const Stencils& stencils, std::size_t i, Value middle, Value slope_x, Value slope_y, Value slope_z,
            Add add) {
    const auto& weights = stencils.weights;
    const std::array along_z{weights[0].z[i], weights[1].z[i], weights[2].z[i]};
    const auto first = static_cast<std::size_t>(stencils.first[i]);
#pragma GCC unroll 3
    for (std::size_t x = 0; x < 3; ++x) {
        const Value plane = x == 1 ? middle : (x == 0 ? middle - slope_x : middle + slope_x);
#pragma GCC unroll 3
        for (std::size_t y = 0; y < 3; ++y) {
            const float weight = weights[x].x[i] * weights[y].y[i];
            const Value line = (y == 1 ? plane : (y == 0 ? plane - slope_y : plane + slope_y)) * weight;
            const Value rise = slope_z * weight;
            const std::size_t node = first + (x * scatter_side + y) * scatter_side;
            add(node, (line - rise) * along_z[0]);
            add(node + 1, line * along_z[1]);
            add(node + 2, (line + rise) * along_z[2]);
        }
    }
}

/// The part of a box within the block that begins at `corner`, in that block's own nodes.
NodeBox within_block(const NodeBox& box, const Vec3i& corner) {
    return {max(box.low - corner, Vec3i{}), min(box.high - corner, Vec3i::all(block_side - 1))};
}

/// Visits the box's rows along z. Rows are taken whole, which is quicker than trimming them.
template <class Visit>
void for_each_line(const NodeBox& box, Visit visit) {
    if (!box.is_empty()) for_each_cell({box.low.x, box.low.y, 0}, {box.high.x, box.high.y, 0}, visit);
}

MOTE_KERNEL void scatter_moments(const ParticleBin& bin, const NodeBox& wanted, TileVelocities& moments) {
    moments = {};
    // A stencil reaches the nodes within a cell and a half.
    const Vec3f low = wanted.low.as<float>() - Vec3f::all(1.5F);
    const Vec3f high = wanted.high.as<float>() + Vec3f::all(1.5F);
    for (std::size_t index = 0; index < bin.packets.size(); ++index) {
        const PointPacket& packet = *bin.packets[index];
        PacketRow<std::int32_t> is_near;
        std::int32_t has_near = 0;
        MOTE_IVDEP
        for (std::size_t i = 0; i < packet_size; ++i) {
            is_near[i] = min_component(min(packet.place[i] - low, high - packet.place[i])) >= 0 ? 1 : 0;
            has_near |= is_near[i];
        }
        if (has_near == 0) continue;
        const Stencils stencils(packet.place, packet_size);
        for (std::size_t i = 0; i < bin.count_in(index); ++i) {
            if (is_near[i] == 0) continue;
            const float mass = packet.volume[i];
            spread(stencils, i, with_alpha(stencils.offset[i], 1) * mass, Float4{-mass, 0, 0, 0},
                   Float4{0, -mass, 0, 0}, Float4{0, 0, -mass, 0},
                   [&](std::size_t node, Float4 value) { moments[node] += value; });
        }
    }
}

}  // namespace

MOTE_KERNEL void load_tile(ParticleBin& bin, std::size_t collider_set, TileVelocities& tile) {
    for (const NodeBlock* block : bin.blocks) prefetch_bytes(&block->velocities[collider_set], sizeof(NodeVelocities));
    for (int octant = 0; octant < 8; ++octant) {
        const Vec3i corner = Vec3i{octant / 4, octant / 2 % 2, octant % 2} * block_side;
        const NodeVelocities& source = bin.blocks[octant]->velocities[collider_set];
        for_each_line(within_block(bin.touched, corner), [&](const Vec3i& node) {
            for (std::size_t z = 0; z < block_side; ++z) {
                tile[tile_index(corner + node) + z] = source[block_index(node) + z];
                bin.tile[tile_index(corner + node) + z].sums = Float8{};
            }
        });
    }
    bin.touched = {};
}

MOTE_KERNEL void grid_to_particles(const PointPacket& packet, const TileVelocities& tile, float cell_size,
                                   PacketStep& step) {
    const std::size_t lanes = step.lanes();
    const Stencils stencils(packet.place, lanes);
    const auto& weights = stencils.weights;
    // The sum of weight × velocity, and the same with each node's offset from the middle one along x, y and z.
    std::array<std::array<Float4, packet_size>, 4> sums;
    // Two particles at a time, one in each half of the vectors.
    for (std::size_t i = 0; i < step.count; i += 2) {
        struct AxisSums {
            Float8 sum, moment;
        };
        const auto weight = [&](std::size_t node, int axis) {
            const PacketRow<float>& row = weights[node].axis(axis);
            return concat(splat(row[i]), splat(row[i + 1]));
        };
        const auto blend = [&](int axis, Float8 a, Float8 b, Float8 c) {
            const Float8 first = a * weight(0, axis);
            const Float8 last = c * weight(2, axis);
            return AxisSums{first + last + b * weight(1, axis), last - first};
        };
        const Float4* const nodes = tile.data() + stencils.first[i];
        const Float4* const others = tile.data() + stencils.first[i + 1];
        const auto pair = [&](std::size_t node) { return concat(nodes[node], others[node]); };
        const auto line = [&](std::size_t node) { return blend(2, pair(node), pair(node + 1), pair(node + 2)); };
        struct PlaneSums {
            Float8 sum, y, z;
        };
        const auto plane = [&](std::size_t node) {
            const std::array lines{line(node), line(node + scatter_side), line(node + std::size_t{2} * scatter_side)};
            const AxisSums across = blend(1, lines[0].sum, lines[1].sum, lines[2].sum);
            return PlaneSums{across.sum, across.moment,
                             blend(1, lines[0].moment, lines[1].moment, lines[2].moment).sum};
        };
        constexpr std::size_t next_plane = tile_index({1, 0, 0});
        const std::array planes{plane(0), plane(next_plane), plane(2 * next_plane)};
        const AxisSums whole = blend(0, planes[0].sum, planes[1].sum, planes[2].sum);
        const auto store = [&](std::size_t which, Float8 both) { store_packet(&sums[which][i], both); };
        store(0, whole.sum);
        store(1, whole.moment);
        store(2, blend(0, planes[0].y, planes[1].y, planes[2].y).sum);
        store(3, blend(0, planes[0].z, planes[1].z, planes[2].z).sum);
    }
    for (std::size_t i = step.count; i < lanes; ++i) {
        for (auto& sum : sums) sum[i] = Float4{};
    }

    to_rows(sums[0], lanes, step.velocity, step.volume_fraction);
    const float scale = 4 / cell_size;
    for (int axis = 0; axis < 3; ++axis) {
        Vec3Rows& gradient = step.gradient[axis];
        PacketRow<float>& slope = step.fraction_slope.axis(axis);
        to_rows(sums[axis + 1], lanes, gradient, slope);
        const PacketRow<float>& offset = stencils.offset.axis(axis);
        MOTE_IVDEP
        for (std::size_t i = 0; i < lanes; ++i) {
            gradient.set(i, (gradient[i] - step.velocity[i] * offset[i]) * scale);
            slope[i] = 4 * (slope[i] - step.volume_fraction[i] * offset[i]);
        }
    }
}

MOTE_KERNEL void particles_to_grid(const PointPacket& packet, const PacketStep& step, float cell_size,
                                   std::uint32_t absent, ParticleBin& bin) {
    const std::size_t lanes = step.lanes();
    const Stencils stencils(packet.place, lanes);
    // Each array holds the value at the middle node, and then the slopes along x, y and z.
    std::array<Vec3Rows, 4> momentum;
    std::array<Vec3Rows, 4> force;
    PacketRow<float> mass;
    PacketRow<float> drag_mass;
    const float density = bin.density;
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        mass[i] = density * packet.volume[i];
        drag_mass[i] = mass[i] * packet.drag[i];
        const Vec3f offset = stencils.offset[i];
        const auto set = [&](std::array<Vec3Rows, 4>& rows, const Vec3f& own, const Vec3f& x, const Vec3f& y,
                             const Vec3f& z) {
            rows[0].set(i, own - (x * offset.x + y * offset.y + z * offset.z));
            rows[1].set(i, x);
            rows[2].set(i, y);
            rows[3].set(i, z);
        };
        const float affine = mass[i] * cell_size;
        set(momentum, step.velocity[i] * mass[i], step.gradient[0][i] * affine, step.gradient[1][i] * affine,
            step.gradient[2][i] * affine);
        const auto [diagonal, across] = step.stress[i] * (-4 / cell_size * packet.volume[i]);
        set(force, packet.acceleration[i] * mass[i], {diagonal.x, across.z, across.y}, {across.z, diagonal.y, across.x},
            {across.y, across.x, diagonal.z});
    }
    static constexpr PacketRow<float> zeros{};
    std::array<std::array<NodeSums, packet_size>, 4> loads;
    for (std::size_t k = 0; k < 4; ++k) {
        to_node_sums(momentum[k], k == 0 ? mass : zeros, lanes, 0, loads[k]);
        to_node_sums(force[k], k == 0 ? drag_mass : zeros, lanes, 1, loads[k]);
    }

    NodeSums* const tile = bin.tile.data();
    Float4 least = splat(scatter_side);
    Float4 most{};
    for (std::size_t i = 0; i < step.count; ++i) {
        if ((absent >> i & 1U) != 0) continue;
        spread(stencils, i, loads[0][i].sums, loads[1][i].sums, loads[2][i].sums, loads[3][i].sums,
               [tile](std::size_t node, Float8 value) { tile[node].sums += value; });
        const Float4 place = with_alpha(packet.place[i], 0);
        least = min(least, place);
        most = max(most, place);
    }
    if (most[0] > 0) bin.touched.include(rgb_of(least), rgb_of(most));
}

MOTE_KERNEL void scatter_point(const Vec3f& place, const NodeSums& load, ParticleBin& bin) {
    Vec3Rows one;
    one.set(0, place);
    spread(Stencils(one, 1), 0, load.sums, Float8{}, Float8{}, Float8{},
           [&](std::size_t node, Float8 value) { bin.tile[node].sums += value; });
}

void find_moments(ParticleBin& bin, const NodeBox& wanted) {
    if (!bin.moments) bin.moments = std::make_unique<TileVelocities>();
    scatter_moments(bin, wanted, *bin.moments);
}

void prefetch_node_sums(const NodeBlock& block) {
    for (const NodeBlock::TileOverlap& overlap : block.tile_overlaps) {
        for_each_line(within_block(overlap.bin->touched, overlap.corner), [&](const Vec3i& node) {
            prefetch_bytes(&overlap.bin->tile[tile_index(overlap.corner + node)], block_side * sizeof(NodeSums));
        });
    }
}

MOTE_KERNEL bool find_velocities(const NodeBlock& block, float seconds, NodeVelocities& velocities) {
    std::array<NodeSums, 64> loads;
    std::array<float, 64> volume_fraction;
    bool is_touched = false;
    for (const NodeBlock::TileOverlap& overlap : block.tile_overlaps) {
        const NodeBox box = within_block(overlap.bin->touched, overlap.corner);
        if (box.is_empty()) continue;
        if (!std::exchange(is_touched, true)) {
            loads = {};
            volume_fraction = {};
        }
        const float volume_of_mass = 1 / overlap.bin->density;
        for_each_line(box, [&](const Vec3i& node) {
            for (std::size_t z = 0; z < block_side; ++z) {
                const NodeSums& own = overlap.bin->tile[tile_index(overlap.corner + node) + z];
                loads[block_index(node) + z].sums += own.sums;
                volume_fraction[block_index(node) + z] += own.sums[3] * volume_of_mass;
            }
        });
    }
    for (std::size_t node = 0; is_touched && node < loads.size(); ++node) {
        // Drag is implicit, so it is stable at any rate.
        const Float8 sums = loads[node].sums;
        const Float4 pushed = low_half(sums) + seconds * high_half(sums);
        velocities[node] = with_alpha(rgb_of(pushed / max(pushed[3], 1e-25F)), volume_fraction[node]);
    }
    return is_touched;
}

}  // namespace mote
