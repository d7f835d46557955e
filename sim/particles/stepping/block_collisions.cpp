#include "sim/particles/stepping/block_collisions.hpp"

#include <algorithm>

#include "sim/colliders/depenetration.hpp"

namespace mote {

void BlockCollisions::place_newborn(std::size_t lane, const Vec3& acceleration, MotionState& motion) {
    PenetratingParticle particle{motion.position[lane],
                                 motion.velocity[lane],
                                 acceleration,
                                 instant(lane, block_.birth[lane], motion.velocity[lane], 0),
                                 {},
                                 block_.generation[lane] > 0};
    if (!depenetrate_all(physics_.colliders, particle)) return block_.kill(lane, block_.birth[lane]);
    motion.position.set(lane, particle.position);
}

/// Returns a lane's time and radius for a sweep. The radius's growth rate is its mean over the next `seconds`.
SweepInstant BlockCollisions::instant(std::size_t lane, double time, const Vec3& velocity, double seconds) const {
    if (!physics_.reads_radius) return SweepInstant::leaving(time);
    const auto radius_at = [&](double moment) {
        return emitter_.radius({block_.particle_seed(lane), moment - block_.birth[lane], length(velocity)});
    };
    const double radius = radius_at(time);
    const bool grows = radius_varies_ && seconds > time_tolerance;
    return SweepInstant::leaving(time, radius, grows ? (radius_at(time + seconds) - radius) / seconds : 0);
}

void BlockCollisions::update_radii(const TrialStep& trial_step) {
    const Substep& step = trial_step.step;
    for (std::size_t i = radius_varies_ ? step.lanes.begin : radii_known_; i < step.lanes.end; ++i) {
        const SweepInstant now = instant(i, step.begin_of(i), trial_step.from.velocity[i], step.length[i]);
        radius_[i] = max(now.radius, now.after(step.length[i]).radius);
    }
    radii_known_ = max(radii_known_, step.lanes.end);
}

Collider::Carried BlockCollisions::carry(std::size_t lane, const TrialStep& trial_step, double time) const {
    const StickAnchor anchor = block_.anchor_of(lane);
    return physics_.colliders[anchor.collider]->carry_stuck(
        anchor.face, trial_step.from.position[lane], SweepInstant::leaving(trial_step.step.begin_of(lane)), time);
}

void BlockCollisions::hold_sleeping(std::size_t lane, const TrialStep& trial_step) {
    trial_step.to.copy_lane(lane, trial_step.from, lane);
    if (block_.anchor_of(lane).collider == StickAnchor::none) return;
    const auto [position, velocity] = carry(lane, trial_step, trial_step.step.end);
    trial_step.to.position.set(lane, position);
    if (velocity) return trial_step.to.velocity.set(lane, *velocity);
    block_.support_state[lane] = airborne;
    block_.set_anchor(lane, {});
}

/// Kills a stuck particle whose path meets a `kill` collider. Only the collider that it is stuck to can move it, but
/// others can still kill it. The path begins at `start`, `elapsed` seconds into the step.
void BlockCollisions::kill_if_swept(std::size_t lane, const TrialStep& trial_step, const Vec3& start, double elapsed) {
    if (!physics_.has_moving_colliders) return;  // Where nothing moves, nothing can reach it.
    const double begin = trial_step.step.begin_of(lane) + elapsed;
    const double whole = trial_step.step.length[lane] - elapsed;
    const auto place_at = [&](double time) { return lerp(start, trial_step.to.position[lane], time / whole); };
    for (const Collider* collider : physics_.colliders) {
        for (double time = 0;
             collider->surface().response == CollisionResponse::kill && time < whole - time_tolerance;) {
            const SweepInstant now = instant(lane, begin + time, {}, 0);
            const double seconds = collider->max_sweep_duration(now, whole - time);
            SweepHit hit;
            collider->sweep({BezierArc::straight(place_at(time), place_at(time + seconds)), now, seconds / 2, seconds},
                            {}, hit);
            if (hit.face.collider != nullptr) block_.kill(lane, min(now.time + hit.u * seconds, trial_step.step.end));
            time += seconds;
        }
    }
}

/// Returns the first plane that particles bounce off, for batched bounces. Returns null if a bounce needs more than its
/// end state: per-particle values, a radius, moving colliders, paint, collision events or tumbling.
const Collider* BlockCollisions::find_bounce_plane() const {
    if (reads_particle_seed_ || physics_.reads_radius || physics_.has_moving_colliders || physics_.marks != nullptr ||
        !emitter_.settings().events.on_collision.empty() || emitter_.settings().orientation.tumble)
        return nullptr;
    const auto found = std::ranges::find_if(physics_.colliders, [](const Collider* collider) {
        const ColliderSurface& surface = collider->surface();
        return collider->as_plane() != nullptr && surface.response == CollisionResponse::bounce &&
               surface.restitution > 0;
    });
    return found == physics_.colliders.end() ? nullptr : *found;
}

void BlockCollisions::queue_plane_bounce(std::size_t lane, const TrialStep& trial_step) {
    const std::size_t i = plane_bounces_.count++;
    plane_bounces_.lane[i] = lane;
    plane_bounces_.position.set(i, trial_step.from.position[lane]);
    plane_bounces_.velocity.set(i, trial_step.from.velocity[lane]);
    plane_bounces_.acceleration.set(i, trial_step.step_forces.mean_acceleration(lane));
    plane_bounces_.drag[i] = trial_step.step_forces.mean_drag(lane);
    plane_bounces_.duration[i] = trial_step.step.length[lane];
    if (plane_bounces_.count == PlaneBounceBatch::capacity) solve_plane_bounces(trial_step);
}

[[gnu::noinline]] void BlockCollisions::solve_plane_bounces(const TrialStep& trial_step) {
    plane_bounces_.solve(*bounce_plane_, bounce_plane_->surface().restitution * emitter_.restitution({}));
    for (std::size_t i = 0; i < plane_bounces_.count; ++i) {
        const std::size_t lane = plane_bounces_.lane[i];
        if (plane_bounces_.is_solved(i, physics_.colliders, *bounce_plane_)) {
            trial_step.to.position.set(lane, plane_bounces_.final_position[i]);
            trial_step.to.velocity.set(lane, plane_bounces_.final_velocity[i]);
            ++block_.impacts[lane];
        } else if (!resolve(lane, trial_step)) {
            moved_[lane] = 0;
        }
    }
    plane_bounces_.count = 0;
}

[[gnu::flatten]] void BlockCollisions::collide(const TrialStep& trial_step) {
    impacts_before_ = block_.impacts;
    support_state_before_ = block_.support_state;
    kinematic_contacts_ = {};
    if (physics_.reads_radius) update_radii(trial_step);
    flag_lanes(trial_step);
    for_each_flagged(moved_, trial_step.step.lanes, [&](std::size_t lane) {
        if (block_.support_state[lane] == asleep) {
            hold_sleeping(lane, trial_step);
            kill_if_swept(lane, trial_step, trial_step.from.position[lane], 0);
            moved_[lane] = 0;
        } else if (bounce_plane_ != nullptr && support_state_before_[lane] == airborne) {
            queue_plane_bounce(lane, trial_step);
        } else if (!resolve(lane, trial_step)) {
            moved_[lane] = 0;
        }
    });
    if (plane_bounces_.count > 0) solve_plane_bounces(trial_step);
    for (std::size_t i = 0; i < block_size; ++i)
        moved_[i] |=
            static_cast<std::uint8_t>(static_cast<int>(block_.support_state[i] >= first_sliding_state) | solved_[i]);
}

/// A step with a contact is solved under the forces along the free path, which the particle did not take. Uncorrected,
/// each bounce would gain energy from a spring and each slide would lose some. This adds the difference in work, along
/// the actual displacement, to the particle's kinetic energy.
void BlockCollisions::correct_contact_energy(const TrialStep& trial_step, const BlockForces& forces) {
    const Substep& step = trial_step.step;
    const StepForces& step_forces = trial_step.step_forces;
    const MotionState& from = trial_step.from;
    MotionState& to = trial_step.to;
    MotionState halfway;
    ForceAccumulator actual;
    for_each_flagged(moved_, step.lanes, [&](std::size_t i) {
        halfway.position.set(i, (from.position[i] + to.position[i]) * 0.5);
        halfway.velocity.set(i, (from.velocity[i] + to.velocity[i]) * 0.5);
    });
    forces.evaluate_lanes(halfway, step, 0.5, moved_, actual);
    for_each_flagged(moved_, step.lanes, [&](std::size_t i) {
        const double speed_squared = length_squared(to.velocity[i]);
        if (speed_squared < square(static_friction_speed) || kinematic_contacts_[i] != 0) return;
        const double work =
            dot(actual.acceleration[i] - step_forces.mean_acceleration(i), to.position[i] - from.position[i]);
        const double kept = work / (1 + step_forces.mean_drag(i) * step.length[i]);  // Drag takes the rest.
        to.velocity.set(i, to.velocity[i] * std::sqrt(max(0.0, 1 + 2 * kept / speed_squared)));
    });
}

/// True if `slide` can step the particles that a collider supports. It leaves no paint.
bool BlockCollisions::allows_slides(const Collider& collider) const {
    if (radius_varies_ && collider.reads_radius()) return false;
    if (collider.as_plane() != nullptr) return true;
    return (collider.moves() ? !physics_.is_coupled : collider.as_still_mesh() != nullptr) &&
           !physics_.has_kinematic_motion && (physics_.marks == nullptr || !collider.surface().canvas);
}

std::uint32_t BlockCollisions::index_of(const Collider* collider) const {
    return static_cast<std::uint32_t>(std::ranges::find(physics_.colliders, collider) - physics_.colliders.begin());
}

std::uint8_t BlockCollisions::support_state_after(const ContactSolver::Outcome& outcome) const {
    if (outcome.is_crushed) return crushed;
    const Collider* const supporting_collider = outcome.supporting_face.collider;
    if (supporting_collider == nullptr || !allows_slides(*supporting_collider))
        return outcome.is_grounded ? grounded : airborne;
    const std::uint32_t mark = first_sliding_state + index_of(supporting_collider);
    return mark <= std::numeric_limits<std::uint8_t>::max() ? static_cast<std::uint8_t>(mark) : grounded;
}

CollidingParticle BlockCollisions::colliding_particle(std::size_t lane, const ContactLogs& logs) const {
    return {emitter_,
            reads_particle_seed_ ? block_.particle_seed(lane) : ParticleSeed{},
            impacts_before_[lane],
            support_state_before_[lane] >= grounded,
            support_state_before_[lane] == crushed,
            logs};
}

ContactLogs BlockCollisions::logs() {
    return {.impacts = emitter_.settings().events.on_collision.empty() ? nullptr : &impact_log_,
            .marks = physics_.marks != nullptr ? &marks_ : nullptr};
}

ContactSolver::Outcome BlockCollisions::solve(std::size_t lane, const TrialStep& trial_step, double duration,
                                              const ContactLogs& logs) const {
    ContactSolver solver(physics_.colliders, trial_step.step_forces.mean_acceleration(lane),
                         trial_step.step_forces.mean_drag(lane), colliding_particle(lane, logs));
    const Vec3 velocity = trial_step.from.velocity[lane];
    return solver.advance(trial_step.from.position[lane], velocity,
                          instant(lane, trial_step.step.begin_of(lane), velocity, trial_step.step.length[lane]),
                          duration);
}

ParentState BlockCollisions::replay(const TrialStep& trial_step, std::size_t lane, double time) const {
    const ContactSolver::Outcome outcome = solve(lane, trial_step, time - trial_step.step.begin_of(lane));
    return {outcome.position, outcome.velocity, {}};
}

std::optional<ParentState> BlockCollisions::carried_state(const TrialStep& trial_step, std::size_t lane,
                                                          double time) const {
    if (block_.anchor_of(lane).collider == StickAnchor::none) return std::nullopt;
    const auto [position, velocity] = carry(lane, trial_step, time);
    if (!velocity) return std::nullopt;
    return ParentState{position, *velocity, {}};
}

std::vector<PathSegment> BlockCollisions::path(const TrialStep& trial_step, std::size_t lane) const {
    const double length = trial_step.step.length[lane];
    const Vec3 start = trial_step.from.position[lane];
    const Vec3 end = trial_step.to.position[lane];
    if (moved_[lane] == 0) return {{{start, start + length / 2 * trial_step.from.velocity[lane], end}, 0, length}};
    std::vector<PathSegment> path_segments;
    solve(lane, trial_step, length, {.path_segments = &path_segments});
    // For the rest of the step, the particle may lie still or move with the collider that it stuck to.
    path_segments.push_back({BezierArc::straight(path_segments.empty() ? start : path_segments.back().arc.end, end),
                             path_segments.empty() ? 0 : path_segments.back().end, length});
    return path_segments;
}

void BlockCollisions::flush_impacts(const Substep& step) {
    std::ranges::stable_sort(impacts_, {}, &std::pair<std::size_t, Impact>::first);
    for (const auto& [lane, impact] : impacts_)
        events_.record_impact(lane, min(step.begin_of(lane) + impact.time, step.end), impact);
    impacts_.clear();
}

void BlockCollisions::flush_marks(std::size_t lane, const Vec3& velocity) {
    const double death = block_.death[lane];
    const ParticleState particle{block_.particle_seed(lane), marks_.front().begin - block_.birth[lane],
                                 length(velocity)};
    std::erase_if(marks_, [&](const PaintSegment& mark) { return mark.begin > death + time_tolerance; });
    for (PaintSegment& mark : marks_) {
        mark.stroke_key.emitter = static_cast<std::uint32_t>(emitter_.shown_index());
        // Copies paint as their originals' emitter, so their keys are turned over to keep the strokes apart.
        mark.stroke_key.key = emitter_.settings().original ? ~block_.key[lane] : block_.key[lane];
        mark.color = emitter_.color(particle).as<float>();
        mark.opacity = static_cast<float>(emitter_.shown_opacity(particle));
        if (mark.end > max(death, mark.begin))
            mark.to = lerp(mark.from, mark.to, max(death - mark.begin, 0.0) / (mark.end - mark.begin));
    }
    physics_.marks->add(marks_);
    marks_.clear();
}

/// Friction takes the same share of a particle's tumbling as the contact has taken of its speed over the surface.
void BlockCollisions::apply_friction_to_tumbling(std::size_t lane, const TrialStep& trial_step,
                                                 const ContactSolver::Outcome& outcome) {
    if (outcome.final_response == CollisionResponse::stick)
        return slow_tumbling(emitter_, block_, lane, trial_step.step.begin_of(lane) + outcome.time, 0);
    if (!outcome.rubbed_surface) return;
    const double before = length(trial_step.from.velocity[lane] - *outcome.rubbed_surface);
    const double after = length(outcome.velocity - *outcome.rubbed_surface);
    slow_tumbling(emitter_, block_, lane, trial_step.step.end,
                  min(before, after) > static_friction_speed ? min(after / before, 1.0) : 0);
    // The vectorised slide would not come back here.
    if (block_.support_state[lane] >= first_sliding_state && is_tumbling(emitter_, block_, lane))
        block_.support_state[lane] = grounded;
}

/// A blow-up is reported at the end of the frame.
bool BlockCollisions::is_dead_or_blown_up(std::size_t lane, const TrialStep& trial_step) const {
    const double begin = trial_step.step.begin_of(lane);
    return !(max_component(abs(trial_step.to.position[lane])) <= largest_float) ||
           (is_dead(block_.first_death, begin) && is_dead(block_.death[lane], begin));
}

/// Redoes one lane's step with the contact solver. Returns false if the integrator's result stands.
bool BlockCollisions::resolve(std::size_t lane, const TrialStep& trial_step) {
    if (is_dead_or_blown_up(lane, trial_step)) return false;
    const auto& [step, step_forces, from, to] = trial_step;
    const Vec3 free_end = to.position[lane];
    impact_log_.clear();
    const ContactSolver::Outcome outcome = solve(lane, trial_step, step.length[lane], logs());
    // The contact solver's free flight and the integrator's differ a little, so the gap between their ends is swept
    // too.
    if (!outcome.touched) {
        if (outcome.position == free_end) return false;
        SweepInstant end = instant(lane, step.end, from.velocity[lane], 0);
        end.side = step.end - time_tolerance;
        if (first_hit(physics_.colliders, SweepSegment::jump(outcome.position, free_end, end)).u == no_hit)
            return false;
    }

    for (const Impact& impact : impact_log_) impacts_.emplace_back(lane, impact);
    commit(lane, trial_step, outcome);
    return true;
}

void BlockCollisions::commit(std::size_t lane, const TrialStep& trial_step, const ContactSolver::Outcome& outcome) {
    const auto& [step, step_forces, from, to] = trial_step;
    if (outcome.final_response == CollisionResponse::kill)
        block_.kill(lane, min(step.begin_of(lane) + outcome.time, step.end));
    to.position.set(lane, outcome.position);
    if (outcome.final_response == CollisionResponse::stick)
        kill_if_swept(lane, trial_step, outcome.struck_at, outcome.time);
    if (!marks_.empty()) flush_marks(lane, from.velocity[lane]);
    if (outcome.final_response == CollisionResponse::stick && outcome.face.collider->moves())
        block_.set_anchor(lane, {index_of(outcome.face.collider), outcome.face.index});
    kinematic_contacts_[lane] = outcome.is_kinematic_contact ? 1 : 0;
    support_faces_[lane] = outcome.supporting_face.index;
    to.velocity.set(lane, outcome.velocity);
    block_.impacts[lane] = static_cast<std::uint16_t>(outcome.impacts);
    const bool stood_still =
        outcome.position == from.position[lane] && from.velocity[lane] == Vec3{} && outcome.velocity == Vec3{};
    block_.support_state[lane] = (stood_still && may_sleep_) || outcome.final_response == CollisionResponse::stick
                                     ? asleep
                                     : support_state_after(outcome);
    if (is_tumbling(emitter_, block_, lane)) apply_friction_to_tumbling(lane, trial_step, outcome);
}

}  // namespace mote
