#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/pose.hpp"
#include "core/geometry/ray_interval.hpp"
#include "core/runtime/huge_pages.hpp"
#include "core/simd/float8.hpp"
#include "render/film/deep_tile.hpp"
#include "render/lights/light_set.hpp"

namespace mote {

/// What a volume does to light.
struct MediumCoefficients {
    double extinction = 1;  ///< Per metre, at density 1.
    Vec3 albedo{1, 1, 1};
    Vec3 emission{};  ///< Radiance per metre, at density 1.
    double anisotropy = 0;
};

/// A volume, ready to be marched. Its voxels come in bricks of 8³ that share their outer layers,
/// so that a lookup never leaves its brick.
struct Medium {
    static constexpr int brick_cells = 7;
    static constexpr std::size_t brick_voxels = 512;
    /// Empty space is skipped by cubes of this many bricks, where it can be.
    static constexpr int block_side = 4;

    struct Brick : SlabAllocated<Brick> {
        Vec3i origin;  ///< In voxels.
        /// Alpha is the density. The colour is a tint at first; once lit, the light sent to the camera per metre.
        alignas(64) std::array<Float4, brick_voxels> voxels;
        std::vector<Vec3f> velocities{};  ///< Only for the motion layer.
    };

    MediumCoefficients coefficients;
    LayerIndex layer = 0;
    Pose placement;  ///< From voxels to the world.
    Vec3i size{};    ///< In bricks.
    std::vector<std::unique_ptr<Brick>> bricks{};
    std::vector<std::int32_t> directory{};  ///< For each place, its brick; else −1, or −2 if its block is empty.

    /// If set, the colours are only that lamp's light, and still lack its falloff; see lamp_falloff.hpp.
    std::optional<PunctualLight> light{};

    std::size_t index_of(const Vec3i& brick) const {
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

/// Steps through a medium are taken this many at a time, so that they vectorise and overlap.
inline constexpr int steps_per_batch = 32;

/// A medium's values at the points origin + k × step, for rising k.
class MediumCursor {
public:
    static constexpr int done = std::numeric_limits<int>::max();

    MediumCursor() = default;
    MediumCursor(const Medium& medium, const Vec3& origin, const Vec3& step);

    /// The first k at which there may be something.
    int next() const { return next_; }

    using StepBatch = std::array<Float4, steps_per_batch>;

    /// The values from k on, which is not beyond `next`. That then moves past them.
    void sample_batch(int k, StepBatch& values);

    /// Of the voxel nearest to step k.
    Vec3 velocity(int k) const;

private:
    Vec3f point_at(int k) const { return min(max(start_ + step_ * static_cast<float>(k - first_), Vec3f{}), limit_); }
    Vec3i brick_of(const Vec3f& point) const {
        return min((point * (1.0F / Medium::brick_cells)).as<int>(), medium_->size - Vec3i::all(1));
    }
    void skip_empty_space();

    const Medium* medium_ = nullptr;
    Vec3f start_{}, step_{}, limit_;  // In voxels.
    Vec3f steps_per_voxel_{};
    int first_ = 0;
    int next_ = done;
    int last_ = -1;
};

}  // namespace mote
