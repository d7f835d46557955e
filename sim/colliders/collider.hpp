#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/geometry/collision_body.hpp"
#include "core/simd/lanes.hpp"
#include "sim/colliders/collider_settings.hpp"
#include "sim/colliders/sweep_segment.hpp"

namespace mote {

/// More than rounding to float32 can move a point along a normal, up to 50 km from the origin. Beyond that it stays at
/// a centimetre, or the gap that particles keep would outgrow the obstacles.
inline double float_error_at(const Vec3& position, const Vec3& normal) {
    return min(2e-7 * dot(abs(position), abs(normal)), 0.01);
}

/// The gap that particles keep from a surface: a micrometre, and more where float32 is coarser
/// than that, so that a cache never shows one on the wrong side.
inline double skin_at(const Vec3& position, const Vec3& normal) { return 1e-6 + float_error_at(position, normal); }
inline double max_skin_at(const Vec3& position) { return skin_at(position, Vec3::all(1)); }

/// A particle born this near to a sheet is on it, and so on neither side yet. Farther off, it stays on its own side.
inline double birth_tolerance_at(const Vec3& position, const Vec3& normal) {
    return min(skin_at(position, normal) / 2, 1e-4);
}

/// Sinking by less than this share of the skin is rounding, and no collision.
inline constexpr double rounding_fraction = 1e-4;

/// The free flights of some lanes over one step.
struct BlockPaths {
    LaneRange lanes;
    const MotionState& from;
    const Vec3Lanes& to;
    double begin, half_step;
    const Lanes<double>& radius;  ///< The largest over the step. Set only if some obstacle reads it.

    double end() const { return begin + 2 * half_step; }
    /// An arc whose control points enclose the lane's path, whatever its drag.
    BezierArc hull(std::size_t i) const {
        return {from.position[i], from.position[i] + half_step * from.velocity[i], to[i]};
    }
};

/// Sets the flags of the lanes whose paths may enter the bounds, and clears the others.
void flag_in_bounds(const BlockPaths& paths, const Bounds& bounds, LaneFlags& flags);

class Collider;

/// One smooth piece of an obstacle: a plane, a sphere, one side of a triangle.
struct ColliderFace {
    const Collider* collider;
    std::uint32_t index;

    friend bool operator==(const ColliderFace&, const ColliderFace&) = default;
};

/// Without an obstacle in its face, it marks how far the way is known to be clear.
struct SweepHit {
    double u = no_hit;
    ColliderFace face{};
};

/// A face where a particle touches it.
struct ContactPoint {
    Vec3 normal;
    double curvature_acceleration = 0;  ///< The acceleration along the normal that it takes to follow the face.
    double radius = infinity;           ///< The tightest radius of curvature.
    double skin_offset = 0;             ///< How far along the normal the particle is from the skin.
    bool moves = false;                 ///< Also if it is the particle that grows.
    Vec3 velocity{};                    ///< That of a particle which rests on it.
    Vec3 acceleration{};                ///< How that changes under the particle as it goes.
    bool is_too_narrow = false;         ///< The particle is too large for the hollow that this is a wall of.

    /// Whether it stays the same as the particle slides.
    bool is_static_plane() const { return radius == infinity && skin_offset == 0 && !moves; }
};

/// A particle as it is born, or as an obstacle leaps onto it.
struct PenetratingParticle {
    Vec3 position, velocity, acceleration;
    SweepInstant now;
    Vec3 blocking_normal{};  ///< The normal of the last flat face that moved it, or zero.

    /// Whether it moves toward one side of a sheet, and faster than the sheet does.
    bool leaves_sheet(const Vec3& normal, const Vec3& sheet_velocity) const {
        const double own = dot(velocity, normal);
        const double relative = std::copysign(1.0, own) * dot(velocity - sheet_velocity, normal);
        return min(std::abs(own), relative) > 1e-6 * length(velocity);
    }
    /// 1 for the side of the normal, or −1: that which it moves toward, or else that which will carry it.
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

/// A boundary is a plane, or a solid that keeps particles in.
enum class ColliderKind { solid, sheet, boundary };

/// Something that particles cannot pass. Collisions are found in two tiers: `flag` clears most of
/// a block at vector speed, and `sweep` finds the exact impact for the rest.
class Collider {
public:
    Collider(const ColliderSurface& surface, ColliderKind collider_kind)
        : surface_(surface), collider_kind_(collider_kind) {}
    virtual ~Collider() = default;

    const ColliderSurface& surface() const { return surface_; }
    ColliderKind collider_kind() const { return collider_kind_; }
    bool reads_radius() const { return surface_.contact == ContactMode::radius; }

    /// Null unless it is one endless, still plane.
    virtual const HalfSpace* as_plane() const { return nullptr; }

    /// Sets the flag of every lane whose path may come within the skin; leaves the others.
    virtual void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const = 0;

    /// Replaces `hit` if the arc sinks into the skin of a face sooner. `ignored` faces already
    /// carry the particle.
    virtual void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const = 0;

    virtual ContactPoint contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                                       const SweepInstant& now) const = 0;

    /// Adds the faces that a particle rests on, unless `sweep` would find them at once anyway.
    virtual void find_resting_faces(const Vec3& /*position*/, const SweepInstant& /*now*/,
                                    std::vector<ColliderFace>& /*faces*/) const {}

    /// Where an arc that slides along a face passes its edge.
    virtual double find_face_exit(std::uint32_t /*face*/, const SweepSegment& /*segment*/) const { return no_hit; }

    /// Moves a particle born inside a solid, or on a sheet, to its free side; true if it did.
    /// `attempt` counts the times that other obstacles have pushed it back.
    virtual bool depenetrate(PenetratingParticle& particle, int attempt) const = 0;

    /// For a mesh: the point of a face under a particle, as the mesh's file has it.
    virtual Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*now*/) const {
        return position;
    }

    // The rest matters only to those that move.

    virtual bool moves() const { return false; }
    /// Called, on one thread, before the steps that start from a frame's time.
    virtual void begin_frame(double /*time*/) {}
    /// The longest passage, up to `longest`, that may start now.
    virtual double max_sweep_duration(const SweepInstant& /*now*/, double longest) const { return longest; }
    virtual bool encloses(const Vec3& /*point*/, const SweepInstant& /*now*/) const { return false; }
    /// Whether it has just changed its place without moving there.
    virtual bool teleports(const SweepInstant& /*now*/) const { return false; }
    /// The speed into a face that its own last change of velocity gives to a particle resting on it.
    virtual double velocity_jump(std::uint32_t /*face*/, const Vec3& /*position*/, const SweepInstant& /*now*/) const {
        return 0;
    }
    /// Where a face takes a particle that is fixed to it.
    virtual Vec3 carry(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*from*/,
                       const SweepInstant& /*to*/) const {
        return position;
    }

protected:
    /// The particle as this obstacle meets it.
    SweepInstant with_contact_radius(const SweepInstant& now) const {
        return reads_radius() ? now : SweepInstant{now.time, now.side};
    }

private:
    ColliderSurface surface_;
    ColliderKind collider_kind_;
};

using ColliderSpan = std::span<const Collider* const>;

/// The first face that a passage runs into.
SweepHit first_hit(ColliderSpan colliders, const SweepSegment& segment, std::span<const ColliderFace> ignored = {});

/// Moves a particle out of every solid. False if one that kills had buried it.
bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle);

}  // namespace mote
