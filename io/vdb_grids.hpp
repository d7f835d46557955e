#pragma once

// For the few files that include OpenVDB.

#include <openvdb/openvdb.h>

#include <filesystem>
#include <functional>

#include "core/sparse_grid.hpp"
#include "io/points/point_table.hpp"
#include "io/staged_file.hpp"

namespace mote {

/// Before any other use of the library.
void start_openvdb();

/// Errors name the file.
openvdb::GridPtrVecPtr read_grids(const std::filesystem::path& path);

/// The same grids always give the same bytes.
void write_grids(const openvdb::GridCPtrVec& grids, StagedFile& file);

/// None unless it is a grid of points. They come in `id` order, if they have one.
std::optional<PointTable> points_of(const openvdb::GridBase& grid);

/// Among the file's grids that `suits` accepts, that with the name, or with no name the first.
/// Errors name the file, and call such a grid a `kind`.
openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, const std::string& name, std::string_view kind,
                                 const std::function<bool(const openvdb::GridBase&)>& suits);

/// Frees the leaves as it goes.
openvdb::FloatGrid::Ptr convert_grid(SparseGrid& source);

}  // namespace mote
