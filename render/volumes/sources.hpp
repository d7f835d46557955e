#pragma once

#include <optional>

#include "core/sparse_grid.hpp"
#include "render/metaballs/metaball_settings.hpp"
#include "render/stage.hpp"

namespace mote {

/// The most places for bricks that a medium has: 128 MB of directory.
inline constexpr double most_brick_places = 32e6;

/// Each particle adds its opacity × its kernel, with that kernel and the sum capped at 1, and
/// smeared over the shutter. Without a voxel size, one is chosen that the picture can show and the
/// machine can afford. Throws Error if a given one needs too much memory.
Medium medium_of_particles(const Stage& stage, const EmitterSet& emitters, const MetaballSettings& metaballs,
                           std::optional<double> voxel_size);

/// Throws an Error that starts with `name` if the grid is too large for a medium.
void require_drawable(const PlacedGrid& grid, const std::string& name);
Medium medium_of_grid(const PlacedGrid& grid);

}  // namespace mote
