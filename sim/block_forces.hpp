#pragma once

#include "core/dynamics.hpp"
#include "sim/block.hpp"
#include "sim/physics.hpp"

namespace mote {

/// For `Physics::uniform_pull`.
std::shared_ptr<const Pull> find_uniform_pull(const Physics& physics);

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
