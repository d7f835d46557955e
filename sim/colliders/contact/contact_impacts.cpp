// The ContactSolver's response to impacts and to crushing.

#include "sim/colliders/contact/contact_solver.hpp"
#include "sim/colliders/contact/crushing.hpp"
#include "sim/colliders/contact/impact_response.hpp"

namespace mote {
namespace {

constexpr int max_escapes = 16;

}  // namespace

void ContactSolver::add_contact(const ColliderFace& face, const ContactPoint& contact_point) {
    const std::span<Contact> known = state_.contacts.all();
    auto slot = std::ranges::find(known, face, &Contact::face);
    if (slot == known.end() && known.size() == max_contacts)
        slot = std::ranges::min_element(known, {}, &Contact::support);
    (slot == known.end() ? state_.contacts.items[state_.contacts.count++] : *slot) = {face, contact_point,
                                                                                      state_.position, 0};
    is_kinematic_contact_ = is_kinematic_contact_ || contact_point.moves;
    if (face.collider->surface().friction > 0) rubbed_surface_ = contact_point.velocity;
}

/// Logs a paint segment from the earlier position `from` to the present one, if the face has a canvas.
void ContactSolver::mark(const ColliderFace& face, const Vec3& from, const SweepInstant& then) const {
    const std::optional<std::uint32_t>& canvas = face.collider->surface().canvas;
    if (particle_.logs.marks == nullptr || !canvas) return;
    particle_.logs.marks->push_back({{*canvas, 0, 0},
                                     then.time,
                                     state_.now.time,
                                     face.collider->on_canvas(face.index, from, then),
                                     face.collider->on_canvas(face.index, state_.position, state_.now),
                                     {},
                                     0});
}

CollisionResponse ContactSolver::resolve_impact(const ColliderFace& face, const MotionPlan& plan) {
    touched_ = true;
    supporting_faces_.count = 0;
    const ContactPoint contact_point =
        face.collider->contact_point(face.index, state_.position, state_.velocity, state_.now);
    add_contact(face, contact_point);
    mark(face, state_.position, state_.now);

    const ColliderSurface& surface = face.collider->surface();
    const ImpactResponse response(face, contact_point,
                                  {state_.position, state_.velocity, state_.now, plan.acceleration,
                                   particle_.was_grounded || is_grounded_, particle_.was_crushed || escapes_ > 0},
                                  external_forces_, particle_);
    if (surface.response == CollisionResponse::bounce) {
        if (++impacts_in_place_ > wedged_impact_count || !response.bounces() ||
            (has_moving_geometry_ && events_ > max_bouncing_events)) {
            resolve_inelastic_impact(response);
        } else {
            state_.velocity = response.velocity_after_bounce();
        }
    }
    if (response.is_reported() && particle_.logs.impacts != nullptr)
        particle_.logs.impacts->push_back({step_duration_ - time_left_, state_.position, contact_point.normal,
                                           state_.velocity, response.approach(), particle_.impacts});
    if (response.is_impact()) ++particle_.impacts;
    return surface.response;
}

/// Resolves an impact without a bounce. All touching faces are solved together, since solving them in turn would need
/// ever more iterations as their wedge narrows.
void ContactSolver::resolve_inelastic_impact(const ImpactResponse& response) {
    StaticVector<FrictionConstraint> friction_constraints;
    for (const Contact& contact : state_.contacts.all())
        friction_constraints.add(velocity_constraint(contact.contact_point, contact.surface()));
    if (!state_.touches_moving_collider()) {
        state_.velocity = response.velocity_after_static_landing(friction_constraints.all());
    } else if (!is_crushed(state_)) {
        state_.velocity = response.velocity_after_landing(friction_constraints.all());
    }
}

/// Moves a crushed particle out sideways. If there is no way out, the particle first loses its radius, and then the
/// collider of lowest priority is ignored for the rest of the step.
void ContactSolver::resolve_crush() {
    const Collider* const yielding = lowest_priority_contact(state_).face.collider;
    const auto escape_position =
        ++escapes_ <= max_escapes ? find_escape(colliders_, state_, max_sweep_duration(time_left_)) : std::nullopt;
    const Contact ground = highest_priority_contact(state_);
    state_.velocity = ground.contact_point.velocity;
    if (escape_position) {
        state_.position = *escape_position;
    } else if (state_.now.radius > 0 || state_.now.growth != 0) {
        state_.now.radius = state_.now.growth = 0;
    } else {
        remaining_colliders_ = std::vector(colliders_.begin(), colliders_.end());
        std::erase(remaining_colliders_, yielding);
        colliders_ = remaining_colliders_;
    }
    touched_ = true;
    state_.contacts.count = 0;
    if (ground.face.collider->as_plane() != nullptr && ground.face.collider != yielding && escape_position)
        add_contact(ground.face, ground.contact_point);
    impacts_in_place_ = 0;
}

}  // namespace mote
