#include "sim/block_stepper.hpp"

#include <algorithm>

#include "core/interruption.hpp"
#include "sim/coupling.hpp"
#include "sim/sinks.hpp"
#include "sim/steering.hpp"
#include "sim/step_control.hpp"

namespace mote {
namespace {

/// A cubic through both ends of a free step and its velocities there; exact for a parabola.
Parent between_ends(const Stride& stride, std::size_t lane, double time) {
    const double h = stride.step.length[lane];
    const Vec3 start = stride.from.position[lane];
    const Vec3 first = stride.from.velocity[lane];
    if (!(h > 0)) return {start, first, {}};
    const double u = (time - stride.step.begin_of(lane)) / h;
    const Vec3 mean = (stride.to.position[lane] - start) / h;
    const Vec3 square_term = 3 * mean - 2 * first - stride.to.velocity[lane];
    const Vec3 cube_term = first + stride.to.velocity[lane] - 2 * mean;
    return {start + h * u * (first + u * (square_term + u * cube_term)),
            first + u * (2 * square_term + 3 * u * cube_term),
            {}};
}

}  // namespace

BlockStepper::BlockStepper(const Physics& physics, const Emitter& emitter, Block& block, std::vector<Litter>& litters)
    : physics_(physics),
      emitter_(emitter),
      block_(block),
      forces_(physics, emitter, block),
      events_(emitter, block, litters),
      collisions_(physics, emitter, block, events_),
      carries_pull_(physics.integrator.ends_with_pull && !physics.needs.is_constant() && !physics.needs.jumps &&
                    !physics.is_steered && !physics.is_coupled) {}

std::uint64_t BlockStepper::run(const FrameSteps& steps, bool is_new, const Block* next) {
    const bool all_asleep = !EventWatcher::watches_steps(emitter_) && !physics_.needs.kills && !physics_.has_movers &&
                            std::ranges::all_of(std::span(block_.footing).first(block_.count),
                                                [](std::uint8_t footing) { return footing == asleep; });
    begin(is_new);
    if (next != nullptr) {
        next_motion_ = {&next->motion, sizeof(Motion), 3 * steps.count()};
        // From `impacts` to the end of the block: all else that a step reads first.
        prefetch_bytes(&next->impacts, sizeof(Block::impacts) + sizeof(Block::footing) + 2 * cache_line);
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
    born_ = is_new ? 0 : block_.count;
    filled_length_ = -1;
}

Step BlockStepper::step_of_born(double begin, double end, double length) {
    if (std::exchange(filled_length_, length) != length) std::fill_n(length_.begin(), block_.count, length);
    return {{0, born_}, begin, end, nullptr, length_};
}

void BlockStepper::step(double begin, double end, double length, ForceField* coupled) {
    const Step whole = step_of_born(begin, end, length);
    LaneRange newborns{born_, born_};
    while (newborns.end < block_.count && block_.birth[newborns.end] <= end) ++newborns.end;
    if (length > 0) particle_steps_ += count_living(newborns.end, begin);

    substep_ = end - begin;
    if (born_ > 0 && coupled != nullptr) {
        const Pull& start = coupled->evaluate(*from_, whole, 0, *start_);
        conclude(whole, physics_.integrator.advance({whole, *coupled, *from_, *to_, start, *end_}));
    } else if (born_ > 0) {
        take_step(whole, carries_pull_ && has_stepped_, physics_.integrator);
    }
    if (!newborns.empty()) {
        for (std::size_t i = newborns.begin; i < newborns.end; ++i) {
            length_[i] = end - block_.birth[i];
            from_->copy_lane(i, block_.motion, i);
        }
        const Step first_step{newborns, begin, end, &block_.birth, length_};
        admit(first_step);
        take_step(first_step, false, physics_.integrator);
        std::fill_n(length_.data() + newborns.begin, newborns.size(), length);
        born_ = newborns.end;
    }
    std::swap(from_, to_);
    std::swap(start_, end_);
    has_stepped_ = true;
}

void BlockStepper::rehearse(double begin, double end, double length, ForceField& coupled) {
    const Step step = step_of_born(begin, end, length);
    if (born_ > 0)
        physics_.integrator.advance({step, coupled, *from_, *to_, coupled.evaluate(*from_, step, 0, *start_), *end_});
}

void BlockStepper::find_outer_pull(const Motion& motion, double begin, double end, double length, double fraction,
                                   Pull& pull) {
    const Pull& found = forces_.evaluate(motion, step_of_born(begin, end, length), fraction, pull);
    if (&found != &pull) pull = found;
}

double BlockStepper::longest_step(double begin, double end) {
    if (born_ == 0) return infinity;
    return forces_.longest_step(*from_, step_of_born(begin, end, end - begin), physics_.integrator.solves_drag);
}

std::uint64_t BlockStepper::finish() {
    if (from_ != &block_.motion) block_.motion = *from_;
    return particle_steps_;
}

std::uint64_t BlockStepper::count_living(std::size_t lanes, double time) const {
    if (!is_dead(block_.first_death, time)) return lanes;
    return static_cast<std::uint64_t>(std::ranges::count_if(std::span(block_.death).first(lanes),
                                                            [&](double death) { return !is_dead(death, time); }));
}

void BlockStepper::admit(const Step& step) {
    if (!physics_.obstacles.empty()) {
        const Pull& pull = forces_.evaluate(*from_, step, 0, *start_);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
            collisions_.admit(i, pull.acceleration[i], *from_);
    }
    if (emitter_.settings().events.on_birth.empty()) return;
    Vec3Lanes flow{};
    if (physics_.is_steered) find_flow(forces_, emitter_, step, *from_, from_->position, flow);
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
        events_.born(i, {from_->position[i], from_->velocity[i] + flow[i], {}});
}

void BlockStepper::take_step(const Step& step, bool has_start, const Integrator& integrator, const LaneFlags* chosen) {
    const bool may_divide = may_need_division(physics_, integrator, step);
    const bool needs_start =
        integrator.needs_start(physics_.needs) || (may_divide && physics_.needs.has_unknown_stiffness);
    const Pull& start = needs_start && !has_start ? forces_.evaluate(*from_, step, 0, *start_) : *start_;
    next_motion_.fetch_part();
    const StepPulls pulls = integrator.advance({step, forces_, *from_, *to_, start, *end_});
    LaneFlags is_long;
    const bool has_long = may_divide && flag_long_steps(physics_, integrator, block_, forces_,
                                                        {step, pulls, *from_, *to_}, start, is_long);
    if (!has_long && chosen == nullptr) return conclude(step, pulls);

    LaneFlags is_done;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        const bool is_chosen = chosen == nullptr || (*chosen)[i] != 0;
        is_long[i] = is_chosen && has_long && is_long[i] != 0 ? 1 : 0;
        is_done[i] = is_chosen && is_long[i] == 0 ? 1 : 0;
    }
    for (LaneRange run{step.lanes.begin, step.lanes.begin}; run.begin < step.lanes.end; run.begin = run.end) {
        while (run.end < step.lanes.end && is_done[run.end] == is_done[run.begin]) ++run.end;
        if (is_done[run.begin] != 0) conclude({run, step.begin, step.end, step.begins, step.length}, pulls);
    }
    if (!has_long) return;
    if (&step.length == &length_) std::fill_n(halvings_.data() + step.lanes.begin, step.lanes.size(), 0);
    divide(step, is_long);
}

void BlockStepper::divide(const Step& step, const LaneFlags& is_long) {
    // It is quicker to step a few idle lanes in a vector than to break it, unless the forces are read a lane at a time.
    const std::size_t widest_gap = physics_.needs.has_unknown_stiffness ? 0 : 32;
    for (std::size_t first = step.lanes.begin; first < step.lanes.end; ++first) {
        if (is_long[first] == 0) continue;
        LaneRange span{first, first + 1};
        for (std::size_t i = span.end; i < step.lanes.end && i <= span.end + widest_gap; ++i) {
            if (is_long[i] == 0) continue;
            if (step.begin_of(i) != step.begin_of(first)) break;
            span.end = i + 1;
        }
        take_in_halves(span, is_long, step.begin_of(first), step.end, step.length[first]);
        first = span.end - 1;
    }
}

void BlockStepper::take_in_halves(LaneRange lanes, const LaneFlags& chosen, double begin, double end, double length) {
    // One close pass of an attractor may take a few thousand parts, however short the substep is.
    const double most_halvings = 8192 + most_steps_a_second * substep_;
    Lanes<double> lengths;
    std::uint32_t most = 0;
    std::size_t count = 0;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        lengths[i] = length / 2;
        most = greater(most, halvings_[i] += chosen[i]);
        count += chosen[i];
    }
    if (most > most_halvings) throw forces_too_stiff(emitter_);
    if (++divisions_ % 1024 == 0) throw_if_interrupted();

