#pragma once

#include "core/particles/dynamics.hpp"
#include "sim/particles/emitter_physics.hpp"
#include "sim/particles/particle_block.hpp"
#include "sim/scripts/block_attributes.hpp"

namespace mote {

/// Returns the value for `EmitterPhysics::uniform_forces`: null unless the forces are equal for all particles and
/// times.
std::shared_ptr<const ForceAccumulator> find_uniform_forces(const EmitterPhysics& physics);

/// Adds a force to the accumulator, as far as its region and its weight allow.
void add_applied_force(const EmitterPhysics::AppliedForce& applied, const ForceInput& input,
                       ForceAccumulator& accumulator);

/// The upper limit on step length times drag rate, for an integrator that does not solve drag exactly.
inline constexpr double max_drag_step = 0.5;

/// Sums a scene's forces over one block.
class BlockForces : public ForceEvaluator {
public:
    BlockForces(const EmitterPhysics& physics, const Emitter& emitter, const ParticleBlock& block);

    /// Reads the masses again, after a script has changed them.
    void update_masses();
    /// Computes a force's `weight` for each lane, at the end of a step.
    void find_weights(const EmitterPhysics::AppliedForce& applied, const MotionState& motion, const Substep& step,
                      Lanes<double>& weights) const;

    ForceNeeds needs() const override { return physics_.needs; }
    const ForceAccumulator& evaluate(const MotionState& motion, const Substep& step, double fraction,
                                     ForceAccumulator& storage) override;

    /// Evaluates the forces on the `chosen` lanes only. The accumulator's other lanes are unchanged.
    void evaluate_lanes(const MotionState& motion, const Substep& step, double fraction, const LaneFlags& chosen,
                        ForceAccumulator& accumulator) const;

    /// Computes the flow: the mean velocity with which forces advect each lane over a step, in addition to its own. For
    /// a step of zero length, the flow is the instantaneous velocity.
    void find_flow(const MotionState& motion, const Substep& step, Vec3Lanes& flow) const;

    /// Computes the stiffness, in 1/s², that each lane feels over a step. `first` and `last` are the forces at `from`
    /// and `to`, and are read only if a force has unknown stiffness.
    void find_stiffness(const Substep& step, const MotionState& from, const MotionState& to,
                        const ForceAccumulator& first, const ForceAccumulator& last, Lanes<double>& stiffness) const;

    /// Computes a bound on the quadratic drag that each lane feels over a step.
    void find_quadratic_drag(const MotionState& from, const Substep& step, Lanes<double>& quadratic) const;

    /// Returns the longest step that the forces allow all lanes, at most the length of `step`. It serves solvers whose
    /// particles step together.
    double max_step(const MotionState& from, const Substep& step, bool solves_drag);

private:
    /// Calls `visit(applied, input)` for each force, and each run of lanes that are at one time.
    template <class Visit>
    void for_each_input(const MotionState& motion, const ParticleProperties& properties, const Substep& step,
                        double fraction, Visit visit) const;
    void sum(const MotionState& motion, const ParticleProperties& properties, const Substep& step, double fraction,
             ForceAccumulator& accumulator) const;

    const EmitterPhysics& physics_;
    const Emitter& emitter_;
    const ParticleBlock& block_;
    BlockAttributes attributes_;
    std::size_t count_;
    ParticleProperties properties_;
    ForceAccumulator constant_;
    bool has_constant_ = false;
};

}  // namespace mote
