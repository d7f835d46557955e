// The explicit and the semi-implicit (symplectic) Euler methods. Both are first order and evaluate the forces once, at
// the start of the step. On an undamped oscillator the explicit method gains energy at every step, while the
// semi-implicit one keeps it bounded. Drag is integrated explicitly, so its rate limits the step.

#include "core/simd/kernel.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

/// Explicit Euler moves with the old velocity; semi-implicit Euler with the new one.
template <bool SemiImplicit>
MOTE_KERNEL StepForces euler_step(const IntegratorInput& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double h = step.length[i];
        const Vec3 before = from.velocity[i];
        const Vec3 after = before + h * start.total(i, before);
        to.position.set(i, from.position[i] + h * (SemiImplicit ? after : before));
        to.velocity.set(i, after);
    }
    return {&start, &start};
}

template <bool SemiImplicit>
StepForces advance_euler(const IntegratorInput& advance) {
    return euler_step<SemiImplicit>(advance);
}

}  // namespace

Integrator euler_integrator() { return {advance_euler<false>, always_needs_start, false, 1, false}; }

Integrator semi_implicit_euler_integrator() { return {advance_euler<true>, always_needs_start, false, 1, false}; }

}  // namespace mote
