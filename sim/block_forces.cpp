#include "sim/block_forces.hpp"

#include <algorithm>

#include "integrators/exact_flight.hpp"

namespace mote {
namespace {

void clear(Vec3Lanes& vectors, LaneRange lanes) {
    for (Lanes<double>* column : {&vectors.x, &vectors.y, &vectors.z})
        std::fill_n(column->data() + lanes.begin, lanes.size(), 0.0);
}

void clear(Pull& pull, LaneRange lanes) {
    clear(pull.acceleration, lanes);
    std::fill_n(pull.drag.data() + lanes.begin, lanes.size(), 0.0);
}

void add_within(const Region& region, const Force& force, const ForceInput& input, Pull& pull) {
    Lanes<double> share;
    region.find_shares(input.motion.position, input.lanes, input.time, share);
    if (std::ranges::max(std::span(share).subspan(input.lanes.begin, input.lanes.size())) == 0) return;
    Pull whole;
    clear(whole, input.lanes);
    force.add_to(input, whole);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
        if (share[i] == 0) continue;  // Outside, a formula need not even be finite.
        pull.acceleration.add(i, share[i] * whole.acceleration[i]);
        pull.drag[i] += share[i] * whole.drag[i];
    }
}

/// A force is stiff only for the lanes that begin or end their step in its region.
void add_stiffness_within(const Region& region, const Force& force, const ForceInput& input, const Vec3Lanes& ends,
                          Lanes<double>& stiffness) {
    if (force.most_stiffness(input.time) == 0 && force.most_stiffness(input.step.end) == 0) return;
    Lanes<double> whole{};
    force.add_stiffness(input, ends, whole);
    std::array<Lanes<double>, 2> shares;
    region.find_shares(input.motion.position, input.lanes, input.time, shares[0]);
    region.find_shares(ends, input.lanes, input.step.end, shares[1]);
    for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i)
        stiffness[i] += shares[0][i] > 0 || shares[1][i] > 0 ? whole[i] : 0;
}

}  // namespace

std::shared_ptr<const Pull> find_uniform_pull(const Physics& physics) {
    if (!physics.needs.is_uniform()) return nullptr;
    const Motion motion{};
    const Traits traits{};
    const Lanes<double> no_time{};
    const Step step{{0, block_size}, 0, 0, nullptr, no_time};
    auto pull = std::make_shared<Pull>();
    for (const Physics::AppliedForce& applied : physics.forces)
        applied.force->add_to({motion, traits, step, step.lanes, 0, applied.seed}, *pull);
    return pull;
}

BlockForces::BlockForces(const Physics& physics, const Emitter& emitter, const Block& block)
    : physics_(physics), count_(block.count) {
    for (std::size_t i = 0; physics.needs.mass && i < count_; ++i) traits_.mass[i] = emitter.mass(block.origin(i));
    for (std::size_t i = 0; physics.needs.identity && i < count_; ++i) {
        traits_.birth[i] = block.birth[i];
        traits_.key[i] = emitter.seed() + block.key[i];
    }
}

template <class Visit>
void BlockForces::for_each_input(const Motion& motion, const Traits& traits, const Step& step, double fraction,
                                 Visit visit) const {
    // A force that jumps on a step's boundary is read just inside the step, at both ends.
    const double inset = physics_.needs.jumps ? 2 * time_tolerance : 0;
    const auto time_from = [&](double begin) { return mix(begin + inset, step.end - inset, fraction); };
    for (const Physics::AppliedForce& applied : physics_.forces) {
        if (step.begins == nullptr || fraction == 1 || !applied.needs.time) {
            visit(applied, ForceInput{motion, traits, step, step.lanes, time_from(step.begin), applied.seed});
            continue;
        }
        const Lanes<double>& begins = *step.begins;
        for (LaneRange run{step.lanes.begin, step.lanes.begin}; run.begin < step.lanes.end; run.begin = run.end) {
            while (run.end < step.lanes.end && begins[run.end] == begins[run.begin]) ++run.end;
            visit(applied, ForceInput{motion, traits, step, run, time_from(begins[run.begin]), applied.seed});
        }
    }
}

void BlockForces::sum(const Motion& motion, const Traits& traits, const Step& step, double fraction, Pull& pull) const {
    if (step.lanes.empty()) return;
    clear(pull, step.lanes);
    for_each_input(motion, traits, step, fraction, [&](const Physics::AppliedForce& applied, const ForceInput& input) {
        if (applied.region != nullptr) return add_within(*applied.region, *applied.force, input, pull);
        applied.force->add_to(input, pull);
    });
}

