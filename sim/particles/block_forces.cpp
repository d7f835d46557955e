#include "sim/particles/block_forces.hpp"

#include <algorithm>

#include "integrators/exponential_step.hpp"

namespace mote {
namespace {

void clear(Vec3Lanes& vectors, LaneRange lanes) {
    for (Lanes<double>* column : {&vectors.x, &vectors.y, &vectors.z})
        std::fill_n(column->data() + lanes.begin, lanes.size(), 0.0);
}

void clear(ForceAccumulator& accumulator, LaneRange lanes) {
    clear(accumulator.acceleration, lanes);
    std::fill_n(accumulator.drag.data() + lanes.begin, lanes.size(), 0.0);
}

void add_within(const Region& region, const Force& force, const ForceInput& input, ForceAccumulator& accumulator) {
    Lanes<double> share;
    region.compute_weights(input.motion.position, input.lanes, input.time, share);
    if (std::ranges::max(std::span(share).subspan(input.lanes.begin, input.lanes.size())) == 0) return;
    ForceAccumulator whole;
    clear(whole, input.lanes);
    force.add_to(input, whole);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
        if (share[i] == 0) continue;  // Outside its region, a force's formula need not even be finite.
        accumulator.acceleration.add(i, share[i] * whole.acceleration[i]);
        accumulator.drag[i] += share[i] * whole.drag[i];
    }
}

/// A force is stiff only for the lanes that begin or end their step in its region.
void add_stiffness_within(const Region& region, const Force& force, const ForceInput& input, const Vec3Lanes& ends,
                          Lanes<double>& stiffness) {
    if (force.max_stiffness(input.time) == 0 && force.max_stiffness(input.step.end) == 0) return;
    Lanes<double> whole{};
    force.add_stiffness(input, ends, whole);
    std::array<Lanes<double>, 2> shares;
    region.compute_weights(input.motion.position, input.lanes, input.time, shares[0]);
    region.compute_weights(ends, input.lanes, input.step.end, shares[1]);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i)
        stiffness[i] += shares[0][i] > 0 || shares[1][i] > 0 ? whole[i] : 0;
}

}  // namespace

std::shared_ptr<const ForceAccumulator> find_uniform_forces(const EmitterPhysics& physics) {
    if (!physics.needs.is_uniform()) return nullptr;
    const MotionState motion{};
    const ParticleProperties properties{};
    const Lanes<double> no_time{};
    const Substep step{{0, block_size}, 0, 0, nullptr, no_time};
    auto accumulator = std::make_shared<ForceAccumulator>();
    for (const EmitterPhysics::AppliedForce& applied : physics.forces)
        applied.force->add_to({motion, properties, step, step.lanes, 0, applied.seed}, *accumulator);
    return accumulator;
}

BlockForces::BlockForces(const EmitterPhysics& physics, const Emitter& emitter, const ParticleBlock& block)
    : physics_(physics), count_(block.count) {
    for (std::size_t i = 0; physics.needs.mass && i < count_; ++i)
        properties_.mass[i] = emitter.mass(block.particle_seed(i));
    for (std::size_t i = 0; physics.needs.identity && i < count_; ++i) {
        properties_.birth[i] = block.birth[i];
        properties_.key[i] = emitter.seed() + block.key[i];
    }
}

template <class Visit>
void BlockForces::for_each_input(const MotionState& motion, const ParticleProperties& properties, const Substep& step,
                                 double fraction, Visit visit) const {
    // A force that jumps on a step's boundary is read just inside the step, at both ends.
    const double inset = physics_.needs.jumps ? 2 * time_tolerance : 0;
    const auto time_from = [&](double begin) { return lerp(begin + inset, step.end - inset, fraction); };
    for (const EmitterPhysics::AppliedForce& applied : physics_.forces) {
        if (step.begins == nullptr || fraction == 1 || !applied.needs.time) {
            visit(applied, ForceInput{motion, properties, step, step.lanes, time_from(step.begin), applied.seed});
            continue;
        }
        const Lanes<double>& begins = *step.begins;
        for (LaneRange run{step.lanes.begin, step.lanes.begin}; run.begin < step.lanes.end; run.begin = run.end) {
            while (run.end < step.lanes.end && begins[run.end] == begins[run.begin]) ++run.end;
            visit(applied, ForceInput{motion, properties, step, run, time_from(begins[run.begin]), applied.seed});
        }
    }
}

void BlockForces::sum(const MotionState& motion, const ParticleProperties& properties, const Substep& step,
                      double fraction, ForceAccumulator& accumulator) const {
    if (step.lanes.empty()) return;
    clear(accumulator, step.lanes);
    for_each_input(motion, properties, step, fraction,
                   [&](const EmitterPhysics::AppliedForce& applied, const ForceInput& input) {
                       if (applied.region != nullptr)
                           return add_within(*applied.region, *applied.force, input, accumulator);
                       applied.force->add_to(input, accumulator);
                   });
}

