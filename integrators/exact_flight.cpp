#include "integrators/exact_flight.hpp"

namespace mote {
namespace {

MOTE_KERNEL void fly_lanes(const Step& step, double share, const Motion& from, const Pull& pull, Motion& to) {
    const auto drag = [&](std::size_t i) { return pull.drag[i]; };
    for_each_decay(step, share, drag, [&](std::size_t i, const Decay& decay) {
        const Vec3 velocity = from.velocity[i];
        const Vec3 acceleration = pull.acceleration[i];
        to.position.set(i, from.position[i] + decay.displacement(velocity, acceleration));
        to.velocity.set(i, decay.final_velocity(velocity, acceleration));
    });
}

}  // namespace

void fly(const Step& step, double share, const Motion& from, const Pull& pull, Motion& to) {
    fly_lanes(step, share, from, pull, to);
}

}  // namespace mote
