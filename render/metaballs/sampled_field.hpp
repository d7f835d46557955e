#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "core/sparse_grid.hpp"
#include "render/metaballs/balls.hpp"

namespace mote {

inline bool comes_before(const Vec3i& a, const Vec3i& b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); }

/// The metaball field at voxel centres, wherever it may lie between a floor and a ceiling.
///
/// Space is halved until a cube is known to be wholly below the floor, and is dropped; or wholly
/// above the ceiling, and becomes a tile; or is one leaf. Time and memory thus follow the
/// particles and not the distances between them. A dropped cube or a tile also has that property
/// one voxel beyond its sides.
class SampledField {
public:
    struct Leaf {
        Vec3i origin;
        PacketList packets;                         ///< The balls that reach the leaf or one voxel beyond.
        std::unique_ptr<SparseGrid::Leaf> samples;  ///< Null if all are at or above the ceiling.
    };

    /// A ball in a leaf's coordinates: voxels from its origin.
    struct LocalBall {
        Vec3f position;
        float sharpness;
    };

    /// Throws Error if the grid would not fit in memory or in 32-bit coordinates.
    SampledField(const Balls& balls, double voxel_size, float floor, float ceiling);

    const Balls& balls() const { return balls_; }
    double voxel_size() const { return voxel_size_; }
    /// In the order of `comes_before`.
    const std::vector<Leaf>& leaves() const { return leaves_; }
    std::vector<Leaf> take_leaves() { return std::move(leaves_); }
    const std::vector<SparseGrid::Tile>& tiles() const { return tiles_; }

    /// Null if there is no such leaf.
    const Leaf* find_leaf(const Vec3i& origin) const;
    bool is_in_tile(const Vec3i& voxel) const;

    LocalBall local_ball(const Vec3i& origin, std::uint32_t packet, int lane) const {
        const BallPacket& balls = balls_.packet(packet);
        return {(balls.position.lane(lane).as<double>() * voxels_per_metre_ - origin.as<double>()).as<float>(),
                static_cast<float>(balls.sharpness[lane] * square(voxel_size_))};
    }

private:
    class Builder;

    const Balls& balls_;
    double voxel_size_;
    double voxels_per_metre_;
    std::vector<Leaf> leaves_;
    std::vector<SparseGrid::Tile> tiles_;
};

}  // namespace mote
