#pragma once

#include <vector>

#include "core/sparse_grid.hpp"
#include "io/staged_file.hpp"

namespace mote {

/// The same grids always give the same bytes.
void write_vdb(std::vector<SparseGrid> grids, StagedFile& file);

}  // namespace mote
