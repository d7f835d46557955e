#include "sim/block_stepper.hpp"

#include <algorithm>

#include "sim/sinks.hpp"
#include "sim/steering.hpp"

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

    if (born_ > 0)
        coupled != nullptr ? advance(whole, false, *coupled) : take_step(whole, carries_pull_ && has_stepped_);
    if (!newborns.empty()) {
        for (std::size_t i = newborns.begin; i < newborns.end; ++i) {
            length_[i] = end - block_.birth[i];
            from_->copy_lane(i, block_.motion, i);
        }
        const Step first_step{newborns, begin, end, &block_.birth, length_};
        admit(first_step);
        take_step(first_step, false);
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

/// Quadratic drag changes its own rate as it slows a particle. Where it would do so too quickly
/// for one step, that lane first takes shorter steps by itself.
void BlockStepper::take_step(const Step& step, bool has_start) {
    const double quadratic = physics_.quadratic_drag(step.begin, step.end);
    if (quadratic == 0) return advance(step, has_start, forces_);

    constexpr double largest_change = 0.005;  // In the drag rate over a step, times that step.
    constexpr int most_pieces = 1000;
    if (!has_start) forces_.evaluate(*from_, step, 0, *start_);
    Lanes<double> begins;
    Lanes<double> lengths = step.length;
    bool is_divided = step.begins != nullptr;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        begins[i] = step.begin_of(i);
        for (int piece = 0; piece < most_pieces && block_.footing[i] != asleep; ++piece) {
            const double change = quadratic * length(start_->total(i, from_->velocity[i]));
            const double left = lengths[i];
            if (!(change * square(left) > largest_change)) break;
            lengths[i] = lesser(left / 2, std::sqrt(largest_change / change));
            advance({{i, i + 1}, begins[i], begins[i] + lengths[i], nullptr, lengths}, true, forces_);
            from_->copy_lane(i, *to_, i);
            begins[i] += lengths[i];
            lengths[i] = left - lengths[i];
            forces_.evaluate(*from_, {{i, i + 1}, begins[i], step.end, nullptr, lengths}, 0, *start_);
            is_divided = true;
        }
    }
    advance({step.lanes, step.begin, step.end, is_divided ? &begins : nullptr, lengths}, true, forces_);
}

void BlockStepper::advance(const Step& step, bool has_start, ForceField& field) {
    const bool must_evaluate = !has_start && physics_.integrator.needs_start(field.needs());
    const Pull& start = must_evaluate ? field.evaluate(*from_, step, 0, *start_) : *start_;
    next_motion_.fetch_part();
    const StepPulls pulls = physics_.integrator.advance({step, field, *from_, *to_, start, *end_});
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
