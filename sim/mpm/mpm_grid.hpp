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

/// Nodes are kept in blocks of 4³. Particles are kept in bins, each of which reaches 2³ blocks: a tile of 8³ nodes.
inline constexpr int block_side = 4;
inline constexpr int scatter_side = 8;

/// A particle goes in the bin whose first node is 1.5 to 5.5 cells below it on each axis. It may stray half a cell
/// beyond that, and as much again in a step, before its stencil would leave the tile.
inline constexpr float bin_low = 1.5F;
inline constexpr float bin_slack = 0.5F;
inline constexpr float max_cells_per_step = 0.49F;

/// The nodes from `low` to `high`, both included.
struct NodeBox {
    Vec3i low = Vec3i::all(scatter_side), high = Vec3i::all(-1);

    bool is_empty() const { return min_component(high - low) < 0; }
    void include(const Vec3i& node) {
        low = min(low, node);
        high = max(high, node);
    }
    /// Grows the box to hold the stencils of all particles between two positions.
    void include(const Vec3f& least, const Vec3f& most) {
        low = min(low, (least - Vec3f::all(0.5F)).as<int>());
        high = max(high, (most - Vec3f::all(0.5F)).as<int>() + Vec3i::all(2));
    }
};

constexpr std::size_t tile_index(const Vec3i& node) {
    const int index = (node.x * scatter_side + node.y) * scatter_side + node.z;
    return static_cast<std::size_t>(index);
}
constexpr std::size_t block_index(const Vec3i& node) {
    const int index = (node.x * block_side + node.y) * block_side + node.z;
    return static_cast<std::size_t>(index);
}

/// What particles scatter to one node: momentum and mass, then force and mass × drag rate, all per cubic metre of the
/// cell. Force is kept apart so that a step's length can be chosen after the particles have been scattered.
struct alignas(32) NodeSums {
    Float8 sums;

    static NodeSums of(const Vec3f& momentum, float mass, const Vec3f& force, float drag_mass) {
        return {Float8{momentum.x, momentum.y, momentum.z, mass, force.x, force.y, force.z, drag_mass}};
    }
};

/// Each node's velocity, with its volume fraction as the fourth component.
using NodeVelocities = std::array<Float4, 64>;
using TileVelocities = std::array<Float4, 512>;

struct NodeBlock;

/// A material point on its way into a bin.
struct Migrant {
    MaterialPoint material_point;
    std::optional<Vec3> velocity;  ///< Set if the point has not yet been scattered to the grid.
};

/// Migrating material points of one MPM body, grouped by the bins that they are bound for.
struct MigrationBuffer {
    struct BinGroup {
        Vec3i block;
        std::vector<Migrant> migrants{};
    };

    /// Adds a migrant at a position in cells from the origin. Throws Error if no bin can lie that far out.
    void add(const Vec3& cells, Migrant migrant);

    std::uint32_t mpm_body = 0;
    std::vector<BinGroup> bin_groups{};
};

/// Nearby material points of one emitter, and the sums that they scatter to the nodes around them. Each bin has a tile
/// of its own, so bins can be stepped in parallel and in any order.
struct ParticleBin : SlabAllocated<ParticleBin> {
    Vec3i block{};  ///< The coordinates of the tile's first block.
    std::uint32_t mpm_body = 0;
    std::array<NodeBlock*, 8> blocks{};

    std::vector<std::unique_ptr<PointPacket>> packets{};
    std::size_t count = 0;

    NodeBox touched{};  ///< The tile is zero outside this box.
    /// The first moment of mass, in cells, and then the mass of each node whose contacts need them. Null if none does.
    std::unique_ptr<TileVelocities> moments{};

    float density = 1;  ///< The density of the material at rest.
    float max_speed = 0;
    float stiffness_scale = 1;

    std::vector<MigrationBuffer::BinGroup*> expected{};  ///< Incoming groups, during `MpmGrid::receive` only.

    alignas(64) std::array<NodeSums, 512> tile{};

    Vec3 first_node() const { return block.as<double>() * block_side; }
    std::size_t count_in(std::size_t packet) const { return min(packet_size, count - packet * packet_size); }
    MaterialPoint material_point(std::size_t i) const { return (*packets[i / packet_size])[i % packet_size]; }
    void add(const MaterialPoint& material_point);
    /// Removes point `i` by moving the last point into its place.
    void remove(std::size_t i);
};

/// The contact between one grid node and one face of a collider.
struct NodeContact {
    Vec3f normal, velocity;
    float distance;  ///< In cells; negative inside a solid.
    std::uint16_t grid_collider;
    std::uint8_t node;
    bool is_extended, is_crease;  ///< See ColliderDistance::SurfaceDistance.
};

/// A block of 4³ grid nodes, with their velocities and collider contacts.
struct NodeBlock {
    /// A bin whose tile covers this block.
    struct TileOverlap {
        const ParticleBin* bin;
        Vec3i corner;  ///< This block's first node in that bin's tile.
    };

    Vec3i block;
    std::vector<TileOverlap> tile_overlaps{};  ///< Sorted, so that sums do not depend on the order of insertion.
    /// The node velocities for each collider set of the GridBoundary.
    std::vector<NodeVelocities> velocities{};

    std::vector<NodeContact> contacts{};
    std::uint64_t contacts_epoch = 0;
    bool is_near_sheet = false;
    /// Bounds the nodes that may touch a collider before the contacts are next found. Only they need a centre of mass.
    NodeBox touching_nodes{};
};

/// The sparse, unbounded MPM grid: hash maps of the bins and node blocks that material reaches.
class MpmGrid {
public:
    /// `densities` holds the rest density of each MPM body.
    MpmGrid(std::size_t collider_sets, std::vector<float> densities)
        : collider_sets_(collider_sets), densities_(std::move(densities)) {}

    const std::vector<std::unique_ptr<ParticleBin>>& bins() const { return bins_; }
    const std::vector<std::unique_ptr<NodeBlock>>& blocks() const { return blocks_; }

    /// Puts the buffers' points in their bins, in the order of the buffers.
    void receive(std::span<MigrationBuffer> migrations);
    /// Drops the bins that have neither particles nor sums in their tile, and the blocks that no bin reaches.
    void prune();

    /// The grid must be empty when it is loaded.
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
