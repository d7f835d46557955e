#pragma once

#include "io/scenes/affine.hpp"

namespace mote {

/// The joints that move each vertex, and how much.
struct SkinWeights {
    std::vector<double> joints, weights;
    std::size_t per_vertex = 4;
    bool is_rigid = false;  ///< True if all vertices share one set.
};

/// Linear blend skinning. The weights are divided by their sum, which quantisation leaves a little off 1. Throws Error
/// if they do not fit the vertices or the joints.
void apply_skin(const SkinWeights& skin, std::span<const Affine> joints, std::span<Vec3> vertices);

}  // namespace mote
