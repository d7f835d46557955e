#pragma once

#include "sim/gas/air_velocity.hpp"
#include "sim/gas/sources/source_stamps.hpp"
#include "sim/gas/walls/obstacle_voxelizer.hpp"
#include "sim/particles/path_log.hpp"

namespace mote {

/// What all sources need to know of a step.
struct SourceStep {
    const GasLattice& lattice;
    double from, to;
    std::vector<ObstacleVoxelizer> obstacles;  ///< As they stand at the end of the step.
    AirSampler air;                            ///< The velocity at the start of the step. Each thread takes a copy.
};

/// Returns the cells that balls cover as they follow their paths through a step. A ball that is smaller than a voxel
/// covers its own volume, and the air that passes through it. `radius`, if given, replaces the paths' own. Throws Error
/// if that would take too much memory.
Coverage cover_paths(std::span<const std::span<const ParticlePath>> paths, std::optional<double> radius,
                     bool keeps_velocity, const SourceStep& step);

}  // namespace mote
