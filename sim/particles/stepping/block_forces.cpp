#include "sim/particles/stepping/block_forces.hpp"

#include <algorithm>

#include "forces/force_script.hpp"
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

/// Computes how much of a force each lane feels, by its region and its weight.
void compute_shares(const EmitterPhysics::AppliedForce& applied, const ForceInput& input, Lanes<double>& share) {
    if (applied.region != nullptr) {
        applied.region->compute_weights(input.motion.position, input.lanes, input.time, share);
    } else {
        std::fill_n(share.data() + input.lanes.begin, input.lanes.size(), 1.0);
    }
    if (applied.weight == nullptr) return;
    ForceScriptHost host(input);
    Lanes<double> weight;
    evaluate_script(*applied.weight, host, input.lanes, weight);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
        if (share[i] == 0) continue;
        // A particle that has died goes on until its frame ends, at an age that its weight need not allow for.
        const bool counts = std::isfinite(weight[i]) || !is_dead(input.properties.death[i], input.time);
        if (counts && !std::isfinite(weight[i])) require_finite(*applied.weight, host, i, weight[i]);
        share[i] = counts ? share[i] * weight[i] : 0;
    }
}

void add_within(const EmitterPhysics::AppliedForce& applied, const ForceInput& input, ForceAccumulator& accumulator) {
    Lanes<double> share;
    compute_shares(applied, input, share);
    if (std::ranges::all_of(std::span(share).subspan(input.lanes.begin, input.lanes.size()),
                            [](double own) { return own == 0; }))
        return;

    ForceAccumulator whole;
    clear(whole, input.lanes);
    applied.force->add_to(input, whole);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
        if (share[i] == 0) continue;  // Outside its region, a force's formula need not even be finite.
        // The integrators take no negative drag rate.
        accumulator.acceleration.add(
            i, share[i] * (share[i] > 0 ? whole.acceleration[i] : whole.total(i, input.motion.velocity[i])));
        accumulator.drag[i] += max(share[i], 0.0) * whole.drag[i];
    }
}

/// A force is stiff only for the lanes that begin or end their step in its region.
void add_stiffness_within(const EmitterPhysics::AppliedForce& applied, const ForceInput& input, const MotionState& ends,
                          Lanes<double>& stiffness) {
    const Force& force = *applied.force;
    if (force.max_stiffness(input.time) == 0 && force.max_stiffness(input.step.end) == 0) return;
    Lanes<double> whole{};
    force.add_stiffness(input, ends.position, whole);
    std::array<Lanes<double>, 2> shares;
    compute_shares(applied, input, shares[0]);
    compute_shares(applied, {ends, input.properties, input.step, input.lanes, input.step.end, input.seed}, shares[1]);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
        const double share = max(std::abs(shares[0][i]), std::abs(shares[1][i]));
        stiffness[i] += share > 0 ? whole[i] * max(share, 1.0) : 0;
    }
}

}  // namespace

void add_applied_force(const EmitterPhysics::AppliedForce& applied, const ForceInput& input,
                       ForceAccumulator& accumulator) {
    applied.is_confined() ? add_within(applied, input, accumulator) : applied.force->add_to(input, accumulator);
}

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
    : physics_(physics),
      emitter_(emitter),
      block_(block),
      attributes_(emitter, block, physics.world),
      count_(block.count) {
    update_masses();
    properties_.attributes = &attributes_;
    for (std::size_t i = 0; physics.needs.identity && i < count_; ++i) {
        properties_.birth[i] = block.birth[i];
        properties_.death[i] = block.death[i];
        properties_.key[i] = emitter.seed() + block.key[i];
    }
}

void BlockForces::update_masses() {
    for (std::size_t i = 0; physics_.needs.mass && i < count_; ++i)
        properties_.mass[i] = emitter_.mass(block_.particle_seed(i));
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
                       add_applied_force(applied, input, accumulator);
                   });
    for (std::size_t i = step.lanes.begin; physics_.afloat_column && i < step.lanes.end; ++i) {
        const std::size_t lane = properties.attribute_lanes != nullptr ? (*properties.attribute_lanes)[i] : i;
        if (block_.stored[*physics_.afloat_column][lane] != 0) clear(accumulator, {i, i + 1});
    }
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
            gathered.properties.death[i] = properties_.death[lane];
            gathered.properties.key[i] = properties_.key[lane];
        }
        gathered.begin[i] = step.begin_of(lane);
        gathered.length[i] = step.length[lane];
        gathered.lane[i] = lane;
    });
    if (gathered.count == 0) return;
    gathered.properties.attributes = &attributes_;
    gathered.properties.attribute_lanes = &gathered.lane;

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
                       if (!applied.is_confined()) return applied.force->add_stiffness(input, to.position, stiffness);
                       add_stiffness_within(applied, input, to, stiffness);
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

void BlockForces::find_quadratic_drag(const MotionState& from, const Substep& step, Lanes<double>& quadratic) const {
    const LaneRange lanes = step.lanes;
    std::fill_n(quadratic.data() + lanes.begin, lanes.size(), physics_.quadratic_drag(step.begin, step.end));
    for (const EmitterPhysics::AppliedForce& applied : physics_.forces) {
        if (applied.weight == nullptr || !applied.needs.quadratic) continue;
        const double own = max(applied.force->quadratic_drag(step.begin), applied.force->quadratic_drag(step.end));
        Lanes<double> weights;
        find_weights(applied, from, step, weights);
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) quadratic[i] += own * max(std::abs(weights[i]) - 1, 0.0);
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
                       compute_shares(applied, input, share);
                       applied.force->add_flow(input, share, flow);
                   });
}

void BlockForces::find_weights(const EmitterPhysics::AppliedForce& applied, const MotionState& motion,
                               const Substep& step, Lanes<double>& weights) const {
    EmitterPhysics::AppliedForce everywhere = applied;
    everywhere.region = nullptr;
    compute_shares(everywhere, {motion, properties_, step, step.lanes, step.end, applied.seed}, weights);
}

}  // namespace mote
