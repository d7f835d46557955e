#pragma once

#include <vector>

#include "sim/colliders/batched/mesh_solver.hpp"
#include "sim/colliders/batched/moving_face_slide.hpp"
#include "sim/colliders/batched/plane_bounce.hpp"
#include "sim/events/event_recorder.hpp"
#include "sim/particles/particle_block.hpp"
#include "sim/particles/stepping/block_forces.hpp"

namespace mote {

/// A step that the integrator has taken without regard to colliders. Collision handling corrects `to` in place.
struct TrialStep {
    const Substep& step;
    StepForces step_forces;
    const MotionState& from;
    MotionState& to;
};

/// Continuous collision detection and response for one block of particles.
///
/// After the integrator's trial step, each collider flags the lanes whose path may touch it. A flagged lane's step is
/// redone by ContactSolver under the step's mean acceleration and drag. Slides within one flat face, simple
/// bounces off a plane, most slides on meshes and impacts on a moving one take vectorised paths instead. All other
/// lanes keep the integrator's result.
class BlockCollisions {
public:
    BlockCollisions(const EmitterPhysics& physics, const Emitter& emitter, ParticleBlock& block, EventRecorder& events)
        : physics_(physics),
          emitter_(emitter),
          block_(block),
          events_(events),
          radius_varies_(physics.reads_radius && emitter.radius_varies()),
          may_sleep_(!physics.needs.time && !physics.has_kinematic_motion && !physics.has_moving_colliders &&
                     !radius_varies_ && !physics.is_coupled),
          reads_particle_seed_(
              emitter.restitution_varies() ||
              std::ranges::any_of(physics.colliders,
                                  [](const Collider* collider) { return collider->surface().roughness > 0; })),
          bounce_plane_(find_bounce_plane()) {
        if (physics.has_moving_colliders || std::ranges::any_of(physics.colliders, &Collider::as_still_mesh))
            support_faces_.fill(unknown_face);
    }

    /// Moves a newborn particle out of any solid collider, or kills it if that fails.
    void place_newborn(std::size_t lane, const Vec3& acceleration, MotionState& motion);

    void collide(const TrialStep& trial_step);
    /// Passes the last step's impacts to the event recorder. Call it once all that may have killed a particle sooner is
    /// known.
    void flush_impacts(const Substep& step);
    void correct_contact_energy(const TrialStep& trial_step, const BlockForces& forces);

    /// Returns the lanes whose end state the last `collide` changed.
    const LaneFlags& moved() const { return moved_; }
    /// Returns the state of a `moved` lane at a time within the last step.
    ParentState replay(const TrialStep& trial_step, std::size_t lane, double time) const;
    /// Returns the state at a time within the last step of a lane that a moving collider has carried throughout it.
    std::optional<ParentState> carried_state(const TrialStep& trial_step, std::size_t lane, double time) const;
    /// Returns the whole path of any lane, moved or not, over the last step.
    std::vector<PathSegment> path(const TrialStep& trial_step, std::size_t lane) const;

private:
    // This group is in block_vector_contacts.cpp.
    void flag_lanes(const TrialStep& trial_step);
    void slide(std::uint8_t mark, const TrialStep& trial_step);
    void solve_flights(const Collider& collider, const TrialStep& trial_step, const LaneFlags& before);
    bool solve_on_moving_mesh(const Collider& collider, const TrialStep& trial_step, LaneFlags& chosen);
    void solve_on_still_mesh(const MeshCollider& mesh, const TrialStep& trial_step, LaneFlags& chosen);
    MeshSolver::Step mesh_step(const Substep& step) const;
    MeshParticle mesh_particle(std::size_t lane, const TrialStep& trial_step, std::uint32_t face);
    void keep_impacts(const MeshSolver& solver, const LaneFlags& given_up);

    bool allows_slides(const Collider& collider) const;
    const Collider* find_bounce_plane() const;
    void queue_plane_bounce(std::size_t lane, const TrialStep& trial_step);
    void solve_plane_bounces(const TrialStep& trial_step);
    bool is_dead_or_blown_up(std::size_t lane, const TrialStep& trial_step) const;
    bool resolve(std::size_t lane, const TrialStep& trial_step);
    void commit(std::size_t lane, const TrialStep& trial_step, const ContactSolver::Outcome& outcome);
    CollidingParticle colliding_particle(std::size_t lane, const ContactLogs& logs) const;
    ContactLogs logs();
    void apply_friction_to_tumbling(std::size_t lane, const TrialStep& trial_step,
                                    const ContactSolver::Outcome& outcome);
    Collider::Carried carry(std::size_t lane, const TrialStep& trial_step, double time) const;
    void hold_sleeping(std::size_t lane, const TrialStep& trial_step);
    void update_radii(const TrialStep& trial_step);
    SweepInstant instant(std::size_t lane, double time, const Vec3& velocity, double seconds) const;
    ContactSolver::Outcome solve(std::size_t lane, const TrialStep& trial_step, double duration,
                                 const ContactLogs& logs = {}) const;
    void flush_marks(std::size_t lane, const Vec3& velocity);
    void kill_if_swept(std::size_t lane, const TrialStep& trial_step, const Vec3& start, double elapsed);
    std::uint32_t index_of(const Collider* collider) const;
    std::uint8_t support_state_after(const ContactSolver::Outcome& outcome) const;

    const EmitterPhysics& physics_;
    const Emitter& emitter_;
    ParticleBlock& block_;
    EventRecorder& events_;
    bool radius_varies_;  // True if the radius changes with time and a collider reads it.
    bool may_sleep_;
    // True if restitution or roughness is per particle. If false, a bounce skips loading the seed from memory.
    bool reads_particle_seed_;
    const Collider* bounce_plane_;  // The plane for `plane_bounces_`; null if none suits.
    PlaneBounceBatch plane_bounces_;
    LaneFlags moved_{};
    LaneFlags solved_;              // Flags the lanes that a MeshSolver has taken past all the colliders.
    LaneFlags lifted_;              // Flags the lanes that have left a still mesh, and flown clear of it.
    LaneFlags kinematic_contacts_;  // Flags the moved lanes that a moving face did work on.
    Lanes<double> radius_;          // Each lane's largest radius over the step; set only if a collider reads it.
    std::size_t radii_known_ = 0;
    Lanes<std::uint32_t> support_faces_;  // The face of each lane that slides, once it is known.
    std::vector<Impact> impact_log_;
    std::vector<PaintSegment> marks_;
    std::vector<std::pair<std::size_t, Impact>> impacts_;  // Each impact with its lane, held until `flush_impacts`.
    // These two hold the block's values at the start of the step, so that the step can be replayed.
    Lanes<std::uint16_t> impacts_before_;
    LaneFlags support_state_before_;
};

}  // namespace mote