    const auto copy_idle = [&](const Motion& motion, const Pull& pull, Motion& to_motion, Pull& to_pull) {
        for (std::size_t i = lanes.begin; count < lanes.size() && i < lanes.end; ++i) {
            if (chosen[i] != 0) continue;
            to_motion.copy_lane(i, motion, i);
            if (carries_pull_) to_pull.copy_lane(i, pull);
        }
    };
    Motion idle_motion;
    Pull idle_pull;
    copy_idle(*to_, *end_, idle_motion, idle_pull);

    const LaneFlags* const some = count < lanes.size() ? &chosen : nullptr;
    const double middle = begin + length / 2;
    take_step({lanes, begin, middle, nullptr, lengths}, carries_pull_, physics_.part_integrator, some);
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) from_->copy_lane(i, *to_, i);
    for (std::size_t i = lanes.begin; carries_pull_ && i < lanes.end; ++i) start_->copy_lane(i, *end_);
    take_step({lanes, middle, end, nullptr, lengths}, carries_pull_, physics_.part_integrator, some);
    copy_idle(idle_motion, idle_pull, *to_, *end_);
}

void BlockStepper::conclude(const Step& step, const StepPulls& pulls) {
    next_motion_.fetch_part();
    if (physics_.is_steered) {
        Steering steering(forces_, emitter_, block_, step);
        interact({step, steering.add(pulls, *from_, *to_), *from_, *to_});
        steering.remove_flow(*to_);
    } else {
        interact({step, pulls, *from_, *to_});
    }
    next_motion_.fetch_part();
}

void BlockStepper::interact(const Stride& stride) {
    const bool collides = !physics_.obstacles.empty();
    if (collides) collisions_.collide(stride);
    if (physics_.needs.kills)
        drain_into_sinks(physics_, stride, block_, [&](std::size_t lane) { return collisions_.path(stride, lane); });
    collisions_.note_impacts(stride.step);
    if (EventWatcher::watches_steps(emitter_)) {
        events_.stepped(stride.step, [&](std::size_t lane, double time) {
            return collisions_.moved()[lane] != 0 ? collisions_.replay(stride, lane, time)
                                                  : between_ends(stride, lane, time);
        });
    }
    if (!collides || physics_.is_steered || physics_.is_coupled) return;
    if (physics_.needs.position || physics_.needs.velocity) collisions_.balance_work(stride, forces_);
    if (carries_pull_) forces_.evaluate_some(*to_, stride.step, 1, collisions_.moved(), *end_);
}

}  // namespace mote
