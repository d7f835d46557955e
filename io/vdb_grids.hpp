#pragma once

// For the few files that include OpenVDB.

#include <openvdb/openvdb.h>

#include <filesystem>
#include <functional>

#include "core/sparse_grid.hpp"

namespace mote {

/// Among the file's grids that `suits` accepts, that with the name, or with no name the first.
/// Errors name the file, and call such a grid a `kind`.
openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, const std::string& name, std::string_view kind,
                                 const std::function<bool(const openvdb::GridBase&)>& suits);

/// Frees the leaves as it goes.
openvdb::FloatGrid::Ptr convert_grid(SparseGrid& source);

}  // namespace mote
