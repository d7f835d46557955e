#pragma once

#include "sim/mpm/bin_step.hpp"
#include "sim/solver.hpp"

namespace mote {

/// Returns the side of the cells, in metres, of one of the world's grids that has MPM emitters.
double cell_size_of(const World& world, std::size_t grid);

/// Throws SettingError, with one of the emitter's keys, if its material cannot be solved on cells of this size.
void check_mpm_emitter(const Emitter& emitter, double cell_size);

/// The explicit moving least squares material point method, MLS-MPM (Hu et al. 2018, "A moving least squares material
/// point method with displacement discontinuity and two-way rigid body coupling"). Its emitters share one sparse
/// grid. A step updates the node velocities and applies the boundary conditions; then each bin gathers, advects,
/// updates stress and scatters. Each substep is divided into steps that meet the CFL condition. Between steps, momentum
/// lives on the grid. Tiles are summed in a fixed order, so results do not depend on the number of threads.
class MpmSolver : public SubstepSolver {
public:
    /// Takes all the pools whose emitters have an MPM material, and are on that one of the world's grids.
    MpmSolver(const SolverContext& context, std::size_t grid);

    std::string_view subject() const override { return "matter"; }
    bool owns(std::size_t emitter) const override;

    void begin_frame(const FrameSteps& steps) override;
    void substep(const FrameSteps& steps, std::size_t index) override;
    SpawnEvents end_frame(const FrameSteps& steps) override;

    std::uint64_t divisions() const override { return divisions_; }
    void serialize(Archive& archive) override;

private:
    /// Returns the time reached, which is short of `end` if the forces must be evaluated again. Adds its steps to
    /// `taken`.
    double take_substep(double begin, double end, bool is_last, std::uint64_t& taken);
    double steps_per_second() const;
    void take_step(const MpmStep& step);

    std::size_t grid_index_;
    double cell_size_;
    GridBoundary boundary_;
    MpmGrid grid_;
    std::vector<MpmBody> mpm_bodies_;
    std::vector<std::uint64_t> particle_steps_;  // Each body's particle steps in this frame.
    double step_length_ = 0;                     // The length of the last step, in seconds.
    std::uint64_t divisions_ = 1;
};

}  // namespace mote
