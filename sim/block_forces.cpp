#include "sim/block_forces.hpp"

#include <algorithm>

namespace mote {

BlockForces::BlockForces(const Physics& physics, const Emitter& emitter, const Block& block)
    : physics_(physics), count_(block.count) {
    if (!physics.needs.mass) return;
    for (std::size_t i = 0; i < count_; ++i) mass_[i] = emitter.mass(block.origin(i));
}

double BlockForces::time_in_step(double begin, double end, double fraction) const {
    // A force that jumps on a step's boundary is read just inside the step, at both ends.
    const double inset = physics_.needs.jumps ? 2 * time_tolerance : 0;
    return mix(begin + inset, end - inset, fraction);
}

void BlockForces::sum(const Motion& motion, const Lanes<double>& mass, const Step& step, double fraction,
                      Pull& pull) const {
    const LaneRange lanes = step.lanes;
    for (Lanes<double>* column : {&pull.acceleration.x, &pull.acceleration.y, &pull.acceleration.z, &pull.drag}) {
        std::fill_n(column->data() + lanes.begin, lanes.size(), 0.0);
    }
    for (const auto& [force, seed] : physics_.forces) {
        if (step.births == nullptr || fraction == 1 || !force->needs().time) {
            force->add_to({motion, mass, lanes, time_in_step(step.begin, step.end, fraction), seed}, pull);
            continue;
        }
        // Newborns are at different times, so they go by runs that were born together.
        const Lanes<double>& births = *step.births;
        for (LaneRange run{lanes.begin, lanes.begin}; run.begin < lanes.end; run.begin = run.end) {
            while (run.end < lanes.end && births[run.end] == births[run.begin]) ++run.end;
            force->add_to({motion, mass, run, time_in_step(births[run.begin], step.end, fraction), seed}, pull);
        }
    }
}

const Pull& BlockForces::evaluate(const Motion& motion, const Step& step, double fraction, Pull& storage) {
    if (!physics_.needs.is_constant()) {
        sum(motion, mass_, step, fraction, storage);
        return storage;
    }
    if (!has_constant_) sum(motion, mass_, {{0, count_}, step.begin, step.end, nullptr, step.length}, 0, constant_);
    has_constant_ = true;
    return constant_;
}

void BlockForces::evaluate_some(const Motion& motion, const Step& step, double fraction, const LaneFlags& chosen,
                                Pull& pull) const {
    struct {
        Motion motion;
        Lanes<double> mass;
        Lanes<std::size_t> lane;
        std::size_t count = 0;
    } gathered;
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        gathered.motion.copy_lane(gathered.count, motion, lane);
        if (physics_.needs.mass) gathered.mass[gathered.count] = mass_[lane];
        gathered.lane[gathered.count++] = lane;
    });
    if (gathered.count == 0) return;

    Pull fresh;
    sum(gathered.motion, gathered.mass, {{0, gathered.count}, step.begin, step.end, nullptr, step.length}, fraction,
        fresh);
    for (std::size_t i = 0; i < gathered.count; ++i) {
        pull.acceleration.set(gathered.lane[i], fresh.acceleration[i]);
        pull.drag[gathered.lane[i]] = fresh.drag[i];
    }
}

}  // namespace mote
