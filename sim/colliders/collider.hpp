#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/geometry/collision_body.hpp"
#include "core/geometry/triangle.hpp"
#include "core/simd/lanes.hpp"
#include "sim/colliders/collider_settings.hpp"
#include "sim/colliders/sweep_segment.hpp"

namespace mote {

/// A bound on how far rounding to float32 can move a point along a normal, up to 50 km from the origin. Beyond that it
/// stays at a centimetre, or the gap that particles keep would outgrow the colliders.
inline double float_error_at(const Vec3& position, const Vec3& normal) {
    return min(2e-7 * dot(abs(position), abs(normal)), 0.01);
}

inline constexpr double min_skin = 1e-6;

/// The skin is the gap that particles keep from a surface. It is a micrometre, and more where float32 is coarser than
/// that, so that a cache never shows a particle on the wrong side.
inline double skin_at(const Vec3& position, const Vec3& normal) { return min_skin + float_error_at(position, normal); }
inline double max_skin_at(const Vec3& position) { return skin_at(position, Vec3::all(1)); }

/// True for a move so short that it leaves a particle in touch with the faces that it struck.
inline bool is_in_place(const Vec3& from, const Vec3& to) {
    constexpr double max_skins = 4;
    return length_squared(to - from) <= square(max_skins * max_skin_at(from));
}

/// Sinking by less than this fraction of the skin is rounding error, not a collision.
inline constexpr double rounding_fraction = 1e-4;

/// Colliders that move, or that read a radius, stop a particle at this fraction of the skin.
inline constexpr double stopping_level = 0.5;

/// The paths that some lanes of a particle block would take over one step without collisions.
struct BlockPaths {
    LaneRange lanes;
    const MotionState& from;
    const Vec3Lanes& to;
    double begin, half_step;
    const Lanes<double>& radius;  ///< Each lane's largest radius over the step. Set only if a collider reads it.

    double end() const { return begin + 2 * half_step; }
    /// An arc whose control points enclose the lane's path, whatever its drag.
    BezierArc hull(std::size_t i) const {
        return {from.position[i], from.position[i] + half_step * from.velocity[i], to[i]};
    }
};

/// Sets the flags of the lanes whose paths may enter the bounds, and clears the others.
void flag_in_bounds(const BlockPaths& paths, const Bounds& bounds, LaneFlags& flags);

class Collider;
class MeshCollider;
struct MeshMotion;

/// One smooth piece of a collider: a plane, a sphere, one side of a triangle.
struct ColliderFace {
    const Collider* collider;
    std::uint32_t index;

    friend bool operator==(const ColliderFace&, const ColliderFace&) = default;
};

/// This index stands for a face that must be searched for.
inline constexpr std::uint32_t unknown_face = ~0U;

/// The first hit along a swept arc. If `face` has no collider, `u` only marks how far the arc is known to be clear.
struct SweepHit {
    double u = no_hit;
    ColliderFace face{};
};

/// The local geometry and motion of a face at the point where a particle touches it.
struct ContactPoint {
    Vec3 normal;
    double curvature_acceleration = 0;  ///< The acceleration along the normal that it takes to follow the face.
    double radius = infinity;           ///< The tightest radius of curvature.
    double skin_offset = 0;             ///< How far along the normal the particle is from the skin.
    bool moves = false;                 ///< True if the face moves or the particle grows.
    Vec3 velocity{};                    ///< The velocity of a particle that rests on the face.
    Vec3 acceleration{};                ///< The rate of change of `velocity` along the particle's path.
    bool is_too_narrow = false;         ///< The particle is too large for the container that has this face.

    /// Returns the gap between the face and the particle, which is at `position`.
    double height_at(const Vec3& position) const { return skin_at(position, normal) - skin_offset; }
    bool is_flat_and_still() const { return radius == infinity && !moves; }
    /// True if the contact stays the same as the particle slides.
    bool is_static_plane() const { return is_flat_and_still() && skin_offset == 0; }
};

/// Three points that are fixed in the plane of a flat face, and their velocities.
struct FlatFaceState {
    Corners points, velocities;
};

/// A flat face at the two ends of a step.
struct FlatFaceMotion {
    FlatFaceState first, last;
    bool is_rigid;  ///< True if the whole collider keeps its shape.
};

/// A particle that may overlap a collider, because it has just been born or a collider has teleported onto it.
struct PenetratingParticle {
    Vec3 position, velocity, acceleration;
    SweepInstant now;
    Vec3 blocking_normal{};  ///< The normal of the last flat face that moved it, or zero.
    /// True if it is not new to the scene, or is born where another particle is.
    bool has_side = false;

