#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/geometry/pose.hpp"
#include "core/geometry/primitive_rays.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

/// What a volume does to light.
struct Optics {
    double extinction = 1;  ///< Per metre, at density 1.
    Vec3 albedo{1, 1, 1};
    Vec3 emission{};  ///< Radiance per metre, at density 1.
    double anisotropy = 0;
};

/// A volume, ready to be marched. Its voxels come in bricks of 8³ that share their outer layers,
/// so that a lookup never leaves its brick.
struct Medium {
    static constexpr int brick_side = 8;
    static constexpr int brick_cells = 7;
    static constexpr std::size_t brick_voxels = 512;
    /// Empty space is skipped by cubes of this many bricks, where it can be.
    static constexpr int block_side = 4;

    struct Brick {
        Vec3i origin;  ///< In voxels.
        /// Alpha is the density. The colour is a tint at first; once lit, the light sent to the camera per metre.
        std::array<Float4, brick_voxels> voxels;
        std::vector<Vec3f> velocities{};  ///< Only for the motion layer.
    };

    Optics optics;
    Plane plane = 0;
    Pose placement;  ///< From voxels to the world.
    Vec3i size{};    ///< In bricks.
    std::vector<std::unique_ptr<Brick>> bricks{};
    std::vector<std::int32_t> directory{};  ///< For each place, its brick; else −1, or −2 if its block is empty.

    std::size_t place_of(const Vec3i& brick) const {
        return (static_cast<std::size_t>(brick.x) * size.y + brick.y) * size.z + brick.z;
    }
    Vec3i brick_at(std::size_t place) const {
        return Vector3<std::size_t>{place / size.z / size.y, place / size.z % size.y, place % size.z}.as<int>();
    }
    Bounds voxel_bounds() const { return {{}, (size * brick_cells).as<double>()}; }
    Bounds bounds() const { return placement.to_world(voxel_bounds()); }
    double voxel_size() const { return min_component(placement.scale); }

    /// Drops the bricks that hold nothing, and fills the directory.
    void index();
};

/// A medium's values at the points origin + k × step, for rising k.
class MediumCursor {
public:
    static constexpr int done = std::numeric_limits<int>::max();

    MediumCursor(const Medium& medium, const Vec3& origin, const Vec3& step);

    /// The first k at which there may be something.
    int next() const { return next_; }

    /// The value at `next`, after which that moves on.
    Float4 take() {
        const Vec3f point = here();
        const Vec3i brick = brick_of(point);
        const std::int32_t entry = medium_->directory[medium_->place_of(brick)];
        if (entry < 0) return skip(point, brick, entry == -2 ? Medium::block_side : 1);
        next_ = next_ < last_ ? next_ + 1 : done;

        const Vec3f within = point - (brick * Medium::brick_cells).as<float>();
        const Vec3i low = min(within.as<int>(), Vec3i::all(Medium::brick_cells - 1));
        const Vec3f share = within - low.as<float>();
        const Float4* const corner = &medium_->bricks[entry]->voxels[low.x << 6 | low.y << 3 | low.z];
        const auto along_z = [&](int offset) { return mix(corner[offset], corner[offset + 1], share.z); };
        return mix(mix(along_z(0), along_z(8), share.y), mix(along_z(64), along_z(72), share.y), share.x);
    }

    /// Of the voxel nearest to `next`.
    Vec3 velocity() const;

private:
    Vec3f here() const { return min(max(start_ + step_ * static_cast<float>(next_ - first_), Vec3f{}), limit_); }
    Vec3i brick_of(const Vec3f& point) const {
        return min((point * (1.0F / Medium::brick_cells)).as<int>(), medium_->size - Vec3i::all(1));
    }
    Float4 skip(const Vec3f& point, const Vec3i& brick, int bricks);

    const Medium* medium_;
    Vec3f start_{}, step_{}, limit_;  // In voxels.
    int first_ = 0;
    int next_ = done;
    int last_ = -1;
};

}  // namespace mote
