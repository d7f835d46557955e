#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/runtime/archive.hpp"
#include "core/simd/float4.hpp"
#include "core/simd/float8.hpp"
#include "sim/mpm/point_packet.hpp"

namespace mote {

/// Nodes are kept in blocks of 4³, and particles in bins that each reach 2³ blocks: a tile of 8³.
inline constexpr int block_side = 4;
inline constexpr int tile_side = 8;

/// A particle is put in the bin where its place is from 1.5 to 5.5 cells. It may stray half a cell
/// beyond that, and as much again in a step, before its nodes would leave the tile.
inline constexpr float bin_low = 1.5F;
inline constexpr float bin_slack = 0.5F;
inline constexpr float max_cells_per_step = 0.49F;

/// The nodes from `low` to `high`, both included.
struct NodeBox {
    Vec3i low = Vec3i::all(tile_side), high = Vec3i::all(-1);

    bool is_empty() const { return min_component(high - low) < 0; }
    /// The nodes of particles that lie between two places.
    void include(const Vec3f& least, const Vec3f& most) {
        low = min(low, (least - Vec3f::all(0.5F)).as<int>());
        high = max(high, (most - Vec3f::all(0.5F)).as<int>() + Vec3i::all(2));
    }
};

constexpr std::size_t tile_index(const Vec3i& node) {
    const int index = (node.x * tile_side + node.y) * tile_side + node.z;
    return static_cast<std::size_t>(index);
}
constexpr std::size_t block_index(const Vec3i& node) {
    const int index = (node.x * block_side + node.y) * block_side + node.z;
    return static_cast<std::size_t>(index);
}

/// Momentum and mass, then force and mass × drag rate; all for each cubic metre of the cell. Force
/// is kept apart so that a step's length can be chosen after the particles have been spread.
struct alignas(32) NodeSums {
    Float8 sums;

    static NodeSums of(const Vec3f& momentum, float mass, const Vec3f& force, float drag_mass) {
        return {Float8{momentum.x, momentum.y, momentum.z, mass, force.x, force.y, force.z, drag_mass}};
    }
};

/// Velocity, and crowding.
using NodeVelocities = std::array<Float4, 64>;
using TileVelocities = std::array<Float4, 512>;

struct NodeBlock;

/// A grain on its way into a bin.
struct Migrant {
    MaterialPoint material_point;
    std::optional<Vec3> velocity;  ///< If its load is not on the grid yet.
};

/// Grains of one substance, sorted by the bins that they are bound for.
struct MigrationBuffer {
    struct BinGroup {
        Vec3i block;
        std::vector<Migrant> migrants{};
    };

    /// For a place in cells from the origin. Throws Error if that is beyond any bin.
    void add(const Vec3& cells, Migrant migrant);

    std::uint32_t mpm_body = 0;
    std::vector<BinGroup> bin_groups{};
};

/// Nearby particles of one emitter, and what they put on the nodes around them. Since each bin has
/// a tile of its own, bins need no order among themselves.
struct ParticleBin : SlabAllocated<ParticleBin> {
    Vec3i block{};  ///< Its first.
    std::uint32_t mpm_body = 0;
    std::array<NodeBlock*, 8> blocks{};

    std::vector<std::unique_ptr<PointPacket>> packets{};
    std::size_t count = 0;

    NodeBox touched{};  ///< The tile is zero outside it.
    /// Near a sheet: mass times its offset from the node, in cells, and mass.
    std::unique_ptr<TileVelocities> moments{};

    float density = 1;  ///< Of its matter at rest.
    float max_speed = 0;
    float stiffness_scale = 1;

    std::vector<MigrationBuffer::BinGroup*> expected{};  ///< Only while the grid receives.

    alignas(64) std::array<NodeSums, 512> tile{};

    Vec3 first_node() const { return block.as<double>() * block_side; }
    std::size_t count_in(std::size_t packet) const { return min(packet_size, count - packet * packet_size); }
    MaterialPoint material_point(std::size_t i) const { return (*packets[i / packet_size])[i % packet_size]; }
    void add(const MaterialPoint& material_point);
    /// The last takes its place.
    void remove(std::size_t i);
};

/// An obstacle as one node meets it.
struct NodeContact {
    Vec3f normal, velocity;
    float distance;  ///< In cells; negative inside a solid.
    std::uint16_t grid_collider;
    std::uint8_t node;
    bool is_extended, is_crease;  ///< See Wall::Nearness.
};

struct NodeBlock {
    struct TileOverlap {
        const ParticleBin* bin;
        Vec3i corner;  ///< This block's first node in that bin's tile.
    };

    Vec3i block;
    std::vector<TileOverlap> tile_overlaps{};  ///< In an order that depends only on which they are.
    /// For each set of obstacles that some matter meets.
    std::vector<NodeVelocities> velocities{};

    std::vector<NodeContact> contacts{};
    std::uint64_t contacts_epoch = 0;
    bool is_near_sheet = false;
};

/// The blocks that matter reaches, anywhere in space.
class MpmGrid {
public:
    /// `densities` has each substance's.
    MpmGrid(std::size_t collider_sets, std::vector<float> densities)
        : collider_sets_(collider_sets), densities_(std::move(densities)) {}

    const std::vector<std::unique_ptr<ParticleBin>>& bins() const { return bins_; }
    const std::vector<std::unique_ptr<NodeBlock>>& blocks() const { return blocks_; }

    /// Puts their grains in bins, in order.
    void receive(std::span<MigrationBuffer> migrations);
    /// Drops the bins that have neither particles nor a load on the grid, and the blocks of no bin.
    void prune();

    /// Only an empty grid can load.
    void serialize(Archive& archive);

private:
    struct Key {
        Vec3i block;
        std::uint32_t mpm_body;

        friend bool operator==(const Key&, const Key&) = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };

    ParticleBin& bin_at(const Key& key);

    std::size_t collider_sets_;
    std::vector<float> densities_;
    std::vector<std::unique_ptr<ParticleBin>> bins_;
    std::vector<std::unique_ptr<NodeBlock>> blocks_;
    std::unordered_map<Key, ParticleBin*, KeyHash> bin_by_key_;
    std::unordered_map<Key, NodeBlock*, KeyHash> block_by_key_;
};

}  // namespace mote
