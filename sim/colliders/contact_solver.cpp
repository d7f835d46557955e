#include "sim/colliders/contact_solver.hpp"

#include "core/geometry/directions.hpp"
#include "sim/colliders/sliding.hpp"

namespace mote {
namespace {

/// A bounce that would rise less than this, in metres, is the last. A height rather than a speed
/// or a time, so that the number of bounces depends on neither the step nor the scale of gravity.
constexpr double lowest_bounce = 1e-5;

/// The largest drag rate × duration over which an arc times an event accurately.
constexpr double largest_decay = 0.25;

/// A particle that strikes this often without moving is wedged: it stops bouncing, and after as
/// many again it stops altogether.
constexpr int wedged_strikes = 48;

/// About 15°.
constexpr double skimming_sine = 0.26;

/// After this many events in one step, the particle waits where it is for the next.
constexpr int most_events = 20000;

/// Moves shorter than this many skins leave a particle in touch with the faces that it struck.
constexpr double in_place_skins = 4;

bool is_in_place(const Vec3& a, const Vec3& b) {
    return length_squared(a - b) <= square(in_place_skins * widest_skin_at(a));
}

/// When a speed falls to zero under a steady deceleration and linear drag.
double time_to_stop(double speed, double deceleration, double drag) {
    const double x = drag * speed / deceleration;
    return speed / deceleration * (x < 1e-5 ? 1 - x / 2 : portable::log(1 + x) / x);
}

}  // namespace

Hit first_hit(std::span<const Obstacle* const> obstacles, const Arc& arc, std::span<const Face> ignored) {
    Hit hit;
    for (const Obstacle* obstacle : obstacles) obstacle->sweep(arc, ignored, hit);
    return hit;
}

ContactSolver::Outcome ContactSolver::advance(const Vec3& position, const Vec3& velocity, double duration) {
    position_ = position;
    velocity_ = velocity;
    shortest_swerve_ = duration / 4;
    bool touched = false;
    const double whole = duration;
    const auto outcome = [&](const Vec3& final_velocity, Response ending) {
        return Outcome{position_,    final_velocity,    touched, sole_carrier(),
                       is_grounded_, particle_.impacts, ending,  whole - duration};
    };
    double longest = duration;
    for (int event = 0; duration > 0 && event < most_events; ++event) {
        const Plan plan = plan_motion(lesser(longest, duration));
        if (plan.rests || strikes_in_place_ > 2 * wedged_strikes) return outcome({}, Response::bounce);

        const Flight flight(position_, velocity_, plan.acceleration, drag_, plan.duration);
        const Arc arc = plan.is_curved ? follow_curves(flight.arc()) : flight.arc();
        const Hit hit = first_hit(obstacles_, arc, carriers_.all());
        const Hit edge = first_edge(arc);
        const double u = lesser(1.0, lesser(hit.u, edge.u));
        if (u < 1 && drag_ * plan.duration > largest_decay && drag_ * flight.time_at(u) > largest_decay / 100) {
            longest = plan.duration / 2;  // Close in on the event with shorter arcs.
            continue;
        }

        move(flight, arc, u, plan);
        const double elapsed = whole - duration;
        duration -= flight.time_at(u);
        if (particle_.log != nullptr)
            particle_.log->legs.push_back(
                {{arc.start, mix(arc.start, arc.control, u), position_}, elapsed, whole - duration});
        forget_contacts(edge.u == u ? edge.face : Face{});
        if (hit.u == u) {
            touched = true;
            const Response response = strike(hit.face, plan, whole - duration);
            if (response != Response::bounce) return outcome(response == Response::kill ? velocity_ : Vec3{}, response);
        }
        longest = u < 1 ? duration : 2 * longest;
    }
    return outcome(velocity_, Response::bounce);
}

ContactSolver::Plan ContactSolver::plan_motion(double longest) {
    Plan plan{.acceleration = acceleration_, .duration = longest};
    carriers_.count = 0;
    if (contacts_.count == 0) return plan;

    const double friction = find_support(plan);
    if (carriers_.count == 0) return plan;
    is_grounded_ = true;
    const double speed = length(velocity_);
    const double pull = length(plan.acceleration);
    if (speed > (friction > 0 ? creeping_speed : 1e-12)) {
        if (friction > 0) add_friction(plan, friction);
    } else if (pull <= friction + 1e-12 * length(acceleration_)) {
        plan.rests = true;
    } else {
        plan.acceleration *= 1 - friction / pull;
    }
    return plan;
}

/// Finds the faces that carry the particle, and returns their friction, as a deceleration.
double ContactSolver::find_support(Plan& plan) {
    const double speed = length(velocity_);
    Few<Contact*> resting;
    Few<Constraint> constraints;
    for (Contact& contact : contacts_.all()) {
        contact.support = 0;
        if (std::abs(dot(velocity_, contact.touch.normal)) > 1e-9 * speed + 1e-12) continue;
        if (contact.touch.radius != infinity)
            contact.touch = contact.face.obstacle->touch(contact.face.index, position_, velocity_);
        resting.add(&contact);
        constraints.add({contact.touch.normal, contact.touch.bend});
    }
    if (resting.count == 0) return 0;

    const Constrained carried = constrain(acceleration_, constraints.all());
    plan.acceleration = carried.vector;
    plan.support = carried.vector - acceleration_;
    double friction = 0;
    for (std::size_t i = 0; i < resting.count; ++i) {
        if (carried.push[i] <= 0) continue;
        Contact& contact = *resting.items[i];
        contact.support = carried.push[i];
        carriers_.add(contact.face);
        friction += contact.face.obstacle->surface().coulomb_friction() * contact.support;
        if (contact.touch.radius == infinity) continue;
        const double stretch = largest_turn * contact.touch.radius;
        plan.duration = lesser(plan.duration, lesser(stretch / speed, std::sqrt(stretch / length(plan.acceleration))));
        plan.is_curved = true;
    }
    return friction;
}

void ContactSolver::add_friction(Plan& plan, double friction) const {
    const double speed = length(velocity_);
    const Vec3 heading = velocity_ / speed;
    const double forward = dot(plan.acceleration, heading);
    const double sideways = length(plan.acceleration - forward * heading);
    const double turn_time = largest_turn * speed / sideways;

    // A slow particle swerves so quickly that following it would take ever shorter stretches.
    // Friction then opposes the velocity at the stretch's end instead, which is stable.
    const double shortest = lesser(plan.duration, shortest_swerve_);
    if (turn_time < shortest) {
        const Decay decay = Decay::over(shortest, drag_);
        const Vec3 coasting = decay.final_velocity(velocity_, plan.acceleration);
        if (dot(coasting, heading) > 0) {  // Otherwise that friction would push it along.
            const double to_stop = length(coasting) / decay.phi1;
            plan.acceleration -= lesser(friction, to_stop) * normalized(coasting);
            plan.stops = to_stop <= friction;
            plan.duration = shortest;
            return;
        }
    }

    plan.duration = lesser(plan.duration, turn_time);
    plan.acceleration -= friction * heading;
    if (friction > forward) {
        const double stop = time_to_stop(speed, friction - forward, drag_);
        plan.stops = stop <= plan.duration;
        plan.duration = lesser(plan.duration, stop);
    }
}

/// Puts the arc's end back on the curved faces that carry it, without leaving the flat ones.
Arc ContactSolver::follow_curves(Arc arc) const {
    Few<Constraint> lifts;
    for (const Contact& contact : contacts_.all()) {
        if (contact.support == 0) continue;
        const Touch touch = contact.face.obstacle->touch(contact.face.index, arc.end, velocity_);
        lifts.add({touch.normal, touch.lift});
    }
    arc.end += constrain_exactly({}, lifts.all()).vector;
    return arc;
}

Hit ContactSolver::first_edge(const Arc& arc) const {
    Hit edge;
    for (const Face& face : carriers_.all()) {
        const double u = face.obstacle->leaves(face.index, arc);
        if (u < edge.u) edge = {u, face};
    }
    return edge;
}

void ContactSolver::move(const Flight& flight, const Arc& arc, double u, const Plan& plan) {
    const Vec3 heading = velocity_;
    position_ = arc.at(u);
    velocity_ = flight.velocity_at(u);
    if (!is_in_place(arc.start, position_)) strikes_in_place_ = 0;
    if (plan.stops && u == 1) velocity_ -= heading * (dot(velocity_, heading) / length_squared(heading));
    if (!plan.is_curved) return;

    // Turn the velocity along the faces. Their push does no work, so the speed follows from the
    // work of the other forces over the true displacement.
    Few<Constraint> tangents;
    for (Contact& contact : contacts_.all()) {
        if (contact.support == 0) continue;
        contact.touch = contact.face.obstacle->touch(contact.face.index, position_, velocity_);
        tangents.add({contact.touch.normal, 0});
    }
    const double work = dot(plan.acceleration - plan.support, position_ - arc.start) -
                        dot(plan.acceleration, flight.arc().at(u) - arc.start);
    const double speed = std::sqrt(greater(0.0, length_squared(velocity_) + 2 * work));
    const Vec3 along = constrain_exactly(velocity_, tangents.all()).vector;
    velocity_ = plan.stops && u == 1 ? along : normalized(along) * speed;
}

void ContactSolver::forget_contacts(const Face& left_behind) {
    std::size_t kept = 0;
    for (Contact& contact : contacts_.all()) {
        if (contact.support > 0) contact.where = position_;
        if (contact.face != left_behind && is_in_place(contact.where, position_)) contacts_.items[kept++] = contact;
    }
    contacts_.count = kept;
}

Response ContactSolver::strike(const Face& face, const Plan& plan, double time) {
    carriers_.count = 0;
    const Touch touch = face.obstacle->touch(face.index, position_, velocity_);
    const std::span<Contact> known = contacts_.all();
    auto slot = std::ranges::find(known, face, &Contact::face);
    if (slot == known.end() && known.size() == most_contacts)
        slot = std::ranges::min_element(known, {}, &Contact::support);
    (slot == known.end() ? contacts_.items[contacts_.count++] : *slot) = {face, touch, position_, 0};

    const Surface& surface = face.obstacle->surface();
    const double approach = greater(0.0, -dot(velocity_, touch.normal));
    const double pressing = touch.bend - lesser(dot(acceleration_, touch.normal), dot(plan.acceleration, touch.normal));
    const auto is_gentle = [&](double speed) { return square(speed) <= 2 * lowest_bounce * greater(pressing, 0.0); };
    // A particle that slides over a faceted surface skims each next facet, which is no blow either.
    const bool skims = (particle_.was_grounded || is_grounded_) && approach < skimming_sine * length(velocity_);
    const bool is_blow =
        surface.response != Response::bounce || (approach > creeping_speed && !is_gentle(approach) && !skims);

    if (surface.response == Response::bounce) {
        const double rebound =
            is_gentle(approach) ? 0 : surface.restitution * particle_.emitter.restitution(particle_.origin) * approach;
        if (++strikes_in_place_ > wedged_strikes || is_gentle(rebound)) {
            settle(surface, !is_gentle(approach));
        } else {
            bounce(surface, touch.normal, approach, rebound);
        }
    }
    if (is_blow && particle_.log != nullptr)
        particle_.log->impacts.push_back({time, position_, touch.normal, velocity_, approach, particle_.impacts});
    if (!is_gentle(approach)) ++particle_.impacts;
    return surface.response;
}

void ContactSolver::bounce(const Surface& surface, const Vec3& normal, double approach, double rebound) {
    velocity_ += approach * normal;
    brake(surface.coulomb_friction() * (approach + rebound), surface.share_kept_sliding());
    velocity_ += rebound * normal;
    if (surface.roughness == 0) return;

    // A normal plus a random direction is distributed as the cosine, like diffuse light.
    const Dice dice = particle_.emitter.scatter_dice(particle_.origin, particle_.impacts);
    const Vec3 diffuse = normalized(normal + sphere_direction(dice[0], dice[1]));
    velocity_ = normalized(mix(normalized(velocity_), diffuse, surface.roughness)) * length(velocity_);
}

/// An impact without a bounce. All touching faces take it together, since one after the other they
/// would need ever more turns the narrower their wedge.
void ContactSolver::settle(const Surface& surface, bool is_impact) {
    Few<Constraint> constraints;
    for (const Contact& contact : contacts_.all()) constraints.add({contact.touch.normal, 0});
    const Constrained stopped = constrain(velocity_, constraints.all());
    double speed_lost = 0;
    for (std::size_t i = 0; i < contacts_.count; ++i) {
        speed_lost += contacts_.items[i].face.obstacle->surface().coulomb_friction() * stopped.push[i];
    }
    velocity_ = stopped.vector;
    brake(speed_lost, is_impact ? surface.share_kept_sliding() : 1);
}

/// Friction at an impact, on a velocity that is wholly along the face.
void ContactSolver::brake(double speed_lost, double share_kept) {
    if (speed_lost > 0) share_kept *= greater(0.0, 1 - speed_lost / length(velocity_));
    velocity_ *= share_kept;
}

}  // namespace mote
