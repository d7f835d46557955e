#pragma once

#include "sim/colliders/contact/contact_solver.hpp"

namespace mote {

/// What becomes of a particle that reaches a face.
class ImpactResponse {
public:
    /// The particle as it arrives.
    struct Arrival {
        Vec3 position, velocity;
        SweepInstant now;
        Vec3 planned_acceleration;  ///< That of the arc which brought it.
        bool is_grounded;           ///< A face has supported it in this step, or did in the last.
        bool is_squeezed;
    };

    ImpactResponse(const ColliderFace& face, const ContactPoint& contact_point, const Arrival& arrival,
                   const ExternalForces& external_forces, const CollidingParticle& particle);

    /// False for a contact that is too soft to count as an impact.
    bool is_impact() const { return !is_soft_; }
    /// True if events are to hear of it.
    bool is_reported() const { return is_reported_; }
    /// The speed toward the face.
    double approach() const { return approach_; }
    /// False if the rebound would be too low to follow.
    bool bounces() const { return bounces_; }

    Vec3 velocity_after_bounce() const;
    /// Returns the velocity without a bounce, where the particle touches these faces, of which some move.
    Vec3 velocity_after_landing(std::span<const FrictionConstraint> friction_constraints) const;
    /// Returns the same where they all stand still.
    Vec3 velocity_after_static_landing(std::span<const FrictionConstraint> friction_constraints) const;

private:
    /// The share of the velocity along the face that the surface's own damping leaves.
    double retention() const { return is_soft_ ? 1 : surface_.tangential_retention(); }

    const ColliderSurface& surface_;
    const ContactPoint& contact_point_;
    const ExternalForces& external_forces_;
    const CollidingParticle& particle_;
    Vec3 velocity_;
    double approach_, rebound_ = 0;
    bool is_soft_ = false, is_reported_ = false, bounces_ = false;
};

/// Returns what keeps a velocity from sinking into a face, with that face's friction.
inline FrictionConstraint velocity_constraint(const ContactPoint& contact_point, const ColliderSurface& surface) {
    return {{contact_point.normal, dot(contact_point.normal, contact_point.velocity)},
            surface.coulomb_friction(),
            contact_point.velocity};
}

}  // namespace mote