    /// A particle this near to a sheet is on it, and so on neither side yet. Farther off, it stays on its own side. One
    /// that has a side may lie deep in the skin, and keeps that side however it moves.
    double sheet_tolerance(const Vec3& normal) const {
        return min(skin_at(position, normal) * (has_side ? rounding_fraction : 0.5), 1e-4);
    }
    /// True if the particle moves toward one side of a sheet, and faster than the sheet does.
    bool leaves_sheet(const Vec3& normal, const Vec3& sheet_velocity) const {
        const double own = dot(velocity, normal);
        const double relative = std::copysign(1.0, own) * dot(velocity - sheet_velocity, normal);
        return min(std::abs(own), relative) > 1e-6 * length(velocity);
    }
    /// Returns 1 for the side that the normal points to, or else −1. The particle takes the side that it moves toward,
    /// or failing that the side that will support it.
    double side_of_sheet(const Vec3& normal, const Vec3& sheet_velocity) const {
        if (leaves_sheet(normal, sheet_velocity)) return std::copysign(1.0, dot(velocity, normal));
        const double pull = dot(acceleration, normal);
        return (pull != 0 ? pull : -dot(sheet_velocity, normal)) > 0 ? -1 : 1;
    }
    void move_onto(const HalfSpace& face) {
        position -= face.signed_distance(position) * face.normal;
        position += skin_at(position, face.normal) * face.normal;
        blocking_normal = face.normal;
    }
};

/// A solid keeps particles out. A sheet has no inside and stops them from both sides. A boundary is a plane, or a
/// container that keeps them in.
enum class ColliderKind { solid, sheet, boundary };

/// A surface that particles cannot pass. Continuous collision detection has two phases: `flag_candidates` rules out
/// most lanes of a block with SIMD, and `sweep` finds the exact impact for the rest.
class Collider {
public:
    Collider(const ColliderSurface& surface, ColliderKind collider_kind)
        : surface_(surface), collider_kind_(collider_kind) {}
    virtual ~Collider() = default;

    const ColliderSurface& surface() const { return surface_; }
    ColliderKind collider_kind() const { return collider_kind_; }
    bool reads_radius() const { return surface_.contact == ContactMode::radius; }

    /// Returns null unless the collider is one infinite, static plane.
    virtual const HalfSpace* as_plane() const { return nullptr; }
    /// Returns null unless the collider is a mesh or a box that stands still and stops the centres of particles.
    virtual const MeshCollider* as_still_mesh() const { return nullptr; }

    /// Sets the flag of every lane whose path may come within the skin; leaves the others.
    virtual void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const = 0;

    /// Replaces `hit` if the arc sinks into the skin of a face sooner. The `ignored` faces already support the
    /// particle.
    virtual void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const = 0;

    virtual ContactPoint contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                                       const SweepInstant& now) const = 0;

    /// Adds the faces that a particle rests on, unless `sweep` would find them at once anyway.
    virtual void find_resting_faces(const Vec3& /*position*/, const SweepInstant& /*now*/,
                                    std::vector<ColliderFace>& /*faces*/) const {}

    /// The u at which an arc that slides along a face passes the face's edge, or `no_hit`.
    virtual double find_face_exit(std::uint32_t /*face*/, const SweepSegment& /*segment*/) const { return no_hit; }

    /// Moves a particle that is inside a solid, or on a sheet, to the free side, and returns true if it did. `attempt`
    /// counts the times that other colliders have pushed the particle back.
    virtual bool depenetrate(PenetratingParticle& particle, int attempt) const = 0;
    /// True only if `depenetrate` would move no particle whose centre is within the bounds, at any time.
    virtual bool is_clear_of(const Bounds& /*bounds*/) const { return false; }