const ForceAccumulator& BlockForces::evaluate(const MotionState& motion, const Substep& step, double fraction,
                                              ForceAccumulator& storage) {
    if (physics_.uniform_forces) return *physics_.uniform_forces;
    if (!physics_.needs.is_constant()) {
        sum(motion, properties_, step, fraction, storage);
        return storage;
    }
    if (!has_constant_)
        sum(motion, properties_, {{0, count_}, step.begin, step.end, nullptr, step.length}, 0, constant_);
    has_constant_ = true;
    return constant_;
}

void BlockForces::evaluate_lanes(const MotionState& motion, const Substep& step, double fraction,
                                 const LaneFlags& chosen, ForceAccumulator& accumulator) const {
    struct {
        MotionState motion;
        ParticleProperties properties;
        Lanes<double> begin, length;
        Lanes<std::size_t> lane;
        std::size_t count = 0;
    } gathered;
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        const std::size_t i = gathered.count++;
        gathered.motion.copy_lane(i, motion, lane);
        if (physics_.needs.mass) gathered.properties.mass[i] = properties_.mass[lane];
        if (physics_.needs.identity) {
            gathered.properties.birth[i] = properties_.birth[lane];
            gathered.properties.key[i] = properties_.key[lane];
        }
        gathered.begin[i] = step.begin_of(lane);
        gathered.length[i] = step.length[lane];
        gathered.lane[i] = lane;
    });
    if (gathered.count == 0) return;

    ForceAccumulator fresh;
    sum(gathered.motion, gathered.properties,
        {{0, gathered.count}, step.begin, step.end, &gathered.begin, gathered.length}, fraction, fresh);
    for (std::size_t i = 0; i < gathered.count; ++i) {
        accumulator.acceleration.set(gathered.lane[i], fresh.acceleration[i]);
        accumulator.drag[gathered.lane[i]] = fresh.drag[i];
    }
}

void BlockForces::find_stiffness(const Substep& step, const MotionState& from, const MotionState& to,
                                 const ForceAccumulator& first, const ForceAccumulator& last,
                                 Lanes<double>& stiffness) const {
    std::fill_n(stiffness.data() + step.lanes.begin, step.lanes.size(), 0.0);
    for_each_input(from, properties_, step, 0,
                   [&](const EmitterPhysics::AppliedForce& applied, const ForceInput& input) {
                       if (applied.region == nullptr)
                           return applied.force->add_stiffness(input, to.position, stiffness);
                       add_stiffness_within(*applied.region, *applied.force, input, to.position, stiffness);
                   });
    if (!physics_.needs.has_unknown_stiffness) return;

    // An unknown stiffness is estimated as the change in acceleration divided by the distance moved. An error under a
    // micrometre is ignored, or a discontinuous formula would have its steps divided without end.
    constexpr double negligible = 1e-6;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const double change = length(last.total(i, to.velocity[i]) - first.total(i, to.velocity[i]));
        const double distance = max(length(to.position[i] - from.position[i]), negligible / square(max_phase_step));
        // The change includes that of the other forces. Noise may advance one radian of phase per step, so that much of
        // the change is attributed to the forces of known stiffness.
        stiffness[i] = max(change / distance - stiffness[i] / square(max_phase_step), stiffness[i]);
    }
}

double BlockForces::max_step(const MotionState& from, const Substep& step, bool solves_drag) {
    const double whole = step.end - step.begin;
    std::array<ForceAccumulator, 2> storage;
    const ForceAccumulator& first = evaluate(from, step, 0, storage[0]);
    MotionState to;
    exponential_step(step, 1, from, first, to);
    const ForceAccumulator& last = physics_.needs.has_unknown_stiffness ? evaluate(to, step, 1, storage[1]) : first;
    Lanes<double> stiffness;
    find_stiffness(step, from, to, first, last, stiffness);

    double rate = 1 / whole;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const double needed =
            max(std::sqrt(stiffness[i]) / max_phase_step, solves_drag ? 0 : first.drag[i] / max_drag_step);
        rate = needed > rate ? needed : rate;
    }
    return rate == 1 / whole ? whole : 1 / rate;
}

void BlockForces::find_flow(const MotionState& motion, const Substep& step, Vec3Lanes& flow) const {
    clear(flow, step.lanes);
    Lanes<double> share;
    for_each_input(motion, properties_, step, 0.5,
                   [&](const EmitterPhysics::AppliedForce& applied, const ForceInput& input) {
                       if (!applied.needs.advects) return;
                       std::fill_n(share.data() + input.lanes.begin, input.lanes.size(), 1.0);
                       if (applied.region != nullptr)
                           applied.region->compute_weights(motion.position, input.lanes, input.time, share);
                       applied.force->add_flow(input, share, flow);
                   });
}

}  // namespace mote
