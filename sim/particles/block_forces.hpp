#pragma once

#include "core/particles/dynamics.hpp"
#include "sim/particles/emitter_physics.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

/// For `EmitterPhysics::uniform_forces`.
std::shared_ptr<const ForceAccumulator> find_uniform_forces(const EmitterPhysics& physics);

/// The most that a step may be, times a drag rate, for an integrator that does not solve drag exactly.
inline constexpr double max_drag_step = 0.5;

/// Sums a scene's forces over one block.
class BlockForces : public ForceEvaluator {
public:
    BlockForces(const EmitterPhysics& physics, const Emitter& emitter, const ParticleBlock& block);

    ForceNeeds needs() const override { return physics_.needs; }
    const ForceAccumulator& evaluate(const MotionState& motion, const Substep& step, double fraction,
                                     ForceAccumulator& storage) override;

    /// Like `evaluate`, for scattered lanes; the others keep their pull.
    void evaluate_lanes(const MotionState& motion, const Substep& step, double fraction, const LaneFlags& chosen,
                        ForceAccumulator& accumulator) const;

    /// The mean velocity with which forces carry each lane over a step, apart from its own. Over a
    /// step of no length, that at the moment.
    void find_flow(const MotionState& motion, const Substep& step, Vec3Lanes& flow) const;

    /// The stiffness that each lane feels over a step from one state to another. `first` and `last` are the pulls on
    /// those, which are read only for forces of unknown stiffness.
    void find_stiffness(const Substep& step, const MotionState& from, const MotionState& to,
                        const ForceAccumulator& first, const ForceAccumulator& last, Lanes<double>& stiffness) const;

    /// For solvers whose particles step together: how long a step the forces allow, up to the whole of that one.
    double max_step(const MotionState& from, const Substep& step, bool solves_drag);

private:
    /// Calls `visit(applied, input)` for each force, and each run of lanes that are at one time.
    template <class Visit>
    void for_each_input(const MotionState& motion, const ParticleProperties& properties, const Substep& step,
                        double fraction, Visit visit) const;
    void sum(const MotionState& motion, const ParticleProperties& properties, const Substep& step, double fraction,
             ForceAccumulator& accumulator) const;

    const EmitterPhysics& physics_;
    std::size_t count_;
    ParticleProperties properties_;
    ForceAccumulator constant_;
    bool has_constant_ = false;
};

}  // namespace mote
