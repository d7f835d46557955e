#pragma once

// Between particles and nodes, by quadratic B-splines: Hu et al. 2018, "A moving least squares
// material point method with displacement discontinuity and two-way rigid body coupling".

#include "sim/mpm/mpm_grid.hpp"

namespace mote {

/// Copies the velocities of the nodes that a bin touches, and clears its own tile for the next step.
void load_tile(ParticleBin& bin, std::size_t collider_set, TileVelocities& tile);

/// Finds the step's velocities, their gradients and the crowding.
void grid_to_particles(const PointPacket& packet, const TileVelocities& tile, float cell_size, PacketStep& step);

/// Spreads mass, momentum, stress and the scene's forces. The lanes whose bits are `absent` are left out.
void particles_to_grid(const PointPacket& packet, const PacketStep& step, float cell_size, std::uint32_t absent,
                       ParticleBin& bin);

/// Spreads a load that is the same all round one place.
void scatter_point(const Vec3f& place, const NodeSums& load, ParticleBin& bin);

void find_moments(ParticleBin& bin);

/// From the sums of all the tiles over a block, after a step. False if none touches it.
bool find_velocities(const NodeBlock& block, float seconds, NodeVelocities& velocities);

/// Starts to read what `find_velocities` will.
void prefetch_node_sums(const NodeBlock& block);

}  // namespace mote
