#pragma once

// The MLS-MPM transfers between particles and grid nodes, with quadratic B-spline weights and affine momentum (Hu et
// al. 2018, "A moving least squares material point method with displacement discontinuity and two-way rigid body
// coupling").

#include "sim/mpm/mpm_grid.hpp"

namespace mote {

/// Copies the velocities of the nodes that a bin touches, and clears its own tile for the next step.
void load_tile(ParticleBin& bin, std::size_t collider_set, TileVelocities& tile);

/// Gathers each particle's velocity, velocity gradient and volume fraction into `step`.
void grid_to_particles(const PointPacket& packet, const TileVelocities& tile, float cell_size, PacketStep& step);

/// Scatters mass, momentum, stress and the scene's forces. Lanes whose bits are set in `absent` are left out.
void particles_to_grid(const PointPacket& packet, const PacketStep& step, float cell_size, std::uint32_t absent,
                       ParticleBin& bin);

/// Scatters one point's sums to its stencil, with no affine term.
void scatter_point(const Vec3f& place, const NodeSums& load, ParticleBin& bin);

/// Fills `bin.moments`, which tell where each node's mass lies. They are complete only for the `wanted` nodes of the
/// tile.
void find_moments(ParticleBin& bin, const NodeBox& wanted);

/// Sums all the tiles over a block, and finds its node velocities after `seconds` of force and drag. Returns false if
/// no tile touches the block.
bool find_velocities(const NodeBlock& block, float seconds, NodeVelocities& velocities);

/// Prefetches the sums that `find_velocities` will read.
void prefetch_node_sums(const NodeBlock& block);

}  // namespace mote
