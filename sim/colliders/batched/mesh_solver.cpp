#include "sim/colliders/batched/mesh_solver.hpp"

#include "sim/colliders/contact/impact_response.hpp"

namespace mote {

MeshSolver::MeshSolver(const Collider& mesh, const Step& step)
    : mesh_(mesh),
      step_(step),
      can_sweep_others_(step.has_fixed_radii && std::ranges::all_of(step.colliders, [&](const Collider* collider) {
                            return collider->is_smooth_over(step.time, step.seconds);
                        })) {}

bool MeshSolver::misses_others(const SweepSegment& segment) const {
    return can_sweep_others_ && misses_all_but(mesh_, step_.colliders, segment);
}

void MeshSolver::record_impact(MeshParticle& particle, const ImpactResponse& response, double elapsed,
                               const Vec3& position, const ContactPoint& contact_point, const Vec3& velocity) {
    if (mesh_.surface().friction > 0) particle.rubbed_surface = contact_point.velocity;
    if (response.is_reported() && particle.particle.logs.impacts != nullptr)
        impacts_.emplace_back(particle.lane, Impact{elapsed, position, contact_point.normal, velocity,
                                                    response.approach(), particle.particle.impacts});
    if (response.is_impact()) ++particle.particle.impacts;
}

ContactSolver::Outcome MeshSolver::outcome_at(const MeshParticle& particle, const Vec3& position,
                                              const Vec3& velocity) const {
    return {.position = position,
            .velocity = velocity,
            .touched = true,
            .is_kinematic_contact = mesh_.moves(),
            .supporting_face = particle.face != unknown_face ? ColliderFace{&mesh_, particle.face} : ColliderFace{},
            .is_grounded = particle.is_grounded,
            .is_crushed = false,
            .impacts = particle.particle.impacts,
            .final_response = CollisionResponse::bounce,
            .time = step_.seconds,
            .face = {},
            .struck_at = {},
            .rubbed_surface = particle.rubbed_surface};
}

}  // namespace mote
