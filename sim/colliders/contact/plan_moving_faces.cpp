// Plans sliding and riding on moving faces, each with its own velocity, by time stepping. Friction opposes the slip at
// a segment's end (Moreau 1988, "Unilateral contact and dry friction in finite freedom dynamics"), and the faces are
// evaluated at the segment's midpoint, which makes the motion second order.

#include <ranges>

#include "core/math/drag_decay.hpp"
#include "sim/colliders/contact/motion_plan.hpp"

namespace mote {
namespace {

class MovingFacePlanner {
public:
    MovingFacePlanner(ContactState& particle, const ExternalForces& external_forces)
        : particle_(particle), external_forces_(external_forces) {
        for (Contact& contact : particle.contacts.all()) {
            contact.support = 0;
            if (contact.is_resting_at(particle.velocity)) resting_.add(&contact);
        }
        if (resting_.count == 0) return;
        for (Contact& contact : particle.contacts.all()) {
            if (!contact.is_resting_at(particle.velocity) && barely_leaves(contact)) resting_.add(&contact);
        }
    }

    MotionPlan plan(double duration) {
        if (resting_.count == 0) return {.acceleration = external_forces_.acceleration, .duration = duration};
        FrictionSolution guess = solve(duration, 0, {});
        double shorter = duration;
        for (std::size_t i = 0; i < resting_.count; ++i) {
            if (guess.multiplier[i] <= 0) continue;
            const Contact& contact = *resting_.items[i];
            shorter = min(shorter, max_time_on_curve(contact.contact_point, particle_.velocity, guess.vector));
            if (friction_turns(contact, guess.vector, duration))
                shorter = min(shorter, external_forces_.min_friction_step);
        }
        if (shorter < duration) guess = solve(shorter, 0, {});
        FrictionSolution solved = solve(shorter, shorter / 2, guess.vector);
        // If the particle lifts off during the segment, the face supports it for a shorter segment first.
        const auto lets_go = [&](std::size_t i) { return guess.multiplier[i] > 0 && solved.multiplier[i] <= 0; };
        if (std::ranges::any_of(std::views::iota(std::size_t{0}, resting_.count), lets_go)) {
            shorter = min(shorter, max(shorter / 4, external_forces_.min_friction_step / 16));
            solved = solve(shorter, 0, {});
        }
        return finish(solved, shorter);
    }

private:
    Vec3 slip(const Contact& contact) const { return particle_.velocity - contact.contact_point.velocity; }

    /// The particle moves along the first face that it rests on. The shallower the valley between the two, the faster
    /// it crosses that for a given speed off this face, and the less the forces pull it back.
    bool barely_leaves(const Contact& contact) const {
        const Vec3& normal = contact.contact_point.normal;
        const double sine = length(cross(normal, resting_.items[0]->contact_point.normal));
        const double speed = dot(slip(contact), normal);
        const double pull = length(external_forces_.acceleration - contact.contact_point.acceleration);
        return speed > 0 && is_negligible_speed(speed / sine, pull * sine);
    }

    /// Whether the direction of friction changes much, or a slide ends.
    bool friction_turns(const Contact& contact, const Vec3& acceleration, double duration) const {
        if (contact.surface().coulomb_friction() == 0 || length(slip(contact)) <= static_friction_speed) return false;
        const Vec3 last =
            DragDecay::over(duration, external_forces_.drag).final_velocity(particle_.velocity, acceleration) -
            contact.contact_point.velocity - duration * contact.contact_point.acceleration;
        return length(last) <= static_friction_speed ||
               length(normalized(last) - normalized(slip(contact))) > max_turn_angle;
    }

    /// Solves for the acceleration over `duration`. The faces are evaluated `look_ahead` seconds ahead, where the
    /// acceleration `guess` would take the particle.
    FrictionSolution solve(double duration, double look_ahead, const Vec3& guess) const {
        const DragDecay ahead = DragDecay::over(look_ahead, external_forces_.drag);
        const DragDecay whole = DragDecay::over(duration, external_forces_.drag);
        const Vec3 position = particle_.position + ahead.displacement(particle_.velocity, guess);
        const Vec3 velocity = ahead.final_velocity(particle_.velocity, guess);
        StaticVector<FrictionConstraint> friction_constraints;
        for (const Contact* contact : resting_.all()) {
            // On a tight curve, a particle that flies off is soon nowhere near it.
            const bool looks_ahead =
                look_ahead > 0 && look_ahead <= max_time_on_curve(contact->contact_point, particle_.velocity, guess);
            const ContactPoint contact_point =
                looks_ahead ? contact->contact_point_at(position, velocity, particle_.now.after(look_ahead))
                            : contact->contact_point;
            const Vec3 last =
                contact_point.velocity + contact_point.acceleration * (looks_ahead ? duration - look_ahead : duration);
            friction_constraints.add(
                {{contact_point.normal, contact_point.curvature_acceleration +
                                            external_forces_.drag * dot(contact_point.normal, contact_point.velocity)},
                 contact->surface().coulomb_friction(),
                 (last - whole.phi0 * particle_.velocity) / whole.phi1});
        }
        return solve_with_friction(external_forces_.acceleration, friction_constraints.all());
    }

    MotionPlan finish(const FrictionSolution& solved, double duration) {
        MotionPlan plan{.acceleration = solved.vector, .duration = duration};
        const Contact& first = *resting_.items[0];
        bool is_attached = solved.holds && length(slip(first)) <= static_friction_speed;
        for (std::size_t i = 0; i < resting_.count; ++i) {
            Contact& contact = *resting_.items[i];
            // A face that the particle only grazes counts as supporting, because a sweep so near it would crawl.
            const bool grazes =
                contact.contact_point.radius == infinity && solved.slack[i] <= 1e-6 * length(solved.vector);
            contact.support = max(solved.multiplier[i], grazes ? std::numeric_limits<double>::min() : 0);
            if (contact.support > 0) plan.is_curved = plan.is_kinematic_contact = true;
            is_attached = is_attached && contact.support > 0 && contact.face.collider == first.face.collider;
        }
        if (is_attached) plan.attached_face = first.face;
        return plan;
    }

    ContactState& particle_;
    const ExternalForces& external_forces_;
    StaticVector<Contact*> resting_;
};

}  // namespace

MotionPlan plan_on_moving_faces(ContactState& particle, const ExternalForces& external_forces, double longest) {
    return MovingFacePlanner(particle, external_forces).plan(longest);
}

MotionPlan plan_attached(ContactState& particle, const ExternalForces& external_forces, double duration) {
    for (Contact& contact : particle.contacts.all()) contact.support = std::numeric_limits<double>::min();
    const Contact& first = particle.contacts.items[0];
    particle.velocity = first.contact_point.velocity;
    const Vec3 acceleration = first.contact_point_at(particle.position, particle.velocity, particle.now).acceleration;
    return {.acceleration = acceleration + external_forces.drag * particle.velocity,
            .duration = duration,
            .is_curved = true,
            .is_kinematic_contact = true,
            .attached_face = first.face};
}

}  // namespace mote
