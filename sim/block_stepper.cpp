#include "sim/block_stepper.hpp"

#include <algorithm>
#include <cstring>

#include "sim/colliders/contact_solver.hpp"
#include "sim/colliders/sliding.hpp"
#include "sim/sinks.hpp"

namespace mote {

BlockStepper::BlockStepper(const Physics& physics, const Emitter& emitter, Block& block)
    : physics_(physics),
      block_(block),
      forces_(physics, emitter, block),
      carries_pull_(physics.integrator.ends_with_pull && !physics.needs.is_constant() && !physics.needs.jumps &&
                    !physics.needs.carries) {}

std::uint64_t BlockStepper::run(const FrameSteps& steps, std::size_t first_newborn) {
    const bool all_asleep = std::ranges::all_of(std::span(block_.footing).first(block_.count),
                                                [](std::uint8_t footing) { return footing == asleep; });
    length_.fill(steps.length);
    std::size_t born = first_newborn;
    std::uint64_t particle_steps = 0;
    for (std::size_t index = 0; index < steps.count(); ++index) {
        const double begin = steps.boundaries[index];
        const double end = steps.boundaries[index + 1];
        LaneRange newborns{born, born};
        while (newborns.end < block_.count && block_.birth[newborns.end] <= end) ++newborns.end;
        if (steps.length > 0) particle_steps += count_living(newborns.end, begin);
        if (all_asleep) continue;

        if (born > 0) take_step({{0, born}, begin, end, nullptr, length_}, carries_pull_ && index > 0);
        if (!newborns.empty()) {
            for (std::size_t i = newborns.begin; i < newborns.end; ++i) {
                length_[i] = end - block_.birth[i];
                from_->copy_lane(i, block_.motion, i);
            }
            const Step first_step{newborns, begin, end, &block_.birth, length_};
            if (!physics_.obstacles.empty()) admit(first_step);
            take_step(first_step, false);
            std::fill_n(length_.data() + newborns.begin, newborns.size(), steps.length);
            born = newborns.end;
        }
        std::swap(from_, to_);
        std::swap(start_, end_);
    }
    if (from_ != &block_.motion) block_.motion = *from_;
    return particle_steps;
}

std::uint64_t BlockStepper::count_living(std::size_t lanes, double time) const {
    if (!is_dead(block_.first_death, time)) return lanes;
    return static_cast<std::uint64_t>(std::ranges::count_if(std::span(block_.death).first(lanes),
                                                            [&](double death) { return !is_dead(death, time); }));
}

void BlockStepper::admit(const Step& step) {
    constexpr int most_attempts = 32;
    const Pull& pull = forces_.evaluate(*from_, step, 0, *start_);
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        Newborn particle{from_->position[i], from_->velocity[i], pull.acceleration[i], {}};
        bool moved = true;
        for (int attempt = 0; moved && attempt < most_attempts; ++attempt) {
            moved = false;
            for (const Obstacle* obstacle : physics_.obstacles) moved = obstacle->admit(particle, attempt) || moved;
        }
        // Where obstacles leave no room, it at least stays above the ground.
        for (const Obstacle* obstacle : physics_.obstacles) {
            if (moved && obstacle->as_plane() != nullptr) obstacle->admit(particle, most_attempts);
        }
        from_->position.set(i, particle.position);
    }
}

/// Quadratic drag changes its own rate as it slows a particle. Where it would do so too quickly
/// for one step, that lane first takes shorter steps by itself.
void BlockStepper::take_step(const Step& step, bool has_start) {
    double quadratic = 0;
    for (const Physics::AppliedForce& applied : physics_.forces) {
        quadratic += greater(applied.force->quadratic_drag(step.begin), applied.force->quadratic_drag(step.end));
    }
    if (quadratic == 0) return advance(step, has_start);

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
            advance({{i, i + 1}, begins[i], begins[i] + lengths[i], nullptr, lengths}, true);
            from_->copy_lane(i, *to_, i);
            begins[i] += lengths[i];
            lengths[i] = left - lengths[i];
            forces_.evaluate(*from_, {{i, i + 1}, begins[i], step.end, nullptr, lengths}, 0, *start_);
            is_divided = true;
        }
    }
    advance({step.lanes, step.begin, step.end, is_divided ? &begins : nullptr, lengths}, true);
}

void BlockStepper::advance(const Step& step, bool has_start) {
    const bool must_evaluate = !has_start && physics_.integrator.needs_start(physics_.needs);
    const Pull& start = must_evaluate ? forces_.evaluate(*from_, step, 0, *start_) : *start_;
    const StepPulls pulls = physics_.integrator.advance({step, forces_, *from_, *to_, start, *end_});
    if (physics_.needs.carries) return carry(step, pulls);
    interact(step, pulls);
}

/// Adds the motion from forces that carry particles. Obstacles meet the sum of both velocities, and
/// what they change is the particle's own.
void BlockStepper::carry(const Step& step, const StepPulls& pulls) {
    Vec3Lanes flow;
    forces_.find_flow(*from_, step, flow);
    Pull mean;
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
        mean.drag[i] = pulls.mean_drag(i);
        mean.acceleration.set(i, pulls.mean_acceleration(i) + mean.drag[i] * flow[i]);  // Drag does not brake the flow.
        from_->velocity.add(i, flow[i]);
        to_->velocity.add(i, flow[i]);
        to_->position.add(i, step.length[i] * flow[i]);
    }
    interact(step, {&mean, &mean});
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) to_->velocity.add(i, -flow[i]);
}

