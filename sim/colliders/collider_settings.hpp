#pragma once

#include "core/geometry/transform.hpp"
#include "core/shapes/shape.hpp"

namespace mote {

enum class FrictionModel { coulomb, scale };

constexpr auto choice_names(FrictionModel /*tag*/) { return std::to_array<std::string_view>({"coulomb", "scale"}); }

enum class CollisionResponse { bounce, kill, stick };

constexpr auto choice_names(CollisionResponse /*tag*/) {
    return std::to_array<std::string_view>({"bounce", "kill", "stick"});
}

enum class ContactMode { center, radius };

constexpr auto choice_names(ContactMode /*tag*/) { return std::to_array<std::string_view>({"center", "radius"}); }

/// A collider's physical material: what it does to the particles that touch it.
struct ColliderSurface {
    double restitution = 0.5;
    double friction = 0;
    FrictionModel friction_model = FrictionModel::coulomb;
    double roughness = 0;
    std::optional<double> adhesion;
    CollisionResponse response = CollisionResponse::bounce;
    ContactMode contact = ContactMode::center;
    std::optional<std::uint32_t> canvas;  ///< The canvas index for paint marks, if particles paint on the collider.

    void declare(Fields& fields);

    double coulomb_friction() const { return friction_model == FrictionModel::coulomb ? friction : 0; }
    double tangential_retention() const { return friction_model == FrictionModel::scale ? 1 - friction : 1; }
};

/// The scene's settings for an infinite collision plane.
struct PlaneSettings {
    Animated<Vec3> point;
    Animated<Direction> normal = Direction{{0, 1, 0}};
    ColliderSurface surface;

    void declare(Fields& fields);
    CollisionBody body() const { return {GroundPlane{}, {point, normal}}; }
    static ShapePtr outline() { return nullptr; }
    static bool is_container() { return false; }
};

/// The scene's settings for a collider made from a shape.
struct ColliderSettings {
    ShapePtr shape;
    Transform transform;
    bool inside = false;
    ColliderSurface surface;

    void declare(Fields& fields);
    CollisionBody body() const { return {shape->geometry().value_or(Geometry{}), Trajectory(transform)}; }
    ShapePtr outline() const { return shape; }
    bool is_container() const { return inside; }
};

}  // namespace mote
