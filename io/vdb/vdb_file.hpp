#pragma once

// This header is only for the few source files that include OpenVDB.

#include <openvdb/openvdb.h>

#include <filesystem>

#include "core/grids/sparse_grid.hpp"
#include "io/files/staged_file.hpp"
#include "io/points/point_table.hpp"
#include "io/vdb/vdb_grid_selection.hpp"

namespace mote {

/// Must be called before any other use of OpenVDB. Later calls do nothing.
void initialize_openvdb();

/// A VDB file whose layout has been checked, and whose grids are read one at a time. Errors name the file.
class VdbFile {
public:
    explicit VdbFile(const std::filesystem::path& path);

    const VdbLayout& layout() const { return layout_; }
    /// Reads the grid at `index` in the layout, which must have a `value_type`. A half grid is returned as floats.
    openvdb::GridBase::Ptr read(std::size_t index) const;

private:
    std::string name_;
    SharedBytes bytes_;
    VdbLayout layout_;
};

/// Writes a VDB file. The same grids always give the same bytes.
/// `is_dense` says that nearly all voxels are active, so that picking them out would only take time.
void write_grids(const openvdb::GridCPtrVec& grids, StagedFile& file, bool is_dense = false);

/// Returns a point grid's points, in `id` order if they have ids. Returns nothing for any other grid.
std::optional<PointTable> points_of(const openvdb::GridBase& grid);

/// Reads the fog volume or the level set that `choose_grid` picks. Errors name the file.
openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, GridKind kind, const std::string& name);

/// Converts a SparseGrid to an OpenVDB grid, freeing the source's leaves as it goes.
openvdb::FloatGrid::Ptr convert_grid(SparseGrid& source);

}  // namespace mote
