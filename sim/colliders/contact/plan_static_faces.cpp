// Plans sliding and resting with Coulomb friction on static faces, where the time of stopping has a closed form.
// `ArcPlanBatch` applies the same rules without branches, and must change with them.

#include "core/math/drag_decay.hpp"
#include "sim/colliders/contact/motion_plan.hpp"

namespace mote {
namespace {

/// The time in which a speed falls to zero under a steady deceleration and linear drag.
double time_to_stop(double speed, double deceleration, double drag) {
    const double x = drag * speed / deceleration;
    return speed / deceleration * (x < 1e-5 ? 1 - x / 2 : portable::log(1 + x) / x);
}

/// Finds the faces that support the particle, and returns their friction as a deceleration.
double find_support(ContactState& particle, MotionPlan& plan) {
    StaticVector<Contact*> resting;
    StaticVector<ContactConstraint> constraints;
    for (Contact& contact : particle.contacts.all()) {
        contact.support = 0;
        if (!contact.is_resting_at(particle.velocity)) continue;
        if (!contact.contact_point.is_static_plane())
            contact.contact_point = contact.contact_point_at(particle.position, particle.velocity, particle.now);
        resting.add(&contact);
        constraints.add({contact.contact_point.normal, contact.contact_point.curvature_acceleration});
    }
    if (resting.count == 0) return 0;

    const ConstraintSolution carried = solve_constraints(plan.acceleration, constraints.all());
    plan.support = carried.vector - plan.acceleration;
    plan.acceleration = carried.vector;
    double friction = 0;
    for (std::size_t i = 0; i < resting.count; ++i) {
        if (carried.multiplier[i] <= 0) continue;
        Contact& contact = *resting.items[i];
        contact.support = carried.multiplier[i];
        friction += contact.surface().coulomb_friction() * contact.support;
        if (contact.contact_point.is_static_plane()) continue;
        plan.duration =
            min(plan.duration, max_time_on_curve(contact.contact_point, particle.velocity, plan.acceleration));
        plan.is_curved = true;
    }
    return friction;
}

void add_friction(MotionPlan& plan, const Vec3& velocity, const ExternalForces& external_forces, double friction) {
    const double speed = length(velocity);
    const Vec3 heading = velocity / speed;
    const double forward = dot(plan.acceleration, heading);
    const double sideways = length(plan.acceleration - forward * heading);
    const double turn_time = max_turn_angle * speed / sideways;

    // A slow particle swerves so quickly that following it would take ever shorter segments. Friction then opposes the
    // velocity at the segment's end instead, which is stable.
    const double shortest = min(plan.duration, external_forces.min_friction_step);
    if (turn_time < shortest) {
        const DragDecay decay = DragDecay::over(shortest, external_forces.drag);
        const Vec3 coasting = decay.final_velocity(velocity, plan.acceleration);
        if (dot(coasting, heading) > 0) {  // Otherwise that friction would push it along.
            const double to_stop = length(coasting) / decay.phi1;
            plan.acceleration -= min(friction, to_stop) * normalized(coasting);
            plan.stops = to_stop <= friction;
            plan.duration = shortest;
            return;
        }
    }

    plan.duration = min(plan.duration, turn_time);
    plan.acceleration -= friction * heading;
    if (friction > forward) {
        const double stop = time_to_stop(speed, friction - forward, external_forces.drag);
        plan.stops = stop <= plan.duration;
        plan.duration = min(plan.duration, stop);
    }
}

}  // namespace

double max_time_on_curve(const ContactPoint& contact_point, const Vec3& velocity, const Vec3& acceleration) {
    if (contact_point.radius == infinity) return infinity;
    const double max_distance = max_turn_angle * contact_point.radius;
    return min(max_distance / length(velocity - contact_point.velocity),
               std::sqrt(max_distance / length(acceleration - contact_point.acceleration)));
}

MotionPlan plan_on_static_faces(ContactState& particle, const ExternalForces& external_forces, double longest) {
    MotionPlan plan{.acceleration = external_forces.acceleration, .duration = longest};
    if (particle.contacts.count == 0) return plan;
    // A particle that has just bounced off one face flies freely. This is the commonest case.
    if (Contact& only = particle.contacts.items[0];
        particle.contacts.count == 1 && !only.is_resting_at(particle.velocity)) {
        only.support = 0;
        return plan;
    }
    const double friction = find_support(particle, plan);
    if (std::ranges::none_of(particle.contacts.all(), [](const Contact& contact) { return contact.support > 0; }))
        return plan;

    const double pull = length(plan.acceleration);
    if (length(particle.velocity) > (friction > 0 ? static_friction_speed : 1e-12)) {
        if (friction > 0) add_friction(plan, particle.velocity, external_forces, friction);
    } else if (pull <= friction + 1e-12 * length(external_forces.acceleration)) {
        plan.rests = true;
    } else {
        plan.acceleration *= 1 - friction / pull;
    }
    return plan;
}

}  // namespace mote
