// Sliding and riding on faces that move, each with a velocity of its own. Friction opposes the slip
// at a stretch's end (Moreau 1988, "Unilateral contact and dry friction in finite freedom dynamics"),
// and the faces are read in its middle, which makes the motion second order.

#include <ranges>

#include "core/decay.hpp"
#include "sim/colliders/plan.hpp"
#include "sim/colliders/sliding.hpp"

namespace mote {
namespace {

class MovingPlanner {
public:
    MovingPlanner(Touching& particle, const Load& load) : particle_(particle), load_(load) {
        for (Contact& contact : particle.contacts.all()) {
            contact.support = 0;
            if (contact.is_level_with(particle.velocity)) resting_.add(&contact);
        }
    }

    Plan plan(double duration) {
        if (resting_.count == 0) return {.acceleration = load_.acceleration, .duration = duration};
        Rubbed guess = solve(duration, 0, {});
        double shorter = duration;
        for (std::size_t i = 0; i < resting_.count; ++i) {
            if (guess.push[i] <= 0) continue;
            const Contact& contact = *resting_.items[i];
            shorter = lesser(shorter, time_on_curve(contact.touch, particle_.velocity, guess.vector));
            if (swerves(contact, guess.vector, duration)) shorter = lesser(shorter, load_.shortest_swerve);
        }
        if (shorter < duration) guess = solve(shorter, 0, {});
        Rubbed solved = solve(shorter, shorter / 2, guess.vector);
        // A face that lets go on the way carries the particle for a short while yet.
        const auto lets_go = [&](std::size_t i) { return guess.push[i] > 0 && solved.push[i] <= 0; };
        if (std::ranges::any_of(std::views::iota(std::size_t{0}, resting_.count), lets_go)) {
            shorter = lesser(shorter, greater(shorter / 4, load_.shortest_swerve / 16));
            solved = solve(shorter, 0, {});
        }
        return finish(solved, shorter);
    }

private:
    Vec3 slip(const Contact& contact) const { return particle_.velocity - contact.touch.velocity; }

    /// Whether the direction of friction changes much, or a slide ends.
    bool swerves(const Contact& contact, const Vec3& acceleration, double duration) const {
        if (contact.surface().coulomb_friction() == 0 || length(slip(contact)) <= creeping_speed) return false;
        const Vec3 last = Decay::over(duration, load_.drag).final_velocity(particle_.velocity, acceleration) -
                          contact.touch.velocity - duration * contact.touch.acceleration;
        return length(last) <= creeping_speed || length(normalized(last) - normalized(slip(contact))) > largest_turn;
    }

    /// The acceleration over `duration`, with the faces as they are after `lead` of a guessed one.
    Rubbed solve(double duration, double lead, const Vec3& guess) const {
        const Decay ahead = Decay::over(lead, load_.drag);
        const Decay whole = Decay::over(duration, load_.drag);
        const Vec3 position = particle_.position + ahead.displacement(particle_.velocity, guess);
        const Vec3 velocity = ahead.final_velocity(particle_.velocity, guess);
        Few<Grip> grips;
        for (const Contact* contact : resting_.all()) {
            // On a tight curve, a particle that flies off is soon nowhere near it.
            const bool looks_ahead = lead > 0 && lead <= time_on_curve(contact->touch, particle_.velocity, guess);
            const Touch touch =
                looks_ahead ? contact->touch_at(position, velocity, particle_.now.after(lead)) : contact->touch;
            const Vec3 last = touch.velocity + touch.acceleration * (looks_ahead ? duration - lead : duration);
            grips.add({{touch.normal, touch.bend + load_.drag * dot(touch.normal, touch.velocity)},
                       contact->surface().coulomb_friction(),
                       (last - whole.keep * particle_.velocity) / whole.phi1});
        }
        return rub(load_.acceleration, grips.all());
    }

    Plan finish(const Rubbed& solved, double duration) {
        Plan plan{.acceleration = solved.vector, .duration = duration};
        const Contact& first = *resting_.items[0];
        bool rides = solved.holds && length(slip(first)) <= creeping_speed;
        for (std::size_t i = 0; i < resting_.count; ++i) {
            Contact& contact = *resting_.items[i];
            // A face that it only grazes guides it too: a sweep so near would crawl.
            const bool grazes = contact.touch.radius == infinity && solved.slack[i] <= 1e-6 * length(solved.vector);
            contact.support = greater(solved.push[i], grazes ? std::numeric_limits<double>::min() : 0);
            if (contact.support > 0) plan.is_curved = plan.is_driven = true;
            rides = rides && contact.support > 0 && contact.face.obstacle == first.face.obstacle;
        }
        if (rides) plan.ride = first.face;
        return plan;
    }

    Touching& particle_;
    const Load& load_;
    Few<Contact*> resting_;
};

}  // namespace

Plan plan_on_moving_faces(Touching& particle, const Load& load, double longest) {
    return MovingPlanner(particle, load).plan(longest);
}

Plan plan_ride(Touching& particle, const Load& load, double duration) {
    for (Contact& contact : particle.contacts.all()) contact.support = std::numeric_limits<double>::min();
    const Contact& first = particle.contacts.items[0];
    particle.velocity = first.touch.velocity;
    const Vec3 acceleration = first.touch_at(particle.position, particle.velocity, particle.now).acceleration;
    return {.acceleration = acceleration + load.drag * particle.velocity,
            .duration = duration,
            .is_curved = true,
            .is_driven = true,
            .ride = first.face};
}

}  // namespace mote
