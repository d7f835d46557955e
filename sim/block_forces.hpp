#pragma once

#include "core/dynamics.hpp"
#include "sim/block.hpp"
#include "sim/physics.hpp"

namespace mote {

/// Sums a scene's forces over one block.
class BlockForces : public ForceField {
public:
    BlockForces(const Physics& physics, const Emitter& emitter, const Block& block);

    ForceNeeds needs() const override { return physics_.needs; }
    const Pull& evaluate(const Motion& motion, const Step& step, double fraction, Pull& storage) override;

    /// Like `evaluate`, for scattered lanes; the others keep their pull.
    void evaluate_some(const Motion& motion, const Step& step, double fraction, const LaneFlags& chosen,
                       Pull& pull) const;

private:
    void sum(const Motion& motion, const Lanes<double>& mass, const Step& step, double fraction, Pull& pull) const;
    double time_in_step(double begin, double end, double fraction) const;

    const Physics& physics_;
    std::size_t count_;
    Lanes<double> mass_;
    Pull constant_;
    bool has_constant_ = false;
};

}  // namespace mote
