#pragma once

// For the few files that include OpenVDB.

#include <openvdb/openvdb.h>

#include <filesystem>
#include <functional>

namespace mote {

/// Among the file's grids that `suits` accepts, that with the name, or with no name the first.
/// Errors name the file, and call such a grid a `kind`.
openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, const std::string& name, std::string_view kind,
                                 const std::function<bool(const openvdb::GridBase&)>& suits);

}  // namespace mote
