#pragma once

#include "sim/sph/liquid_block.hpp"

namespace mote {

/// Finds the velocities with which the liquids' particles take a step from `begin` to `end`, and shifts those that are
/// too close. `extremes` are the blocks' at `begin`, and `whole` is their sum. `particles` is only kept between steps
/// to spare its memory.
void solve_liquid_step(std::span<const std::unique_ptr<LiquidBlock>> blocks,
                       std::span<const LiquidBlock::Extremes> extremes, const LiquidBlock::Extremes& whole,
                       std::span<const ColliderDistance> obstacles, double begin, double end, SphParticles& particles);

}  // namespace mote
