#pragma once

#include <optional>

#include "core/grids/sparse_grid.hpp"
#include "core/grids/vector_field.hpp"
#include "render/render_scene.hpp"
#include "volumes/metaball_settings.hpp"

namespace mote {

/// A medium has at most this many brick slots, which take 128 MB of directory.
inline constexpr double max_brick_slots = 32e6;

/// Voxelises particles. Each adds its opacity × its kernel, smeared over the shutter interval; the kernel and the sum
/// are capped at 1. Without a voxel size, one is chosen that the image can resolve and that fits a fixed budget. Throws
/// Error if a given one needs too much memory.
Medium make_particle_medium(const RenderScene& scene, const EmitterSet& emitters, const MetaballSettings& metaballs,
                            std::optional<double> voxel_size);

/// Voxelises small sprites as the medium that light meets among them. Each adds its cross section, its `shadow_opacity`
/// × its disc's area, to the extinction. The voxels are at least `voxel_size` wide.
Medium make_dust_medium(const RenderScene& scene, std::vector<std::uint32_t> particles, const SpriteSet& sprites,
                        double voxel_size);
/// Returns the optical depth that a sprite's own share of a dust medium puts in the way of the light that reaches it.
double dust_self_depth(double cross_section, double voxel_size);

/// Throws an Error that starts with `name` if the grid is too large for a medium.
void check_grid_size(const PlacedGrid& grid, const std::string& name);
Medium make_grid_medium(const PlacedGrid& grid);

/// A leaf of a sparse grid that holds a medium's voxels as they are.
struct ColorLeaf {
    Vec3i origin;
    std::array<Float4, SparseGrid::leaf_voxels> values;
};

Medium make_color_medium(const Pose& placement, std::span<const std::unique_ptr<ColorLeaf>> leaves);
/// Gives a file's medium a flow: that of its `velocity` grid, which may be null, and that of its placement. `file_pose`
/// takes the medium's voxels to the file's coordinates, in which both are looked up.
void add_flow(Medium& medium, const VectorField* velocity, const Pose& file_pose, double velocity_scale,
              const std::function<Vec3(const Vec3&)>& placement_velocity, double half_shutter);

}  // namespace mote
