#pragma once

#include <variant>
#include <vector>

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/grids/sparse_grid.hpp"
#include "core/grids/vector_field.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// The vectors of that name, or with no name as io/vdb/vdb_grid_selection.hpp says. Throws an Error that names the
/// file.
std::shared_ptr<const VectorField> read_vector_field(const std::filesystem::path& path, const std::string& grid_name);

/// The surface of a level set, chosen in the same way, with a vertex in each voxel that it crosses.
TriangleMesh read_level_set(const std::filesystem::path& path, const std::string& grid_name);

/// A fog volume, chosen in the same way. Values below 0 count as 0.
PlacedGrid read_fog(const std::filesystem::path& path, const std::string& grid_name);

/// Closed, and anticlockwise from outside.
TriangleMesh mesh_of(SparseGrid level_set);

using AnyGrid = std::variant<SparseGrid, VectorGrid>;

void write_vdb(std::vector<AnyGrid> grids, StagedFile& file);

}  // namespace mote
