#include "sim/colliders/contact/contact_solver.hpp"

#include "sim/colliders/contact/arc_end.hpp"
#include "sim/colliders/contact/crushing.hpp"
#include "sim/colliders/depenetration.hpp"

namespace mote {

ContactSolver::Outcome ContactSolver::advance(const Vec3& position, const Vec3& velocity, const SweepInstant& start,
                                              double duration) {
    state_.position = position;
    state_.velocity = velocity;
    state_.now = start;
    step_duration_ = time_left_ = duration;
    external_forces_.min_friction_step = duration / 4;
    has_moving_geometry_ = start.growth != 0 || std::ranges::any_of(colliders_, &Collider::moves);
    if (!resolve_teleports()) return outcome(CollisionResponse::kill);
    if (particle_.was_grounded) find_resting_faces();

    double longest = duration;
    for (; time_left_ > 0 && events_ < max_events; ++events_) {
        if (has_moving_geometry_ && (is_crushed(state_) || (is_wedged() && state_.touches_moving_collider() &&
                                                            !state_.touches_one_collider()))) {
            resolve_crush();
            continue;
        }
        const MotionPlan plan = plan_motion(max_sweep_duration(min(longest, time_left_)));
        if (plan.rests && !has_moving_geometry_) break;  // A moving collider could still hit it.

        const PlannedSegment planned_segment = sweep_plan(plan);
        if (const double shorter = refined_duration(planned_segment); shorter < plan.duration) {
            longest = shorter;
            continue;
        }
        move(planned_segment);
        if (planned_segment.hit.u == planned_segment.u() && planned_segment.hit.face.collider != nullptr) {
            const CollisionResponse response = resolve_impact(planned_segment.hit.face, plan);
            if (response != CollisionResponse::bounce) return outcome(response, planned_segment.hit.face);
        } else if (time_left_ > 0 && !resolve_teleports()) {
            return outcome(CollisionResponse::kill);
        }
        longest = planned_segment.u() < 1 ? time_left_ : 2 * longest;
    }
    if (events_ == max_events) ride_to_end();
    return outcome();
}

/// A particle that has run out of events goes with a moving face that it touches, which would otherwise pass it. It
/// stays if another collider is in the way.
void ContactSolver::ride_to_end() {
    const std::span<const Contact> contacts = state_.contacts.all();
    const auto carrier = std::ranges::find_if(contacts, [](const Contact& own) { return own.face.collider->moves(); });
    if (carrier == contacts.end()) return;
    const Vec3 start = state_.position;
    carry_to_end(carrier->face);
    if (!misses_all_but(*carrier->face.collider, colliders_, SweepSegment::jump(start, state_.position, state_.now)))
        state_.position = start;
}

/// Takes the particle to the step's end as if it were stuck to a face. Returns false if that face has let it go.
bool ContactSolver::carry_to_end(const ColliderFace& face) {
    const auto [position, velocity] =
        face.collider->carry_stuck(face.index, state_.position, state_.now, state_.now.time + time_left_);
    state_.position = position;
    state_.velocity = velocity.value_or(state_.velocity);
    return velocity.has_value();
}

ContactSolver::Outcome ContactSolver::outcome(CollisionResponse final_response, const ColliderFace& face) {
    const Vec3 struck_at = state_.position;
    if (final_response == CollisionResponse::stick && !carry_to_end(face)) return outcome();
    return {state_.position,
            state_.velocity,
            touched_ || is_grounded_,
            is_kinematic_contact_,
            supporting_face(),
            is_grounded_,
            escapes_ > 0,
            particle_.impacts,
            final_response,
            step_duration_ - time_left_,
            face,
            struck_at,
            rubbed_surface_};
}

ColliderFace ContactSolver::supporting_face() const {
    const std::span<const ColliderFace> faces = supporting_faces_.all();
    if (faces.size() == 2 && faces[0].collider == faces[1].collider && faces[0].collider->as_still_mesh() != nullptr)
        return {faces[0].collider, unknown_face};
    return faces.size() == 1 ? faces[0] : ColliderFace{};
}

void ContactSolver::find_resting_faces() {
    thread_local std::vector<ColliderFace> faces;
    faces.clear();
    for (const Collider* collider : colliders_) {
        if (collider->surface().response == CollisionResponse::bounce)
            collider->find_resting_faces(state_.position, state_.now, faces);
    }
    for (const ColliderFace& face : faces) {
        const Contact found{
            face, face.collider->contact_point(face.index, state_.position, state_.velocity, state_.now), {}, 0};
        const auto is_same = [&](const Contact& known) {
            return length_squared(known.contact_point.normal - found.contact_point.normal) < 1e-12;
        };
        if (found.is_resting_at(state_.velocity) && std::ranges::none_of(state_.contacts.all(), is_same))
            add_contact(face, found.contact_point);
    }
}

/// Depenetrates the particle if a collider has just teleported. Returns false if that kills the particle.
bool ContactSolver::resolve_teleports() {
    if (!has_moving_geometry_ ||
        std::ranges::none_of(colliders_, [&](const Collider* collider) { return collider->teleports(state_.now); }))
        return true;
    PenetratingParticle particle{state_.position, state_.velocity, external_forces_.acceleration, state_.now, {}, true};
    const bool lives = depenetrate_all(colliders_, particle);
    touched_ = touched_ || !lives || particle.position != state_.position;
    state_.position = particle.position;
    state_.contacts.count = 0;
    return lives;
}

double ContactSolver::max_sweep_duration(double longest) const {
    if (!has_moving_geometry_) return longest;
    for (const Collider* collider : colliders_) longest = collider->max_sweep_duration(state_.now, longest);
    return longest;
}

MotionPlan ContactSolver::plan_motion(double longest) {
    MotionPlan plan{};
    if (state_.touches_moving_collider()) {
        plan = (is_wedged() ? plan_attached : plan_on_moving_faces)(state_, external_forces_, longest);
    } else {
        plan = plan_on_static_faces(state_, external_forces_, longest);
        if (plan.rests || is_wedged()) {
            state_.velocity = {};
            plan = {.acceleration = {}, .duration = longest, .rests = true};
        }
    }
    supporting_faces_.count = 0;
    for (const Contact& contact : state_.contacts.all()) {
        if (contact.support > 0) supporting_faces_.add(contact.face);
    }
    is_grounded_ = is_grounded_ || supporting_faces_.count > 0;
    return plan;
}

[[gnu::flatten]] ContactSolver::PlannedSegment ContactSolver::sweep_plan(const MotionPlan& plan) const {
    PlannedSegment planned_segment(plan, state_, external_forces_.drag);
    SweepSegment& segment = planned_segment.segment;
    const Collider* const carrier = plan.attached_face.collider;
    if (carrier != nullptr)
        segment.arc.end = carrier->move_attached(plan.attached_face.index, state_.position, state_.now, segment.at(1));
    if (carrier != nullptr && state_.contacts.count == max_contacts) {
        planned_segment.hit = first_hit_from_corner(*carrier, segment);
        return planned_segment;
    }
    if (plan.is_curved) {
        const ArcEndCorrection correction = correct_arc_end(state_, segment);
        segment.arc.end += correction.offset;
        planned_segment.is_too_long = correction.is_too_long && plan.duration > time_tolerance;
        if (planned_segment.is_too_long) return planned_segment;
    }
    planned_segment.hit = first_hit(colliders_, segment, supporting_faces_.all());
    if (carrier != nullptr) return planned_segment;
    planned_segment.edge = first_exit(segment);
    // Between its ends, an arc may dip under a moving face, pass beneath the edge, and come back to strike the next
    // face from behind. It is then beyond the edge where it hits, though not at its end.
    const double u = planned_segment.hit.u;
    if (plan.is_kinematic_contact && u < min(planned_segment.edge.u, 1.0)) {
        const SweepHit earlier =
            first_exit({segment.arc.up_to(u), segment.start, u * segment.control_time, segment.time_at(u)});
        if (earlier.u < 1) planned_segment.edge = {earlier.u * u, earlier.face};
    }
    return planned_segment;
}

/// A corner may have more faces than a particle has contacts. The arc of one that is fixed there would strike those
/// left over in turn, until it ran out of events. They all meet at the particle and move with it, so none is swept.
SweepHit ContactSolver::first_hit_from_corner(const Collider& carrier, const SweepSegment& segment) const {
    thread_local std::vector<ColliderFace> touched;
    touched.assign(supporting_faces_.all().begin(), supporting_faces_.all().end());
    carrier.find_resting_faces(state_.position, state_.now, touched);
    return first_hit(colliders_, segment, touched);
}

SweepHit ContactSolver::first_exit(const SweepSegment& segment) const {
    SweepHit first;
    for (const ColliderFace& face : supporting_faces_.all()) {
        const double u = face.collider->find_face_exit(face.index, segment);
        if (u < first.u) first = {u, face};
    }
    return first;
}

/// Returns a shorter duration to try if the arc is too inaccurate at its end or its event, or else infinity.
double ContactSolver::refined_duration(const PlannedSegment& planned_segment) const {
    const MotionPlan& plan = planned_segment.plan;
    const double u = planned_segment.u();
    if (planned_segment.is_too_long) return plan.duration / 2;
    if (u == 1 || u == 0) return infinity;
    const double time = planned_segment.ballistic_path.time_at(u);
    if (external_forces_.drag * plan.duration > max_drag_decay && external_forces_.drag * time > max_drag_decay / 100)
        return plan.duration / 2;
    if (!plan.is_curved || plan.duration < time_tolerance) return infinity;
    if (strays_from_faces(state_, planned_segment.segment, u, plan.is_kinematic_contact)) return time;
    return infinity;
}

void ContactSolver::move(const PlannedSegment& planned_segment) {
    const double u = planned_segment.u();
    const BezierArc& arc = planned_segment.segment.arc;
    const double seconds = planned_segment.ballistic_path.time_at(u);
    const Vec3 heading = state_.velocity;
    state_.position = arc.at(u);
    state_.velocity = planned_segment.ballistic_path.velocity_at(u);
    state_.now = planned_segment.segment.at(u);
    if (planned_segment.plan.stops && u == 1)
        state_.velocity -= heading * (dot(state_.velocity, heading) / length_squared(heading));
    if (planned_segment.plan.is_curved) project_velocity_onto_faces(planned_segment);

    for (const ColliderFace& face : supporting_faces_.all()) mark(face, arc.start, planned_segment.segment.start);

    const double elapsed = step_duration_ - time_left_;
    time_left_ -= seconds;
    if (particle_.logs.path_segments != nullptr)
        particle_.logs.path_segments->push_back({arc.up_to(u), elapsed, step_duration_ - time_left_});
    const Vec3 drift = state_.contacts.count > 0 ? state_.contacts.items[0].contact_point.velocity * seconds : Vec3{};
    if (!is_in_place(arc.start + drift, state_.position) || is_wedged()) impacts_in_place_ = 0;
    // A face that is struck as its motion changes strikes with the motion that brought it there.
    if (planned_segment.hit.u != u) state_.now.side = state_.now.time + time_tolerance;
    prune_contacts(planned_segment.edge.u == u ? planned_segment.edge.face : ColliderFace{}, seconds);
}

void ContactSolver::project_velocity_onto_faces(const PlannedSegment& planned_segment) {
    const MotionPlan& plan = planned_segment.plan;
    const double u = planned_segment.u();
    StaticVector<ContactConstraint> tangents;
    for (Contact& contact : state_.contacts.all()) {
        if (contact.support == 0) continue;
        contact.contact_point = contact.contact_point_at(state_.position, state_.velocity, state_.now);
        if (contact.face == plan.attached_face) state_.velocity = contact.contact_point.velocity;
        tangents.add({contact.contact_point.normal, dot(contact.contact_point.normal, contact.contact_point.velocity)});
    }
    const Vec3 along = solve_equality_constraints(state_.velocity, tangents.all()).vector;
    if (plan.is_kinematic_contact || (plan.stops && u == 1)) {
        state_.velocity = along;
        return;
    }
    // Static faces do no work, so the speed follows from the work of the other forces over the true displacement.
    const Vec3 start = planned_segment.segment.arc.start;
    const double work = dot(plan.acceleration - plan.support, state_.position - start) -
                        dot(plan.acceleration, planned_segment.ballistic_path.arc().at(u) - start);
    state_.velocity = normalized(along) * std::sqrt(max(0.0, length_squared(state_.velocity) + 2 * work));
}

void ContactSolver::prune_contacts(const ColliderFace& left_behind, double seconds) {
    std::size_t kept = 0;
    for (Contact& contact : state_.contacts.all()) {
        contact.where =
            contact.support > 0 ? state_.position : contact.where + contact.contact_point.velocity * seconds;
        if (contact.face == left_behind || !is_in_place(contact.where, state_.position)) continue;
        if (contact.contact_point.moves && time_left_ > 0)
            contact.contact_point = contact.contact_point_at(state_.position, state_.velocity, state_.now);
        state_.contacts.items[kept++] = contact;
    }
    state_.contacts.count = kept;
}

}  // namespace mote
