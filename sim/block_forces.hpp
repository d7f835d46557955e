#pragma once

#include "core/dynamics.hpp"
#include "sim/block.hpp"
#include "sim/physics.hpp"

namespace mote {

/// For `Physics::uniform_pull`.
std::shared_ptr<const Pull> find_uniform_pull(const Physics& physics);

/// The most that a step may be, times a drag rate, for an integrator that does not solve drag exactly.
inline constexpr double longest_drag_step = 0.5;

/// Sums a scene's forces over one block.
class BlockForces : public ForceField {
public:
    BlockForces(const Physics& physics, const Emitter& emitter, const Block& block);

    ForceNeeds needs() const override { return physics_.needs; }
    const Pull& evaluate(const Motion& motion, const Step& step, double fraction, Pull& storage) override;

    /// Like `evaluate`, for scattered lanes; the others keep their pull.
    void evaluate_some(const Motion& motion, const Step& step, double fraction, const LaneFlags& chosen,
                       Pull& pull) const;

    /// The mean velocity with which forces carry each lane over a step, apart from its own. Over a
    /// step of no length, that at the moment.
    void find_flow(const Motion& motion, const Step& step, Vec3Lanes& flow) const;

    /// The stiffness that each lane feels over a step from one state to another. `first` and `last` are the pulls on
    /// those, which are read only for forces of unknown stiffness.
    void find_stiffness(const Step& step, const Motion& from, const Motion& to, const Pull& first, const Pull& last,
                        Lanes<double>& stiffness) const;

    /// For solvers whose particles step together: how long a step the forces allow, up to the whole of that one.
    double longest_step(const Motion& from, const Step& step, bool solves_drag);

private:
    /// Calls `visit(applied, input)` for each force, and each run of lanes that are at one time.
    template <class Visit>
    void for_each_input(const Motion& motion, const Traits& traits, const Step& step, double fraction,
                        Visit visit) const;
    void sum(const Motion& motion, const Traits& traits, const Step& step, double fraction, Pull& pull) const;

    const Physics& physics_;
    std::size_t count_;
    Traits traits_;
    Pull constant_;
    bool has_constant_ = false;
};

}  // namespace mote
