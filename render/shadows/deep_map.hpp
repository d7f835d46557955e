#pragma once

#include "core/prefetch.hpp"
#include "render/film/tile.hpp"
#include "render/stage.hpp"

namespace mote {

/// How a light sees: along `pose`'s Z axis, in parallel or from its position.
struct LightView {
    Pose pose;
    bool is_perspective;

    /// Across, up and along; the first two divided by the last in perspective.
    Vec3 project(const Vec3& point) const {
        const Vec3 local = pose.turn_back(point - pose.position);
        if (!is_perspective) return local;
        const double scale = 1 / greater(local.z, 1e-12);
        return {local.x * scale, local.y * scale, local.z};
    }
    Vec3 unproject(const Vec3& seen) const {
        return pose.position + pose.turn(is_perspective ? Vec3{seen.x * seen.z, seen.y * seen.z, seen.z} : seen);
    }
};

/// For each voxel of a brick.
using BrickShares = std::array<float, Medium::brick_voxels>;

/// The share of one light that gets through lit particles and volumes, on a grid that is aligned
/// with the light (Lokovic and Veach 2000, "Deep shadow maps"). Where a few particles cast it, only the nodes at which
/// it changes are stored.
class DeepMap {
public:
    /// `bounds` are in the view's coordinates, and are cut into `cells`. It is empty until it is built.
    DeepMap(const Stage& stage, const LightView& view, const Bounds& bounds, const Vec3i& cells);

    /// About how much memory `build` will take.
    double bytes() const;
    void build(const Stage& stage);

    const LightView& view() const { return view_; }

    float at(const Vec3& point) const {
        const Vec3 place = to_grid(point);
        if (!(min_component(place) > 0 && place.x < size_.x - 1 && place.y < size_.y - 1)) return 1;
        const Vec3 within{place.x, place.y, lesser(place.z, size_.z - 1.001)};
        const Vec3i low = within.as<int>();
        const Vec3f share = (within - low.as<double>()).as<float>();
        const auto along = [&](int x, int y) {
            if (sparse_changes_) return sparse_at(low + Vec3i{x, y, 0}, share.z);
            const float* const node = &nodes_[column_of(low.x + x, low.y + y) + static_cast<std::size_t>(low.z)];
            return mix(node[0], node[1], share.z);
        };
        return mix(mix(along(0, 0), along(1, 0), share.x), mix(along(0, 1), along(1, 1), share.x), share.y);
    }

    /// Starts to read what `at` will need.
    void prefetch(const Vec3& point) const {
        if (sparse_changes_) return;
        const Vec3i low = min(max(to_grid(point), Vec3{}), (size_ - Vec3i::all(2)).as<double>()).as<int>();
        for (int corner = 0; corner < 4; ++corner)
            prefetch_bytes(&nodes_[column_of(low.x + corner % 2, low.y + corner / 2) + static_cast<std::size_t>(low.z)],
                           1);
    }

    /// `at` for a brick's voxels, which `placement` takes to the world. Only where a volume casts a shadow.
    void at_voxels(const Pose& placement, BrickShares& shares) const;

private:
    /// A particle's disc, in cells.
    struct Blot {
        Vec3 centre;
        double radius_x, radius_y;
        double opacity;
        Vec3 travel;  // Across the light, in half the shutter.

        Bounds bounds() const { return Bounds::around(centre, abs(travel) + Vec3{radius_x + 1, radius_y + 1, 0}); }
        double covers(const Vec3& offset) const;
    };

    /// A node of a sparse map. Those behind it in its column have its value too.
    struct Change {
        std::uint32_t node;  // As `column_of` counts.
        float value;
    };

    Vec3 to_grid(const Vec3& point) const { return (view_.project(point) - corner_) * cells_per_unit_; }
    std::size_t column_of(int x, int y) const { return (static_cast<std::size_t>(y) * size_.x + x) * size_.z; }
    Blot blot_of(const Stage& stage, const SpriteSet& sprites, std::size_t particle) const;
    void add_sprites(const Stage& stage, const SpriteSet& sprites);
    void add_blot(const Blot& blot, const Tile& tile);
    /// None if the map is better stored whole.
    std::optional<double> count_changes(const Stage& stage) const;
    void finish_sparse_tile(std::vector<Change>& changes) const;
    /// That share of the way from a node to the one behind it.
    float sparse_at(const Vec3i& node, float share) const;
    void finish_column(std::span<const Medium> media, int x, int y);

    LightView view_;
    Vec3i size_;
    Vec3 cells_per_unit_;
    Vec3 corner_;
    Buffer<float> nodes_;                     // Each one's own optical depth at first.
    std::optional<double> sparse_changes_;    // About how many a sparse map has; none for a dense one.
    std::vector<std::vector<Change>> tiles_;  // Of a sparse map, in place of the nodes.
};

}  // namespace mote