void BlockStepper::interact(const Step& step, const StepPulls& pulls) {
    if (!physics_.obstacles.empty()) collide(step, pulls);
    if (physics_.needs.kills) drain_into_sinks(physics_, step, *from_, *to_, block_);
}

void BlockStepper::collide(const Step& step, const StepPulls& pulls) {
    LaneFlags moved = flag_lanes(step, pulls);
    for_each_flagged(moved, step.lanes, [&](std::size_t lane) {
        if (block_.footing[lane] == asleep) {
            to_->copy_lane(lane, *from_, lane);
            moved[lane] = 0;
        } else if (!resolve(lane, step, pulls)) {
            moved[lane] = 0;
        }
    });
    if (physics_.needs.is_constant() || physics_.needs.carries) return;
    for (std::size_t i = 0; i < block_size; ++i)
        moved[i] |= static_cast<std::uint8_t>(block_.footing[i] >= first_slide);
    if (physics_.needs.position || physics_.needs.velocity) balance_work(step, pulls, moved);
    if (carries_pull_) forces_.evaluate_some(*to_, step, 1, moved, *end_);
}

/// A step with a contact is solved under the pull along the free path, which the particle did not
/// take. Left so, each bounce would gain energy from a spring and each slide lose some. This puts
/// the difference in work, along the way that it did go, into its speed.
void BlockStepper::balance_work(const Step& step, const StepPulls& pulls, const LaneFlags& moved) {
    Motion halfway;
    Pull actual;
    for_each_flagged(moved, step.lanes, [&](std::size_t i) {
        halfway.position.set(i, (from_->position[i] + to_->position[i]) * 0.5);
        halfway.velocity.set(i, (from_->velocity[i] + to_->velocity[i]) * 0.5);
    });
    forces_.evaluate_some(halfway, step, 0.5, moved, actual);
    for_each_flagged(moved, step.lanes, [&](std::size_t i) {
        const double speed_squared = length_squared(to_->velocity[i]);
        if (speed_squared < square(creeping_speed)) return;
        const double work =
            dot(actual.acceleration[i] - pulls.mean_acceleration(i), to_->position[i] - from_->position[i]);
        const double kept = work / (1 + pulls.mean_drag(i) * step.length[i]);  // Drag takes the rest.
        to_->velocity.set(i, to_->velocity[i] * std::sqrt(greater(0.0, 1 + 2 * kept / speed_squared)));
    });
}

/// Steps the lanes that slide on a plane, and flags those that need more than that or free flight.
LaneFlags BlockStepper::flag_lanes(const Step& step, const StepPulls& pulls) {
    LaneFlags& footing = block_.footing;
    LaneFlags flags;
    std::uint8_t highest = 0;
    for (std::size_t i = 0; i < block_size; ++i) {
        flags[i] = static_cast<std::uint8_t>(footing[i] == asleep);
        highest = greater(highest, footing[i]);
    }
    for (int mark = first_slide; mark <= highest; ++mark) {
        if (std::memchr(&footing[step.lanes.begin], mark, step.lanes.size()) == nullptr) continue;
        const Obstacle& carrier = *physics_.obstacles[static_cast<std::size_t>(mark - first_slide)];
        const Sliders sliders{*carrier.as_plane(), carrier.surface().coulomb_friction(),
                              static_cast<std::uint8_t>(mark), physics_.needs.time};
        slide(sliders, step, *from_, pulls, *to_, footing);
    }

    const Paths paths{step.lanes, *from_, to_->position, (step.end - step.begin) / 2};
    int mark = first_slide;
    for (const Obstacle* obstacle : physics_.obstacles) {
        const LaneFlags before = flags;
        obstacle->flag(paths, flags);
        if (mark <= highest) {  // A plane has no more to say about the lanes that it carries.
            for (std::size_t i = 0; i < block_size; ++i)
                flags[i] = footing[i] == static_cast<std::uint8_t>(mark) ? before[i] : flags[i];
        }
        ++mark;
    }
    return flags;
}

std::uint8_t BlockStepper::footing_on(const Obstacle* carrier) const {
    if (carrier == nullptr || carrier->as_plane() == nullptr) return unsupported;
    const auto mark = first_slide + (std::ranges::find(physics_.obstacles, carrier) - physics_.obstacles.begin());
    return mark <= std::numeric_limits<std::uint8_t>::max() ? static_cast<std::uint8_t>(mark) : unsupported;
}

/// Redoes one lane's step among the obstacles. False if the integrator's result stands.
bool BlockStepper::resolve(std::size_t lane, const Step& step, const StepPulls& pulls) {
    const Vec3 position = from_->position[lane];
    const Vec3 velocity = from_->velocity[lane];
    const Vec3 free_end = to_->position[lane];
    const bool has_blown_up = !(max_component(abs(free_end)) <= largest_float);  // Reported at the frame's end.
    if (has_blown_up || is_dead(block_.death[lane], step.begin)) return false;

    ContactSolver solver(physics_.obstacles, pulls.mean_acceleration(lane), pulls.mean_drag(lane));
    const ContactSolver::Outcome outcome = solver.advance(position, velocity, step.length[lane]);
    // The solver's free flight and the integrator's differ a little, so the way between is swept too.
    if (!outcome.touched && (outcome.position == free_end ||
                             first_hit(physics_.obstacles, Arc::straight(outcome.position, free_end)).u == never)) {
        return false;
    }

    to_->position.set(lane, outcome.position);
    to_->velocity.set(lane, outcome.velocity);
    const bool stood_still = outcome.position == position && velocity == Vec3{} && outcome.velocity == Vec3{};
    block_.footing[lane] = stood_still && !physics_.needs.time ? asleep : footing_on(outcome.carrier);
    return true;
}

}  // namespace mote
