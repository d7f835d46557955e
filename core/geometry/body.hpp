#pragma once

#include <memory>
#include <variant>

#include "core/geometry/pose.hpp"
#include "core/geometry/triangle_tree.hpp"

namespace mote {

/// Solid behind its normal.
struct HalfSpace {
    Vec3 point;
    Vec3 normal;

    double height_of(const Vec3& position) const { return dot(normal, position - point); }
};

/// The sphere of radius 1, under a pose.
struct Ellipsoid {
    Pose pose;
};

/// Triangles, with no inside.
struct Shell {
    std::shared_ptr<const TriangleTree> tree;
};

/// The cube from −1 to 1, under a pose.
struct Cuboid {
    Pose pose;
    Shell faces;
};

/// An obstacle's geometry, placed in the world: what the simulator and the renderer both start from.
using Body = std::variant<HalfSpace, Ellipsoid, Cuboid, Shell>;

}  // namespace mote
