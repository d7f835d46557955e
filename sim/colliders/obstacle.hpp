#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/geometry/body.hpp"
#include "core/lanes.hpp"
#include "sim/colliders/arc.hpp"
#include "sim/colliders/collider_settings.hpp"

namespace mote {

/// More than rounding to float32 can move a point along a normal.
inline double float_error_at(const Vec3& position, const Vec3& normal) {
    return 2e-7 * dot(abs(position), abs(normal));
}

/// The gap that particles keep from a surface: a micrometre, and more where float32 is coarser
/// than that, so that a cache never shows one on the wrong side.
inline double skin_at(const Vec3& position, const Vec3& normal) { return 1e-6 + float_error_at(position, normal); }
inline double widest_skin_at(const Vec3& position) { return skin_at(position, Vec3::all(1)); }

/// Sinking by less than this share of the skin is rounding, and no collision.
inline constexpr double rounding_share = 1e-4;

/// The free flights of some lanes over one step.
struct Paths {
    LaneRange lanes;
    const Motion& from;
    const Vec3Lanes& to;
    double half_step;

    /// An arc whose control points enclose the lane's path, whatever its drag.
    Arc hull(std::size_t i) const { return {from.position[i], from.position[i] + half_step * from.velocity[i], to[i]}; }
};

class Obstacle;

/// One smooth piece of an obstacle: a plane, a sphere, one side of a triangle.
struct Face {
    const Obstacle* obstacle;
    std::uint32_t index;

    friend bool operator==(const Face&, const Face&) = default;
};

struct Hit {
    double u = never;
    Face face{};
};

/// A face where a particle touches it.
struct Touch {
    Vec3 normal;
    double bend;    ///< The acceleration along the normal that it takes to follow the face.
    double radius;  ///< The tightest radius of curvature.
    double lift;    ///< How far along the normal the particle is from the skin of a curved face.

    static Touch flat(const Vec3& normal) { return {normal, 0, infinity, 0}; }
};

/// A particle as it is born.
struct Newborn {
    Vec3 position, velocity, acceleration;
    Vec3 wall;  ///< The normal of the last flat face that moved it, or zero.

    void move_onto(const HalfSpace& face) {
        position -= face.height_of(position) * face.normal;
        position += skin_at(position, face.normal) * face.normal;
        wall = face.normal;
    }
};

/// Something that particles cannot pass. Collisions are found in two tiers: `flag` clears most of
/// a block at vector speed, and `sweep` finds the exact impact for the rest.
class Obstacle {
public:
    explicit Obstacle(const Surface& surface) : surface_(surface) {}
    virtual ~Obstacle() = default;

    const Surface& surface() const { return surface_; }

    /// Null unless it is one endless plane.
    virtual const HalfSpace* as_plane() const { return nullptr; }

    /// Sets the flag of every lane whose path may come within the skin; leaves the others.
    virtual void flag(const Paths& paths, LaneFlags& flags) const = 0;

    /// Replaces `hit` if the arc sinks into the skin of a face sooner. `ignored` faces already
    /// carry the particle.
    virtual void sweep(const Arc& arc, std::span<const Face> ignored, Hit& hit) const = 0;

    virtual Touch touch(std::uint32_t face, const Vec3& position, const Vec3& velocity) const = 0;

    /// Where an arc that slides along a face passes its edge.
    virtual double leaves(std::uint32_t /*face*/, const Arc& /*arc*/) const { return never; }

    /// Moves a particle born inside a solid, or on a sheet, to its free side; true if it did.
    /// `attempt` counts the times that other obstacles have pushed it back.
    virtual bool admit(Newborn& particle, int attempt) const = 0;

private:
    Surface surface_;
};

using Obstacles = std::vector<std::unique_ptr<const Obstacle>>;

/// Appends what stops particles at a body: from outside, or from within if it is a container.
void add_obstacles(const HalfSpace& plane, bool is_container, const Surface& surface, Obstacles& obstacles);
void add_obstacles(const Ellipsoid& ellipsoid, bool is_container, const Surface& surface, Obstacles& obstacles);
void add_obstacles(const Cuboid& cuboid, bool is_container, const Surface& surface, Obstacles& obstacles);
void add_obstacles(const Shell& shell, bool is_container, const Surface& surface, Obstacles& obstacles);

}  // namespace mote
