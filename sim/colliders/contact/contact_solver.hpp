#pragma once

#include <vector>

#include "core/particles/paint_segment.hpp"
#include "sim/colliders/contact/ballistic_path.hpp"
#include "sim/colliders/contact/motion_plan.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {

/// A particle that has this many impacts without moving stops bouncing. After as many again it counts as wedged, and
/// stops altogether.
inline constexpr int wedged_impact_count = 48;

/// Between faces that close in, each elastic bounce is faster than the last. After this many events in one step, a
/// particle among moving colliders stops bouncing.
inline constexpr int max_bouncing_events = 2000;

/// After this many events in one step, the particle stays where it is, or rides on a moving face, until the next step.
inline constexpr int max_events = 20000;

/// A record of one collision, as opposed to lasting contact.
struct Impact {
    double time;  ///< Seconds from the start of the step.
    Vec3 position, normal;
    Vec3 velocity;         ///< The outgoing velocity; the incoming one if the particle is killed or sticks.
    double speed;          ///< The approach speed along the normal.
    std::uint32_t number;  ///< How many impacts the particle has had before.
};

/// A part of the path between two events. Its times count from the start of the step.
struct PathSegment {
    BezierArc arc;
    double begin, end;
};

/// Optional outputs of the ContactSolver. A null pointer turns that log off.
struct ContactLogs {
    std::vector<Impact>* impacts = nullptr;
    std::vector<PathSegment>* path_segments = nullptr;
    std::vector<PaintSegment>* marks = nullptr;  ///< The caller fills in each mark's particle and colour.
};

/// What the solver needs of a particle besides its motion.
struct CollidingParticle {
    const Emitter& emitter;
    ParticleSeed particle_seed;
    std::uint32_t impacts;
    bool was_grounded, was_crushed;
    ContactLogs logs;
};

class ImpactResponse;

/// An event-driven contact solver that advances one particle through one step. It plans a ballistic arc under constant
/// forces, sweeps the arc against the colliders, moves to the first event and resolves it. The events are impacts, the
/// start of sliding, the edge of a face, and coming to a stop. Each is placed at its own time, so the outcome does not
/// depend on the step. Every move is swept, so nothing tunnels.
class ContactSolver {
public:
    /// The particle's state at the end of the step, and what it touched on the way.
    struct Outcome {
        Vec3 position, velocity;
        bool touched;               ///< False if the particle flew freely.
        bool is_kinematic_contact;  ///< The particle touched a face that moves.
        /// The one face that supports the particle at the end. In a still mesh's valley it is that mesh's
        /// `unknown_face`. Otherwise it has no collider.
        ColliderFace supporting_face;
        bool is_grounded;  ///< Some face supported the particle during the step.
        bool is_crushed;
        std::uint32_t impacts;
        /// Unless this is `bounce`, the particle was killed by `face` or stuck to it, `time` seconds into the step.
        CollisionResponse final_response;
        double time;
        ColliderFace face;
        Vec3 struck_at;  ///< Where it was at `time`. A moving face then carries what has stuck to it.
        /// The velocity of the last surface that it touched with friction, if there was one.
        std::optional<Vec3> rubbed_surface;
    };

    /// The acceleration and the drag rate hold for the whole step.
    ContactSolver(ColliderSpan colliders, const Vec3& acceleration, double drag, const CollidingParticle& particle)
        : particle_(particle), colliders_(colliders), external_forces_{acceleration, drag, 0} {}

    Outcome advance(const Vec3& position, const Vec3& velocity, const SweepInstant& start, double duration);

private:
    /// The arc of a motion plan, with its first hit and its first exit over the edge of a supporting face.
    struct PlannedSegment {
        const MotionPlan& plan;
        BallisticPath ballistic_path;
        SweepSegment segment;
        SweepHit hit, edge;
        bool is_too_long = false;  ///< Such an arc is not swept.

        PlannedSegment(const MotionPlan& planned, const ContactState& particle, double drag)
            : plan(planned),
              ballistic_path(particle.position, particle.velocity, planned.acceleration, drag, planned.duration),
              segment{ballistic_path.arc(), particle.now, ballistic_path.control_time(), planned.duration} {}

        double u() const { return min(1.0, min(hit.u, edge.u)); }
    };

    // contact_solver.cpp moves the particle from one event to the next.
    Outcome outcome(CollisionResponse final_response = CollisionResponse::bounce, const ColliderFace& face = {});
    /// A moving face would pass through a particle that waited, so the particle counts as wedged, and is attached to
    /// the face, well before `max_events`.
    bool is_wedged() const {
        return impacts_in_place_ > 2 * wedged_impact_count ||
               (events_ > max_events / 2 && state_.touches_moving_collider());
    }
    ColliderFace supporting_face() const;
    void ride_to_end();
    bool carry_to_end(const ColliderFace& face);
    void find_resting_faces();
    bool resolve_teleports();
    double max_sweep_duration(double longest) const;
    MotionPlan plan_motion(double longest);
    PlannedSegment sweep_plan(const MotionPlan& plan) const;
    SweepHit first_hit_from_corner(const Collider& carrier, const SweepSegment& segment) const;
    SweepHit first_exit(const SweepSegment& segment) const;
    double refined_duration(const PlannedSegment& planned_segment) const;
    void move(const PlannedSegment& planned_segment);
    void project_velocity_onto_faces(const PlannedSegment& planned_segment);
    void prune_contacts(const ColliderFace& left_behind, double seconds);

    // contact_impacts.cpp resolves the events.
    void add_contact(const ColliderFace& face, const ContactPoint& contact_point);
    void mark(const ColliderFace& face, const Vec3& from, const SweepInstant& then) const;
    CollisionResponse resolve_impact(const ColliderFace& face, const MotionPlan& plan);
    void resolve_inelastic_impact(const ImpactResponse& response);
    void resolve_crush();

    CollidingParticle particle_;
    ColliderSpan colliders_;
    // The colliders that still count once a crush has dropped one.
    std::vector<const Collider*> remaining_colliders_;
    ExternalForces external_forces_;
    ContactState state_;
    StaticVector<ColliderFace> supporting_faces_;  // The faces of the contacts whose support is above 0.
    double step_duration_ = 0;                     // In seconds, as is `time_left_`.
    double time_left_ = 0;
    int events_ = 0;
    int impacts_in_place_ = 0;
    int escapes_ = 0;
    bool has_moving_geometry_ = false;  // Some collider moves, or the particle grows.
    std::optional<Vec3> rubbed_surface_;
    bool touched_ = false;
    bool is_kinematic_contact_ = false;
    bool is_grounded_ = false;
};

}  // namespace mote
