#pragma once

#include <filesystem>

#include "io/points/point_table.hpp"

namespace mote {

/// A VDB grid of any numeric type, read by value: whether that is stored in a voxel, in a tile or
/// as the background. Safe to read from several threads.
class VoxelGrid {
public:
    /// The sides of the tree's cells, from the root's children down to the leaves.
    static constexpr std::array cell_sides{4096, 128, 8};

    /// A voxel's scalar or vector value, and its active state.
    struct Value {
        Vec3 parts;  ///< Components beyond the grid's `width` are 0.
        bool is_active;
    };

    virtual ~VoxelGrid() = default;

    /// The origins of the largest cells. Outside them is the background.
    virtual std::vector<Vec3i> roots() const = 0;
    /// Returns the value of the cell of side `cell_sides[level]`, if it is one tile or background; otherwise nothing.
    virtual std::optional<Value> constant_over(const Vec3i& origin, std::size_t level) const = 0;
    /// Reads the 8³ voxels at `origin`, in the order of SparseGrid::index_of.
    virtual void read_leaf(const Vec3i& origin, std::span<Value, 512> values) const = 0;
    virtual Vec3 world_position(const Vec3& index) const = 0;

    std::string name, value_type, grid_class;
    int width = 1;
    Vec3 background{}, voxel_size{};
    std::uint64_t active_voxels = 0;
    Bounds bounds;  ///< The world-space bounds of the active voxels' centres.
};

/// Everything in a VDB file: its voxel grids and its grids of points.
struct VdbContents {
    struct NamedPoints {
        std::string name;
        PointTable table;
    };

    std::vector<std::shared_ptr<const VoxelGrid>> grids;
    std::vector<NamedPoints> points;
    std::vector<std::string> skipped;  ///< The grids of types that mote does not read.
};

/// Throws an Error that names the file.
VdbContents read_vdb_contents(const std::filesystem::path& path);

/// True if a VDB file has grids of points and no others. Throws an Error that names the file.
bool has_only_point_grids(const std::filesystem::path& path);

}  // namespace mote
