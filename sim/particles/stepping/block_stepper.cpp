#include "sim/particles/stepping/block_stepper.hpp"

#include <algorithm>

#include "core/math/hermite.hpp"
#include "core/runtime/interruption.hpp"
#include "sim/colliders/depenetration.hpp"
#include "sim/particles/solver_limits.hpp"
#include "sim/particles/stepping/adaptive_step.hpp"
#include "sim/particles/stepping/kinematic_motion.hpp"
#include "sim/particles/stepping/sinks.hpp"
#include "sim/scripts/particle_scripts.hpp"

namespace mote {
namespace {

/// Interpolates a collision-free step with the cubic Hermite curve through its ends, which is exact for a parabola.
ParentState hermite_state(const TrialStep& trial_step, std::size_t lane, double time) {
    const double h = trial_step.step.length[lane];
    const Vec3 start = trial_step.from.position[lane];
    const Vec3 first = trial_step.from.velocity[lane];
    if (!(h > 0)) return {start, first, {}};
    const Hermite curve{(time - trial_step.step.begin_of(lane)) / h, h};
    const Vec3 end = trial_step.to.position[lane];
    const Vec3 last = trial_step.to.velocity[lane];
    return {curve.value(start, first, end, last), curve.rate(start, first, end, last), {}};
}

}  // namespace

BlockStepper::BlockStepper(const EmitterPhysics& physics, const Emitter& emitter, ParticleBlock& block,
                           std::vector<SpawnEvent>& spawn_events)
    : physics_(physics),
      emitter_(emitter),
      block_(block),
      forces_(physics, emitter, block),
      events_(emitter, block, spawn_events),
      collisions_(physics, emitter, block, events_),
      reuses_end_forces_(physics.integrator.is_first_same_as_last && !physics.needs.is_constant() &&
                         !physics.needs.jumps && !physics.has_kinematic_motion && !physics.is_coupled &&
                         !emitter.settings().each_step),
      runs_script_(emitter.settings().each_step && !waits_for_all_particles(emitter.settings())) {}

std::uint64_t BlockStepper::run(const FrameSteps& steps, bool is_new, const ParticleBlock* next) {
    const bool all_asleep = !runs_script_ && !EventRecorder::has_step_events(emitter_) && !physics_.needs.kills &&
                            !physics_.has_moving_colliders &&
                            std::ranges::all_of(std::span(block_.support_state).first(block_.count),
                                                [](std::uint8_t support_state) { return support_state == asleep; });
    begin(is_new);
    if (next != nullptr) {
        next_motion_ = {&next->motion, sizeof(MotionState), 3 * steps.count()};
        // The bytes from `impacts` to the end of the block hold all else that a step reads first.
        prefetch_bytes(&next->impacts,
                       sizeof(ParticleBlock::impacts) + sizeof(ParticleBlock::support_state) + 2 * cache_line);
    }
    for (std::size_t index = 0; index < steps.count(); ++index) {
        if (!all_asleep) {
            step(steps.boundaries[index], steps.boundaries[index + 1], steps.length);
        } else if (steps.length > 0) {
            particle_steps_ += count_living(born_, steps.boundaries[index]);
        }
    }
    return finish();
}

void BlockStepper::begin(bool is_new) {
    born_ = is_new ? 0 : block_.count - block_.waiting;
    filled_length_ = -1;
}

Substep BlockStepper::make_step(double begin, double end, double length) {
    if (std::exchange(filled_length_, length) != length) std::fill_n(length_.begin(), block_.count, length);
    return {{0, born_}, begin, end, nullptr, length_};
}

void BlockStepper::step(double begin, double end, double length, ForceEvaluator* coupled) {
    const Substep whole = make_step(begin, end, length);
    LaneRange newborns{born_, born_};
    while (newborns.end < block_.count && block_.birth[newborns.end] <= end) ++newborns.end;
    if (length > 0) particle_steps_ += count_living(newborns.end, begin);

    substep_ = end - begin;
    if (born_ > 0 && coupled != nullptr) {
        const ForceAccumulator& start = coupled->evaluate(*from_, whole, 0, *start_);
        finish_step(whole, physics_.integrator.advance({whole, *coupled, *from_, *to_, start, *end_}));
    } else if (born_ > 0) {
        take_step(whole, reuses_end_forces_ && has_stepped_, physics_.integrator);
    }
    if (!newborns.empty()) {
        for (std::size_t i = newborns.begin; i < newborns.end; ++i) {
            length_[i] = end - block_.birth[i];
            from_->copy_lane(i, block_.motion, i);
        }
        const Substep first_step{newborns, begin, end, &block_.birth, length_};
        place_newborn(first_step);
        take_step(first_step, false, physics_.integrator);
        std::fill_n(length_.data() + newborns.begin, newborns.size(), length);
        born_ = newborns.end;
    }
    if (runs_script_) {
        run_step_script(emitter_, physics_, block_, events_,
                        {*to_, {0, born_}, begin, end, nullptr, !newborns.empty()});
        if (emitter_.settings().each_step.writes(ScriptVariable::Source::mass)) forces_.update_masses();
    }
    std::swap(from_, to_);
    std::swap(start_, end_);
    has_stepped_ = true;
}

void BlockStepper::dry_run(double begin, double end, double length, ForceEvaluator& coupled) {
    const Substep step = make_step(begin, end, length);
    if (born_ > 0)
        physics_.integrator.advance({step, coupled, *from_, *to_, coupled.evaluate(*from_, step, 0, *start_), *end_});
}

void BlockStepper::evaluate_external_forces(const MotionState& motion, double begin, double end, double length,
                                            double fraction, ForceAccumulator& accumulator) {
    const ForceAccumulator& found = forces_.evaluate(motion, make_step(begin, end, length), fraction, accumulator);
    if (&found != &accumulator) accumulator = found;
}

double BlockStepper::max_step(double begin, double end) {
    if (born_ == 0) return infinity;
    return forces_.max_step(*from_, make_step(begin, end, end - begin), physics_.integrator.solves_drag);
}

std::uint64_t BlockStepper::finish() {
    if (from_ == &block_.motion) return particle_steps_;
    for (std::size_t lane = born_; lane < block_.count; ++lane) from_->copy_lane(lane, block_.motion, lane);
    block_.motion = *from_;
    return particle_steps_;
}

std::uint64_t BlockStepper::count_living(std::size_t lanes, double time) const {
    if (!is_dead(block_.first_death, time)) return lanes;
    return static_cast<std::uint64_t>(std::ranges::count_if(std::span(block_.death).first(lanes),
                                                            [&](double death) { return !is_dead(death, time); }));
}

void BlockStepper::place_newborn(const Substep& step) {
    if (may_overlap(physics_.colliders, from_->position, step.lanes)) {
        const ForceAccumulator& accumulator = forces_.evaluate(*from_, step, 0, *start_);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
            collisions_.place_newborn(i, accumulator.acceleration[i], *from_);
    }
    if (emitter_.settings().events.on_birth.empty()) return;
    Vec3Lanes flow{};
    if (physics_.has_kinematic_motion) find_flow(forces_, emitter_, step, *from_, from_->position, flow);
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        if (!block_.is_held(i)) events_.record_birth(i, {from_->position[i], from_->velocity[i] + flow[i], {}});
    }
}

