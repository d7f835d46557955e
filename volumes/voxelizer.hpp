#pragma once

#include <array>
#include <functional>
#include <limits>

#include "core/grids/sparse_grid.hpp"
#include "volumes/metaball_set.hpp"

namespace mote {

/// The sums of the balls' kernels over a block of 8³ voxels, as rows of eight along Z.
struct BlockSums {
    /// One row's values of the field.
    struct Row {
        Float8 field;
    };
    using Rows = std::array<Row, 64>;
    /// The colours or the velocities of the balls, each times its kernel.
    using WeightedRows = std::array<Vec3x8, 64>;

    Rows rows{};
    WeightedRows* colors = nullptr;      ///< If set, these are summed too.
    WeightedRows* velocities = nullptr;  ///< If set, these are summed too.

    float field(std::size_t voxel) const { return rows[voxel / 8].field[voxel % 8]; }
    /// Returns the balls' weighted mean at a voxel, or 0 where there is none.
    Vec3f mean(const WeightedRows& sums, std::size_t voxel) const {
        return field(voxel) > 1e-30F ? sums[voxel / 8].lane(static_cast<int>(voxel % 8)) * (1 / field(voxel)) : Vec3f{};
    }
};

/// Sums metaballs into blocks of 8³ voxels. Level sets, VDB grids and the smoke in pictures are all made with it.
///
/// It finds the blocks by halving space, with bounds on the field in each cube, so time and memory follow the particles
/// and not the distances between them. One thread sums each block, in the set's own order.
class Voxelizer {
public:
    /// Where the voxels and the blocks lie.
    struct Lattice {
        double voxel_size;
        int block_pitch = SparseGrid::leaf_side;  ///< In voxels. At 7, neighbouring blocks share their outer voxels.
        Vec3 offset{};                            ///< Where voxel 0 lies, in whole voxels from the world's origin.
    };
    /// The values of the field that matter. Blocks that lie wholly below or above them need no sums.
    struct FieldRange {
        float floor = 0;
        float ceiling = std::numeric_limits<float>::infinity();
    };
    /// A ball in a block's coordinates: voxels from its origin.
    struct LocalBall {
        Vec3f position;
        float inverse_radius_squared, bias;
    };
    using VisitBlock = std::function<void(const Vec3i& origin, PacketList packets)>;
    using VisitTile = std::function<void(const SparseGrid::Tile& tile)>;

    static constexpr int largest_coordinate = 1 << 28;

    Voxelizer(const MetaballSet& balls, const Lattice& lattice)
        : balls_(balls), lattice_(lattice), voxels_per_metre_(1 / lattice.voxel_size) {}

    const MetaballSet& balls() const { return balls_; }
    double voxel_size() const { return lattice_.voxel_size; }

    /// Visits each block in which the field may lie in `range`, with the balls that reach it or one voxel beyond, and
    /// each cube in which it is above that. The calls come from several threads at once. Throws Error if the voxels
    /// would pass `largest_coordinate`.
    void for_each_block(const FieldRange& range, const VisitBlock& visit_block, const VisitTile& visit_tile = {}) const;
    /// Adds a block's balls to `sums`. Stops early and returns false if every voxel reaches the ceiling.
    bool sum_block(const Vec3i& origin, std::span<const PacketRef> packets, BlockSums& sums,
                   float ceiling = std::numeric_limits<float>::infinity()) const;

    LocalBall local_ball(const Vec3i& origin, std::uint32_t packet, int lane) const {
        const MetaballPacket& balls = balls_.packet(packet);
        return {(balls.position.lane(lane).as<double>() * voxels_per_metre_ - (lattice_.offset + origin.as<double>()))
                    .as<float>(),
                static_cast<float>(balls.inverse_radius_squared[lane] * square(lattice_.voxel_size)), balls.bias[lane]};
    }

private:
    class Subdivision;

    const MetaballSet& balls_;
    Lattice lattice_;
    double voxels_per_metre_;
};

}  // namespace mote
