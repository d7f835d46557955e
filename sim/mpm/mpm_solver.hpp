#pragma once

#include "sim/mpm/bin_step.hpp"

namespace mote {

/// The side of the grid's cells for a world with matter in it.
double cell_size_of(const World& world);

/// Throws SettingError, whose key is the emitter's, if its matter cannot be solved on such cells.
void check_mpm_emitter(const Emitter& emitter, double cell_size);

/// Steps all of a scene's matter on one grid, in steps as long as are stable.
class MpmSolver {
public:
    /// `populations` are all the world's.
    MpmSolver(const World& world, std::span<ParticlePool> pools);

    std::vector<ParticlePool::SpawnEventChunks> advance(const FrameSteps& steps);

    /// The most steps into which it has divided a substep.
    std::uint64_t divisions() const { return divisions_; }

    void serialize(Archive& archive);

private:
    /// Returns how far it got: short of `end` if the forces must be read again. Counts its steps in `taken`.
    double take_substep(double begin, double end, bool is_last, std::uint64_t& taken);
    double steps_per_second() const;
    void take_step(const MpmStep& step);

    double cell_size_;
    GridBoundary boundary_;
    MpmGrid grid_;
    std::vector<MpmBody> mpm_bodies_;
    std::vector<std::uint64_t> particle_steps_;  // Of each, in this frame.
    double step_length_ = 0;                     // Of the last.
    std::uint64_t divisions_ = 1;
};

}  // namespace mote