void BlockStepper::take_step(const Substep& step, bool has_start, const Integrator& integrator,
                             const LaneFlags* chosen) {
    const bool may_divide = may_need_subdivision(physics_, integrator, step);
    const bool needs_start =
        integrator.needs_start(physics_.needs) || (may_divide && physics_.needs.has_unknown_stiffness);
    const ForceAccumulator& start = needs_start && !has_start ? forces_.evaluate(*from_, step, 0, *start_) : *start_;
    next_motion_.prefetch_next();
    const StepForces step_forces = integrator.advance({step, forces_, *from_, *to_, start, *end_});
    LaneFlags is_long;
    const bool has_long = may_divide && flag_long_steps(physics_, integrator, block_, forces_,
                                                        {step, step_forces, *from_, *to_}, start, is_long);
    if (!has_long && chosen == nullptr) return finish_step(step, step_forces);

    LaneFlags is_done;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const bool is_chosen = chosen == nullptr || (*chosen)[i] != 0;
        is_long[i] = is_chosen && has_long && is_long[i] != 0 ? 1 : 0;
        is_done[i] = is_chosen && is_long[i] == 0 ? 1 : 0;
    }
    for (LaneRange run{step.lanes.begin, step.lanes.begin}; run.begin < step.lanes.end; run.begin = run.end) {
        while (run.end < step.lanes.end && is_done[run.end] == is_done[run.begin]) ++run.end;
        if (is_done[run.begin] != 0) finish_step({run, step.begin, step.end, step.begins, step.length}, step_forces);
    }
    if (!has_long) return;
    if (&step.length == &length_) std::fill_n(halvings_.data() + step.lanes.begin, step.lanes.size(), 0);
    subdivide(step, is_long);
}

