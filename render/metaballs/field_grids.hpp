#pragma once

#include "core/grids/sparse_grid.hpp"
#include "render/metaballs/sampled_field.hpp"

namespace mote {

/// The signed distance to the surface, three voxels to each side. The field's floor and ceiling
/// must enclose the threshold.
SparseGrid make_level_set(const SampledField& field);

/// min(F, 1), taking the field's samples. Its floor must be 0 and its ceiling at least 1.
SparseGrid make_fog(SampledField&& field);

}  // namespace mote
