#pragma once

// For the few files that include OpenVDB.

#include <openvdb/openvdb.h>

#include <filesystem>

#include "core/grids/sparse_grid.hpp"
#include "io/files/staged_file.hpp"
#include "io/points/point_table.hpp"
#include "io/vdb/vdb_grid_selection.hpp"

namespace mote {

/// Before any other use of the library.
void initialize_openvdb();

/// A file whose layout has been checked, and whose grids are read one at a time. Errors name the file.
class VdbFile {
public:
    explicit VdbFile(const std::filesystem::path& path);

    const VdbLayout& layout() const { return layout_; }
    /// For a grid that has a `value_type`. A grid of halves comes as one of floats.
    openvdb::GridBase::Ptr read(std::size_t index) const;

private:
    std::string name_;
    SharedBytes bytes_;
    VdbLayout layout_;
};

/// The same grids always give the same bytes.
void write_grids(const openvdb::GridCPtrVec& grids, StagedFile& file);

/// None unless it is a grid of points. They come in `id` order, if they have one.
std::optional<PointTable> points_of(const openvdb::GridBase& grid);

/// The fog volume or the level set that `choose_grid` picks. Errors name the file.
openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, GridKind kind, const std::string& name);

/// Frees the leaves as it goes.
openvdb::FloatGrid::Ptr convert_grid(SparseGrid& source);

}  // namespace mote