    /// True if a point is inside a solid or a closed mesh.
    virtual bool encloses(const Vec3& /*point*/, const SweepInstant& /*now*/) const { return false; }

    /// For painting on a mesh: the point of a face under a particle, in the coordinates of the mesh's file.
    virtual Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*now*/) const {
        return position;
    }

    // The remaining functions matter only to colliders that move.

    virtual bool moves() const { return false; }
    /// Called, on one thread, before the steps that start from a frame's time.
    virtual void begin_frame(double /*time*/) {}
    /// The longest duration, up to `longest`, of a sweep segment that starts now.
    virtual double max_sweep_duration(const SweepInstant& /*now*/, double longest) const { return longest; }
    /// Finds how the face under a point of a plane or a primitive moves over one sweep segment's time. Returns false if
    /// it is not flat.
    virtual bool follow_flat_face(std::uint32_t /*face*/, const Vec3& /*position*/, const SweepInstant& /*from*/,
                                  double /*seconds*/, FlatFaceMotion& /*motion*/) const {
        return false;
    }
    /// Finds how a mesh moves over one sweep segment's time. Returns false for any other collider, and for a motion
    /// that a cubic cannot follow.
    virtual bool follow_mesh(const SweepInstant& /*from*/, double /*seconds*/, MeshMotion& /*motion*/) const {
        return false;
    }
    /// True if a whole step can be one sweep segment: the motion has no jump and no key within it, and turns but
    /// little.
    bool is_smooth_over(double time, double seconds) const {
        const SweepInstant start = SweepInstant::leaving(time);
        return seconds > time_tolerance && !teleports(start) && max_sweep_duration(start, seconds) == seconds;
    }
    /// True if the collider has just jumped to a new pose without moving there.
    virtual bool teleports(const SweepInstant& /*now*/) const { return false; }
    /// The approach speed that the face's last abrupt change of velocity gives to a particle resting on it.
    virtual double velocity_jump(std::uint32_t /*face*/, const Vec3& /*position*/, const SweepInstant& /*now*/) const {
        return 0;
    }
    /// Returns the face that holds a particle which stuck to `face`. It is another only if the faces come and go.
    virtual std::uint32_t holding_face(std::uint32_t face, const Vec3& /*position*/,
                                       const SweepInstant& /*now*/) const {
        return face;
    }
    /// Returns true if the faces that a particle is stuck to disappear between two instants.
    virtual bool lets_go(const Vec3& /*position*/, const SweepInstant& /*from*/, const SweepInstant& /*to*/) const {
        return false;
    }
    /// Where a face takes a particle that is fixed to it.
    virtual Vec3 move_attached(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*from*/,
                               const SweepInstant& /*to*/) const {
        return position;
    }
    /// Where a stuck particle is at the end of a step, and its velocity there unless its faces have disappeared.
    struct Carried {
        Vec3 position;
        std::optional<Vec3> velocity;
    };
    Carried carry_stuck(std::uint32_t face, const Vec3& start, const SweepInstant& from, double end) const {
        const Vec3 position = move_attached(face, start, from, SweepInstant::leaving(end));
        if (lets_go(start, from, SweepInstant::leaving(end))) return {position, std::nullopt};
        const SweepInstant last = SweepInstant::arriving(end);
        return {position, contact_point(holding_face(face, position, last), position, {}, last).velocity};
    }

protected:
    /// Returns `now`, with its radius and growth zeroed if this collider touches only the centres of particles.
    SweepInstant with_contact_radius(const SweepInstant& now) const {
        return reads_radius() ? now : SweepInstant{now.time, now.side};
    }

private:
    ColliderSurface surface_;
    ColliderKind collider_kind_;
};

using ColliderSpan = std::span<const Collider* const>;

/// Finds the first face that a segment hits.
SweepHit first_hit(ColliderSpan colliders, const SweepSegment& segment, std::span<const ColliderFace> ignored = {});

/// True if a segment is clear of all the colliders but one.
bool misses_all_but(const Collider& excepted, ColliderSpan colliders, const SweepSegment& segment);

}  // namespace mote
