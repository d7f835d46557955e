#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "core/grids/sparse_grid.hpp"
#include "render/metaballs/metaball_set.hpp"

namespace mote {

inline bool lexicographic_less(const Vec3i& a, const Vec3i& b) {
    return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

/// The metaball field at voxel centres, wherever it may lie between a floor and a ceiling.
///
/// Space is halved until a cube is known to be wholly below the floor, and is dropped; or wholly
/// above the ceiling, and becomes a tile; or is one leaf. Time and memory thus follow the
/// particles and not the distances between them. A dropped cube or a tile also has that property
/// one voxel beyond its sides.
class SampledField {
public:
    /// A block of 8³ voxels in which the field may lie between the floor and the ceiling.
    struct Leaf {
        Vec3i origin;
        PacketList packets;                         ///< The balls that reach the leaf or one voxel beyond.
        std::unique_ptr<SparseGrid::Leaf> samples;  ///< The samples are null if all are at or above the ceiling.
    };

    /// A ball in a leaf's coordinates: voxels from its origin.
    struct LeafSpaceBall {
        Vec3f position;
        float inverse_radius_squared;
    };

    /// Throws Error if the grid would not fit in memory or in 32-bit coordinates.
    SampledField(const MetaballSet& balls, double voxel_size, float floor, float ceiling);

    const MetaballSet& balls() const { return balls_; }
    double voxel_size() const { return voxel_size_; }
    /// The leaves are sorted by origin, with `lexicographic_less`.
    const std::vector<Leaf>& leaves() const { return leaves_; }
    std::vector<Leaf> take_leaves() { return std::move(leaves_); }
    const std::vector<SparseGrid::Tile>& tiles() const { return tiles_; }

    /// Returns null if no leaf has that origin.
    const Leaf* find_leaf(const Vec3i& origin) const;
    bool is_in_tile(const Vec3i& voxel) const;

    LeafSpaceBall leaf_space_ball(const Vec3i& origin, std::uint32_t packet, int lane) const {
        const MetaballPacket& balls = balls_.packet(packet);
        return {(balls.position.lane(lane).as<double>() * voxels_per_metre_ - origin.as<double>()).as<float>(),
                static_cast<float>(balls.inverse_radius_squared[lane] * square(voxel_size_))};
    }

private:
    class Builder;

    const MetaballSet& balls_;
    double voxel_size_;
    double voxels_per_metre_;
    std::vector<Leaf> leaves_;
    std::vector<SparseGrid::Tile> tiles_;
};

}  // namespace mote
