#include "sim/colliders/contact/impact_response.hpp"

#include "core/geometry/direction_sampling.hpp"
#include "sim/colliders/contact/bounce.hpp"

namespace mote {
namespace {

/// An impact at less than about 15° to the face is grazing.
constexpr double grazing_sine = 0.26;

}  // namespace

ImpactResponse::ImpactResponse(const ColliderFace& face, const ContactPoint& contact_point, const Arrival& arrival,
                               const ExternalForces& external_forces, const CollidingParticle& particle)
    : surface_(face.collider->surface()),
      contact_point_(contact_point),
      external_forces_(external_forces),
      particle_(particle),
      velocity_(arrival.velocity),
      approach_(max(0.0, -dot(velocity_ - contact_point.velocity, contact_point.normal))) {
    const Vec3& normal = contact_point.normal;
    const double normal_acceleration =
        contact_point.curvature_acceleration + external_forces.drag * dot(contact_point.velocity, normal) -
        min(dot(external_forces.acceleration, normal), dot(arrival.planned_acceleration, normal));
    // It is not an impact if the supporting face has only changed its own velocity, or is still squeezing the particle.
    const auto is_carried = [&] {
        return contact_point.moves && dot(external_forces.acceleration, normal) < 0 &&
               is_resting_speed(
                   max(0.0, approach_ - 1.1 * face.collider->velocity_jump(face.index, arrival.position, arrival.now)),
                   normal_acceleration);
    };
    is_soft_ = is_resting_speed(approach_, normal_acceleration) || contact_point.is_too_narrow || arrival.is_squeezed ||
               is_carried();
    // A particle that slides over a faceted surface grazes each next facet, which is not reported as an impact.
    const bool skims = arrival.is_grounded && approach_ < grazing_sine * length(velocity_ - contact_point.velocity);
    is_reported_ =
        surface_.response != CollisionResponse::bounce || (approach_ > static_friction_speed && !is_soft_ && !skims);
    if (!is_soft_) rebound_ = surface_.restitution * particle.emitter.restitution(particle.particle_seed) * approach_;
    bounces_ = !is_resting_speed(rebound_, normal_acceleration);
}

Vec3 ImpactResponse::velocity_after_bounce() const {
    const Vec3& normal = contact_point_.normal;
    Vec3 leaving = bounce_velocity(velocity_ - contact_point_.velocity, normal, approach_, rebound_,
                                   surface_.coulomb_friction(), surface_.tangential_retention());
    if (surface_.roughness > 0) {
        // A normal plus a random direction is distributed as the cosine, like diffuse light.
        const RandomSample random_sample =
            particle_.emitter.roughness_sample(particle_.particle_seed, particle_.impacts);
        const Vec3 diffuse = normalized(normal + sample_uniform_sphere(random_sample[0], random_sample[1]));
        leaving = normalized(lerp(normalized(leaving), diffuse, surface_.roughness)) * length(leaving);
    }
    return leaving + contact_point_.velocity;
}

Vec3 ImpactResponse::velocity_after_landing(std::span<const FrictionConstraint> friction_constraints) const {
    const Vec3 relative = velocity_ - contact_point_.velocity;
    const Vec3 sliding = relative - dot(relative, contact_point_.normal) * contact_point_.normal;
    return solve_with_friction(velocity_ - (1 - retention()) * sliding, friction_constraints).vector;
}

Vec3 ImpactResponse::velocity_after_static_landing(std::span<const FrictionConstraint> friction_constraints) const {
    StaticVector<ContactConstraint> constraints;
    for (const FrictionConstraint& own : friction_constraints) constraints.add(own.constraint);
    ConstraintSolution stopped = solve_constraints(velocity_, constraints.all());
    double speed_lost = 0;
    for (std::size_t i = 0; i < constraints.count; ++i)
        speed_lost += friction_constraints[i].friction * stopped.multiplier[i];
    if (constraints.count > 1) {
        // A particle that would barely leave one of the faces keeps to them all.
        const Vec3 along_all = solve_equality_constraints(stopped.vector, constraints.all()).vector;
        const Vec3 change = along_all - stopped.vector;
        if (is_negligible_speed(length(change), dot(external_forces_.acceleration, normalized(change))) &&
            shortfall(along_all, constraints.all()) <= 1e-12 * length(velocity_))
            stopped.vector = along_all;
    }
    return apply_friction(stopped.vector, speed_lost, retention());
}

}  // namespace mote
