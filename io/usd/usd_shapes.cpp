// Turns USD's analytic shapes into polygons.

#include <algorithm>

#include "io/usd/usd_schemas.hpp"

namespace mote {
namespace {

constexpr int steps_round = 48;

/// A point of an outline that is turned about Z.
struct OutlinePoint {
    double radius, z;
};

/// The outline must rise from a point on the axis to another.
UsdShape revolved(std::span<const OutlinePoint> outline) {
    UsdShape shape;
    const auto rings = static_cast<int>(outline.size());
    const auto vertex_at = [&](int ring, int step) {
        if (ring == 0) return 0;
        return 1 + (ring - 1) * steps_round + (ring + 1 == rings ? 0 : step % steps_round);
    };
    for (int ring = 0; ring < rings; ++ring) {
        for (int step = 0; step < (ring == 0 || ring + 1 == rings ? 1 : steps_round); ++step) {
            const auto [sin, cos] = portable::sin_cos_turns(static_cast<double>(step) / steps_round);
            shape.vertices.push_back({outline[ring].radius * cos, outline[ring].radius * sin, outline[ring].z});
        }
        for (int step = 0; ring > 0 && step < steps_round; ++step) {
            std::vector face{vertex_at(ring - 1, step), vertex_at(ring - 1, step + 1), vertex_at(ring, step + 1),
                             vertex_at(ring, step)};
            face.erase(std::unique(face.begin(), face.end()), face.end());
            shape.faces.counts.push_back(static_cast<std::int32_t>(face.size()));
            shape.faces.indices.insert(shape.faces.indices.end(), face.begin(), face.end());
        }
    }
    return shape;
}

/// A sphere is a capsule of no height.
UsdShape capsule(double bottom_radius, double top_radius, double height) {
    constexpr int quarter = steps_round / 4;
    std::vector<OutlinePoint> outline;
    for (const bool is_top : {false, true}) {
        const double radius = is_top ? top_radius : bottom_radius;
        for (int step = is_top && height == 0 ? 1 : 0; step <= quarter; ++step) {
            const auto [sin, cos] =
                portable::sin_cos_turns(static_cast<double>(step - (is_top ? 0 : quarter)) / steps_round);
            outline.push_back({radius * cos, radius * sin + (is_top ? height : -height) / 2});
        }
    }
    return revolved(outline);
}

UsdShape cube(double size) {
    const TriangleMesh unit = TriangleMesh::cube();
    UsdShape shape{{std::vector(unit.triangles.size(), 3), {}}, unit.vertices};
    for (const auto& triangle : unit.triangles)
        shape.faces.indices.insert(shape.faces.indices.end(), triangle.begin(), triangle.end());
    for (Vec3& vertex : shape.vertices) vertex *= size / 2;
    return shape;
}

}  // namespace

bool is_usd_shape(std::string_view type) {
    return std::ranges::count(std::to_array<std::string_view>({"Cube", "Sphere", "Cylinder", "Cylinder_1", "Capsule",
                                                               "Capsule_1", "Cone", "Plane"}),
                              type) > 0;
}

UsdShape usd_shape(const UsdPrims& prims, const UsdNode& node, double seconds) {
    const std::string& type = node.prim->type;
    const auto number = [&](std::string_view name, double otherwise) {
        return prims.number(node, name, seconds, otherwise);
    };
    if (type == "Cube") return cube(number("size", 2));
    const bool is_capsule = type.starts_with("Capsule");
    const double radius = number("radius", is_capsule ? 0.5 : 1);
    if (type == "Sphere") return capsule(radius, radius, 0);

    const std::string axis = prims.token(node, "axis");
    const double bottom = number("radiusBottom", radius);
    const double top = number("radiusTop", radius);
    const double half = number("height", is_capsule ? 1 : 2) / 2;
    UsdShape shape;
    if (type == "Plane") {
        // Its width lies along X, or along Z if it faces X.
        const double x = number(axis == "X" || axis == "Y" ? "length" : "width", 2) / 2;
        const double y = number(axis == "X" || axis == "Y" ? "width" : "length", 2) / 2;
        shape = {{{4}, {0, 1, 2, 3}, {{0, 0}, {1, 0}, {1, 1}, {0, 1}}},
                 {{-x, -y, 0}, {x, -y, 0}, {x, y, 0}, {-x, y, 0}}};
    } else if (is_capsule) {
        shape = capsule(bottom, top, max(2 * half, 1e-12));
    } else {
        std::vector<OutlinePoint> outline{{0, -half}, {bottom, -half}, {top, half}, {0, half}};
        if (type == "Cone") outline.erase(outline.begin() + 2);
        shape = revolved(outline);
    }
    for (Vec3& vertex : shape.vertices) {
        if (axis == "X") vertex = {vertex.z, vertex.x, vertex.y};
        if (axis == "Y") vertex = {vertex.y, vertex.z, vertex.x};
    }
    return shape;
}

}  // namespace mote
