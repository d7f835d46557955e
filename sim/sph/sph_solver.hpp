#pragma once

#include "sim/solver.hpp"
#include "sim/sph/liquid_block.hpp"

namespace mote {

/// Throws SettingError, with one of the emitter's keys, if its liquid cannot be solved.
void check_liquid_emitter(const Emitter& emitter, const World& world);

/// Incompressible smoothed particle hydrodynamics, for all the emitters that have a `liquid`.
///
/// A step applies the scene's forces, sorts the particles by cell and lists their neighbours. It then adds surface
/// tension and viscosity, shifts apart what is compressed, and solves for the pressures under which nothing more is.
/// Obstacles enter those solves as planes near each particle. The particles then move through the exact colliders. Each
/// substep is divided into equal steps that meet the CFL and capillary limits. Every sum has a fixed order, so results
/// do not depend on the number of threads.
class SphSolver : public SubstepSolver {
public:
    explicit SphSolver(const SolverContext& context);

    std::string_view subject() const override { return "liquid"; }
    bool owns(std::size_t emitter) const override;

    void begin_frame(const FrameSteps& steps) override;
    void substep(const FrameSteps& steps, std::size_t index) override;
    SpawnEvents end_frame(const FrameSteps& steps) override;

    std::uint64_t divisions() const override { return divisions_; }
    void serialize(Archive& archive) override;

private:
    /// Returns the end of the step that begins at `time`.
    double choose_step(std::span<const LiquidBlock::Extremes> extremes, const LiquidBlock::Extremes& whole, double time,
                       double end, double longest) const;

    std::vector<ColliderDistance> obstacles_;
    std::vector<LiquidBody> bodies_;
    std::uint64_t divisions_ = 1;

    // These last from `begin_frame` to `end_frame`.
    std::vector<std::unique_ptr<LiquidBlock>> blocks_;
    SphParticles particles_;
};

}  // namespace mote
