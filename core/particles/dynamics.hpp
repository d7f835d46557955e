#pragma once

#include "core/simd/lanes.hpp"

namespace mote {

/// The summed forces on each lane of a block: x″ = acceleration − drag·x′. Linear drag is kept apart so that an
/// integrator can solve it exactly.
struct ForceAccumulator {
    Vec3Lanes acceleration;
    Lanes<double> drag;  ///< The linear drag rate, in 1/s.

    Vec3 total(std::size_t i, const Vec3& velocity) const { return acceleration[i] - drag[i] * velocity; }
    void copy_lane(std::size_t i, const ForceAccumulator& source) {
        acceleration.set(i, source.acceleration[i]);
        drag[i] = source.drag[i];
    }
};

/// The inputs that a force reads, and the features that it has. Whatever none of a scene's forces reads is not
/// computed, or not recomputed.
struct ForceNeeds {
    bool position = false;
    bool velocity = false;  ///< It reads velocity other than through linear drag.
    bool mass = false;
    bool time = false;
    bool jumps = false;     ///< It changes abruptly in time, so the end of one step is not the start of the next.
    bool identity = false;  ///< It reads a particle's birth time or random key.
    bool advects = false;   ///< It moves particles, apart from accelerating them.
    bool kills = false;
    bool quadratic = false;  ///< It has quadratic drag.
    /// True if only the force's values at both ends of a step can tell whether that step was too long.
    bool has_unknown_stiffness = false;
    bool is_constant() const { return !position && !velocity && !time; }
    bool is_uniform() const { return is_constant() && !mass && !identity; }

    friend ForceNeeds operator|(const ForceNeeds& a, const ForceNeeds& b) {
        return {a.position || b.position,   a.velocity || b.velocity,
                a.mass || b.mass,           a.time || b.time,
                a.jumps || b.jumps,         a.identity || b.identity,
                a.advects || b.advects,     a.kills || b.kills,
                a.quadratic || b.quadratic, a.has_unknown_stiffness || b.has_unknown_stiffness};
    }
};

/// One substep of some lanes. All end together; some may start late, such as those born during it.
struct Substep {
    LaneRange lanes;
    double begin;  ///< The start time of all lanes, unless `begins` is set.
    double end;
    const Lanes<double>* begins;  ///< Each lane's own start time, or null.
    const Lanes<double>& length;  ///< Each lane's step length, in seconds.

    double begin_of(std::size_t lane) const { return begins != nullptr ? (*begins)[lane] : begin; }
};

/// The forces on a block, as an integrator sees them.
class ForceEvaluator {
public:
    virtual ~ForceEvaluator() = default;

    virtual ForceNeeds needs() const = 0;

    /// Evaluates the forces on `motion`, a `fraction` of the way through the step. The result is `storage`, unless the
    /// forces are constant and so already known.
    virtual const ForceAccumulator& evaluate(const MotionState& motion, const Substep& step, double fraction,
                                             ForceAccumulator& storage) = 0;
};

}  // namespace mote
