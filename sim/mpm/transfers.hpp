#pragma once

// Between particles and nodes, by quadratic B-splines: Hu et al. 2018, "A moving least squares
// material point method with displacement discontinuity and two-way rigid body coupling".

#include "sim/mpm/grid.hpp"

namespace mote {

/// Copies the velocities of the nodes that a bin touches, and clears its own tile for the next step.
void open_tile(Bin& bin, std::size_t wall_set, TileVelocities& tile);

/// Finds the step's velocities, their gradients and the crowding.
void gather(const Packet& packet, const TileVelocities& tile, float cell_size, PacketStep& step);

/// Spreads mass, momentum, stress and the scene's forces. The lanes whose bits are `absent` are left out.
void scatter(const Packet& packet, const PacketStep& step, float cell_size, std::uint32_t absent, Bin& bin);

/// Spreads a load that is the same all round one place.
void deposit(const Vec3f& place, const NodeLoad& load, Bin& bin);

void find_moments(Bin& bin);

/// From the sums of all the tiles over a block, after a step. False if none touches it.
bool find_velocities(const NodeBlock& block, float seconds, NodeVelocities& velocities);

/// Starts to read what `find_velocities` will.
void prefetch_loads(const NodeBlock& block);

}  // namespace mote
