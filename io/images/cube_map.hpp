#pragma once

#include "core/grids/image.hpp"

namespace mote {

/// Resamples OpenEXR's column of six faces (+X, −X, +Y, −Y, +Z, −Z) as an environment expects it: +Y along the top, −Z
/// in the middle and +X to the right of that. Throws Error unless the faces are square.
Bitmap lat_long_of_cube_map(const Bitmap& faces);

}  // namespace mote