const Pull& BlockForces::evaluate(const Motion& motion, const Step& step, double fraction, Pull& storage) {
    if (physics_.uniform_pull) return *physics_.uniform_pull;
    if (!physics_.needs.is_constant()) {
        sum(motion, traits_, step, fraction, storage);
        return storage;
    }
    if (!has_constant_) sum(motion, traits_, {{0, count_}, step.begin, step.end, nullptr, step.length}, 0, constant_);
    has_constant_ = true;
    return constant_;
}

void BlockForces::evaluate_some(const Motion& motion, const Step& step, double fraction, const LaneFlags& chosen,
                                Pull& pull) const {
    struct {
        Motion motion;
        Traits traits;
        Lanes<double> begin, length;
        Lanes<std::size_t> lane;
        std::size_t count = 0;
    } gathered;
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        const std::size_t i = gathered.count++;
        gathered.motion.copy_lane(i, motion, lane);
        if (physics_.needs.mass) gathered.traits.mass[i] = traits_.mass[lane];
        if (physics_.needs.identity) {
            gathered.traits.birth[i] = traits_.birth[lane];
            gathered.traits.key[i] = traits_.key[lane];
        }
        gathered.begin[i] = step.begin_of(lane);
        gathered.length[i] = step.length[lane];
        gathered.lane[i] = lane;
    });
    if (gathered.count == 0) return;

    Pull fresh;
    sum(gathered.motion, gathered.traits, {{0, gathered.count}, step.begin, step.end, &gathered.begin, gathered.length},
        fraction, fresh);
    for (std::size_t i = 0; i < gathered.count; ++i) {
        pull.acceleration.set(gathered.lane[i], fresh.acceleration[i]);
        pull.drag[gathered.lane[i]] = fresh.drag[i];
    }
}

void BlockForces::find_stiffness(const Step& step, const Motion& from, const Motion& to, const Pull& first,
                                 const Pull& last, Lanes<double>& stiffness) const {
    std::fill_n(stiffness.data() + step.lanes.begin, step.lanes.size(), 0.0);
    for_each_input(from, traits_, step, 0, [&](const Physics::AppliedForce& applied, const ForceInput& input) {
        if (applied.region == nullptr) return applied.force->add_stiffness(input, to.position, stiffness);
        add_stiffness_within(*applied.region, *applied.force, input, to.position, stiffness);
    });
    if (!physics_.needs.has_unknown_stiffness) return;

    // It is the change in the acceleration over the distance moved. An error under a micrometre is let pass, or a jump
    // in a formula would have its steps divided without end.
    constexpr double negligible = 1e-6;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const double change = length(last.total(i, to.velocity[i]) - first.total(i, to.velocity[i]));
        const double distance =
            greater(length(to.position[i] - from.position[i]), negligible / square(longest_phase_step));
        // The change includes that of the other forces. Noise may take a radian a step, so that much is left to it.
        stiffness[i] = greater(change / distance - stiffness[i] / square(longest_phase_step), stiffness[i]);
    }
}

double BlockForces::longest_step(const Motion& from, const Step& step, bool solves_drag) {
    const double whole = step.end - step.begin;
    std::array<Pull, 2> storage;
    const Pull& first = evaluate(from, step, 0, storage[0]);
    Motion to;
    fly(step, 1, from, first, to);
    const Pull& last = physics_.needs.has_unknown_stiffness ? evaluate(to, step, 1, storage[1]) : first;
    Lanes<double> stiffness;
    find_stiffness(step, from, to, first, last, stiffness);

    double rate = 1 / whole;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const double needed =
            greater(std::sqrt(stiffness[i]) / longest_phase_step, solves_drag ? 0 : first.drag[i] / longest_drag_step);
        rate = needed > rate ? needed : rate;
    }
    return rate == 1 / whole ? whole : 1 / rate;
}

void BlockForces::find_flow(const Motion& motion, const Step& step, Vec3Lanes& flow) const {
    clear(flow, step.lanes);
    Lanes<double> share;
    for_each_input(motion, traits_, step, 0.5, [&](const Physics::AppliedForce& applied, const ForceInput& input) {
        if (!applied.needs.carries) return;
        std::fill_n(share.data() + input.lanes.begin, input.lanes.size(), 1.0);
        if (applied.region != nullptr) applied.region->find_shares(motion.position, input.lanes, input.time, share);
        applied.force->add_flow(input, share, flow);
    });
}

}  // namespace mote