void BlockStepper::subdivide(const Substep& step, const LaneFlags& is_long) {
    // Stepping a few idle lanes is faster than splitting a vector, unless the forces are evaluated one lane at a time.
    const std::size_t widest_gap = physics_.needs.has_unknown_stiffness ? 0 : 32;
    for (std::size_t first = step.lanes.begin; first < step.lanes.end; ++first) {
        if (is_long[first] == 0) continue;
        LaneRange span{first, first + 1};
        for (std::size_t i = span.end; i < step.lanes.end && i <= span.end + widest_gap; ++i) {
            if (is_long[i] == 0) continue;
            if (step.begin_of(i) != step.begin_of(first)) break;
            span.end = i + 1;
        }
        step_in_halves(span, is_long, step.begin_of(first), step.end, step.length[first]);
        first = span.end - 1;
    }
}

void BlockStepper::step_in_halves(LaneRange lanes, const LaneFlags& chosen, double begin, double end, double length) {
    // One close pass of an attractor may take a few thousand parts, however short the substep is.
    const double max_halvings = 8192 + max_steps_per_second * substep_;
    Lanes<double> lengths;
    std::uint32_t most = 0;
    std::size_t count = 0;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        lengths[i] = length / 2;
        most = max(most, halvings_[i] += chosen[i]);
        count += chosen[i];
    }
    if (most > max_halvings) throw forces_too_stiff(emitter_);
    if (++divisions_ % 1024 == 0) throw_if_interrupted();

    const auto copy_idle = [&](const MotionState& motion, const ForceAccumulator& accumulator, MotionState& to_motion,
                               ForceAccumulator& to_accumulator) {
        for (std::size_t i = lanes.begin; count < lanes.size() && i < lanes.end; ++i) {
            if (chosen[i] != 0) continue;
            to_motion.copy_lane(i, motion, i);
            if (reuses_end_forces_) to_accumulator.copy_lane(i, accumulator);
        }
    };
    MotionState idle_motion;
    ForceAccumulator idle_accumulator;
    copy_idle(*to_, *end_, idle_motion, idle_accumulator);

    const LaneFlags* const some = count < lanes.size() ? &chosen : nullptr;
    const double middle = begin + length / 2;
    take_step({lanes, begin, middle, nullptr, lengths}, reuses_end_forces_, physics_.subdivision_integrator, some);
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) from_->copy_lane(i, *to_, i);
    for (std::size_t i = lanes.begin; reuses_end_forces_ && i < lanes.end; ++i) start_->copy_lane(i, *end_);
    take_step({lanes, middle, end, nullptr, lengths}, reuses_end_forces_, physics_.subdivision_integrator, some);
    copy_idle(idle_motion, idle_accumulator, *to_, *end_);
}

void BlockStepper::finish_step(const Substep& step, const StepForces& step_forces) {
    next_motion_.prefetch_next();
    if (physics_.has_kinematic_motion) {
        KinematicMotion kinematic_motion(forces_, emitter_, block_, step);
        apply_collisions_and_events({step, kinematic_motion.add(step_forces, *from_, *to_), *from_, *to_});
        kinematic_motion.remove_flow(*to_);
    } else {
        apply_collisions_and_events({step, step_forces, *from_, *to_});
    }
    next_motion_.prefetch_next();
}

void BlockStepper::apply_collisions_and_events(const TrialStep& trial_step) {
    const bool collides = !physics_.colliders.empty();
    if (collides) collisions_.collide(trial_step);
    if (physics_.needs.kills)
        kill_in_sinks(physics_, forces_, trial_step, block_,
                      [&](std::size_t lane) { return collisions_.path(trial_step, lane); });
    collisions_.flush_impacts(trial_step.step);
    if (EventRecorder::has_step_events(emitter_)) {
        events_.record_step(trial_step.step, [&](std::size_t lane, double time) {
            if (collisions_.moved()[lane] != 0) return collisions_.replay(trial_step, lane, time);
            const std::optional<ParentState> carried = collisions_.carried_state(trial_step, lane, time);
            return carried ? *carried : hermite_state(trial_step, lane, time);
        });
    }
    if (!collides || physics_.has_kinematic_motion || physics_.is_coupled) return;
    if (physics_.needs.position || physics_.needs.velocity) collisions_.correct_contact_energy(trial_step, forces_);
    if (reuses_end_forces_) forces_.evaluate_lanes(*to_, trial_step.step, 1, collisions_.moved(), *end_);
}

}  // namespace mote
