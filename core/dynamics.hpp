#pragma once

#include "core/lanes.hpp"

namespace mote {

/// What the forces do to a block: x″ = acceleration − drag·x′. Linear drag is kept apart so that
/// an integrator can solve it exactly.
struct Pull {
    Vec3Lanes acceleration;
    Lanes<double> drag;  ///< 1/s

    Vec3 total(std::size_t i, const Vec3& velocity) const { return acceleration[i] - drag[i] * velocity; }
};

/// What a force reads. Whatever none of a scene's forces reads is not computed, or not again.
struct ForceNeeds {
    bool position = false;
    bool velocity = false;  ///< Other than through linear drag.
    bool mass = false;
    bool time = false;
    bool jumps = false;  ///< It changes abruptly in time, so the end of one step is not the start of the next.

    bool is_constant() const { return !position && !velocity && !time; }

    friend ForceNeeds operator|(const ForceNeeds& a, const ForceNeeds& b) {
        return {a.position || b.position, a.velocity || b.velocity, a.mass || b.mass, a.time || b.time,
                a.jumps || b.jumps};
    }
};

/// One substep of some lanes. All end together; those born during it start late.
struct Step {
    LaneRange lanes;
    double begin;  ///< Unless `births` is set.
    double end;
    const Lanes<double>* births;  ///< Each lane's own beginning, or null.
    const Lanes<double>& length;  ///< Seconds, for each lane.
};

/// The forces on a block, as an integrator sees them.
class ForceField {
public:
    virtual ~ForceField() = default;

    virtual ForceNeeds needs() const = 0;

    /// The pull on `motion`, a `fraction` of the way through the step. The result is `storage`,
    /// unless the forces are constant and so already known.
    virtual const Pull& evaluate(const Motion& motion, const Step& step, double fraction, Pull& storage) = 0;
};

}  // namespace mote
