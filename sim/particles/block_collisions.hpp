#pragma once

#include <vector>

#include "sim/colliders/contact/contact_solver.hpp"
#include "sim/colliders/contact/plane_bounce.hpp"
#include "sim/events/event_recorder.hpp"
#include "sim/particles/block_forces.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

/// A step that the integrator has taken, as if nothing were in the way.
struct TrialStep {
    const Substep& step;
    StepForces step_forces;
    const MotionState& from;
    MotionState& to;
};

/// Makes one block's steps respect its obstacles.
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
          bounce_plane_(find_bounce_plane()) {}

    /// Moves a newborn out of any solid, or kills it.
    void place_newborn(std::size_t lane, const Vec3& acceleration, MotionState& motion);

    void collide(const TrialStep& trial_step);
    /// Passes that step's impacts to the events, once all that may have killed a particle sooner is known.
    void flush_impacts(const Substep& step);
    void correct_contact_energy(const TrialStep& trial_step, const BlockForces& forces);

    /// The lanes whose end the last `collide` changed.
    const LaneFlags& moved() const { return moved_; }
    /// Such a lane's state at a time during that step.
    ParentState replay(const TrialStep& trial_step, std::size_t lane, double time) const;
    /// Any lane's whole path over that step.
    std::vector<PathSegment> path(const TrialStep& trial_step, std::size_t lane) const;

private:
    LaneFlags flag_lanes(const TrialStep& trial_step);
    const Collider* find_bounce_plane() const;
    void queue_plane_bounce(std::size_t lane, const TrialStep& trial_step);
    void solve_plane_bounces(const TrialStep& trial_step);
    bool resolve(std::size_t lane, const TrialStep& trial_step);
    void hold_sleeping(std::size_t lane, const TrialStep& trial_step);
    void update_radii(const TrialStep& trial_step);
    SweepInstant instant(std::size_t lane, double time, const Vec3& velocity, double seconds) const;
    ContactSolver::Outcome solve(std::size_t lane, const TrialStep& trial_step, double duration,
                                 const ContactLogs& logs = {}) const;
    void flush_marks(std::size_t lane, const Vec3& velocity);
    void kill_if_swept(std::size_t lane, const TrialStep& trial_step);
    std::uint32_t index_of(const Collider* collider) const;
    std::uint8_t support_state_after(const ContactSolver::Outcome& outcome) const;

    const EmitterPhysics& physics_;
    const Emitter& emitter_;
    ParticleBlock& block_;
    EventRecorder& events_;
    bool radius_varies_;  // The particles change their size, and it matters.
    bool may_sleep_;
    bool reads_particle_seed_;      // Otherwise a bounce need not wait for memory.
    const Collider* bounce_plane_;  // The plane for `plane_bounces_`; null if none suits.
    PlaneBounceBatch plane_bounces_;
    LaneFlags moved_{};
    LaneFlags kinematic_contacts_;  // Of those, the ones that a moving face did work on.
    Lanes<double> radius_;          // The largest over the step; only if an obstacle reads it.
    std::size_t radii_known_ = 0;
    std::vector<Impact> impact_log_;
    std::vector<PaintSegment> marks_;
    std::vector<std::pair<std::size_t, Impact>> impacts_;  // By lane, until they are noted.
    // As they were when the step began, so that it can be replayed.
    Lanes<std::uint16_t> impacts_before_;
    LaneFlags support_state_before_;
};

}  // namespace mote
