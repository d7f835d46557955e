#pragma once

#include "core/simd/prefetch.hpp"
#include "render/film/tile.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// A light's projection along `pose`'s Z axis: orthographic, or perspective from its position.
struct LightView {
    Pose pose;
    bool is_perspective;

    /// Returns light-space coordinates, with z the depth. In perspective, x and y are divided by z.
    Vec3 project(const Vec3& point) const {
        const Vec3 local = pose.inverse_rotate(point - pose.position);
        if (!is_perspective) return local;
        const double scale = 1 / max(local.z, 1e-12);
        return {local.x * scale, local.y * scale, local.z};
    }
    Vec3 unproject(const Vec3& light_space) const {
        return pose.position + pose.rotate(is_perspective ? Vec3{light_space.x * light_space.z,
                                                                 light_space.y * light_space.z, light_space.z}
                                                          : light_space);
    }
};

/// One float for each voxel of a brick.
using BrickScalars = std::array<float, Medium::brick_voxels>;

/// One light's transmittance through lit particles and volumes, on a grid that is aligned with the light (Lokovic and
/// Veach 2000, "Deep shadow maps"). Occluders add optical depth to the nodes, and a running product along each column
/// turns that into transmittance, which never rises with depth. If only a few particles cast shadows, only the nodes at
/// which it changes are stored.
class DeepShadowMap {
public:
    /// `bounds` are in light space, and are cut into `cells`. The map is empty until `build` is called.
    DeepShadowMap(const RenderScene& scene, const LightView& view, const Bounds& bounds, const Vec3i& cells);

    /// Estimates how much memory `build` will take.
    double bytes() const;
    void build(const RenderScene& scene);

    const LightView& view() const { return view_; }

    float at(const Vec3& point) const {
        const Vec3 place = to_grid(point);
        if (!(min_component(place) > 0 && place.x < size_.x - 1 && place.y < size_.y - 1)) return 1;
        const Vec3 within{place.x, place.y, min(place.z, size_.z - 1.001)};
        const Vec3i low = within.as<int>();
        const Vec3f fraction = (within - low.as<double>()).as<float>();
        const auto along = [&](int x, int y) {
            if (sparse_node_count_) return sparse_at(low + Vec3i{x, y, 0}, fraction.z);
            const float* const node = &nodes_[column_of(low.x + x, low.y + y) + static_cast<std::size_t>(low.z)];
            return lerp(node[0], node[1], fraction.z);
        };
        return lerp(lerp(along(0, 0), along(1, 0), fraction.x), lerp(along(0, 1), along(1, 1), fraction.x), fraction.y);
    }

    /// Prefetches the nodes that `at` will read.
    void prefetch(const Vec3& point) const {
        if (sparse_node_count_) return;
        const Vec3i low = min(max(to_grid(point), Vec3{}), (size_ - Vec3i::all(2)).as<double>()).as<int>();
        for (int corner = 0; corner < 4; ++corner)
            prefetch_bytes(&nodes_[column_of(low.x + corner % 2, low.y + corner / 2) + static_cast<std::size_t>(low.z)],
                           1);
    }

    /// Evaluates `at` for a brick's voxels, which `placement` takes to the world. The map must be dense, as it is
    /// whenever a volume casts a shadow.
    void at_voxels(const Pose& placement, BrickScalars& transmittances) const;

private:
    /// A particle's disc as the light sees it, in cells.
    struct ShadowSplat {
        Vec3 centre;
        double radius_x, radius_y;
        double opacity;
        Vec3 travel;  // The displacement across the map in half the shutter interval.

        Bounds bounds() const { return Bounds::around(centre, abs(travel) + Vec3{radius_x + 1, radius_y + 1, 0}); }
        double coverage(const Vec3& offset) const;
    };

    /// A node of a sparse map. Its value holds along its column up to the next stored node.
    struct SparseNode {
        std::uint32_t node;  // The index that the node would have in a dense map.
        float value;
    };

    Vec3 to_grid(const Vec3& point) const { return (view_.project(point) - corner_) * cells_per_unit_; }
    std::size_t column_of(int x, int y) const { return (static_cast<std::size_t>(y) * size_.x + x) * size_.z; }
    ShadowSplat splat_of(const RenderScene& scene, const SpriteSet& sprites, std::size_t particle) const;
    void add_sprites(const RenderScene& scene, const SpriteSet& sprites);
    void add_splat(const ShadowSplat& splat, const Tile& tile);
    /// Estimates the size of a sparse map. Returns nothing if the map is better stored dense.
    std::optional<double> estimate_sparse_nodes(const RenderScene& scene) const;
    void finish_sparse_tile(std::vector<SparseNode>& sparse_nodes) const;
    /// Returns the transmittance `fraction` of the way from a node to the one behind it.
    float sparse_at(const Vec3i& node, float fraction) const;
    void finish_column(std::span<const Medium> media, int x, int y);

    LightView view_;
    Vec3i size_;
    Vec3 cells_per_unit_;
    Vec3 corner_;
    Buffer<float> nodes_;                         // Optical depths during `build`, then transmittances.
    std::optional<double> sparse_node_count_;     // The estimated size of a sparse map; unset if dense.
    std::vector<std::vector<SparseNode>> tiles_;  // A sparse map's nodes by tile, in place of `nodes_`.
};

}  // namespace mote
