#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/math/vec3.hpp"

namespace mote {

/// Returns for each vertex the index of the first one at its position.
std::vector<std::uint32_t> weld_by_position(std::span<const Vec3> vertices);

}  // namespace mote
