#pragma once

#include <memory>
#include <variant>

#include "core/geometry/mesh/mesh_sequence.hpp"
#include "core/geometry/primitive.hpp"
#include "core/geometry/trajectory.hpp"

namespace mote {

/// A plane that is solid on the side opposite its normal.
struct HalfSpace {
    Vec3 point;
    Vec3 normal;

    double signed_distance(const Vec3& position) const { return dot(normal, position - point); }
};

/// The half-space below y = 0.
struct GroundPlane {};

/// A collider's triangle mesh, which may deform.
struct MeshGeometry {
    std::shared_ptr<const MeshSequence> meshes;
    bool is_solid;  ///< If false, the mesh is a two-sided shell with no inside, even if it is closed.
};

/// A collider's geometry, in its own coordinates.
using Geometry = std::variant<GroundPlane, Primitive, MeshGeometry>;

inline bool is_solid(const Geometry& geometry) {
    if (const MeshGeometry* const mesh_geometry = std::get_if<MeshGeometry>(&geometry)) return mesh_geometry->is_solid;
    return !std::holds_alternative<Primitive>(geometry) || !std::get<Primitive>(geometry).is_flat();
}

/// A collider's geometry and motion, which the simulator and the renderer share.
struct CollisionBody {
    Geometry geometry;
    Trajectory trajectory;

    /// Returns null unless the geometry is a mesh.
    const MeshSequence* meshes() const {
        const MeshGeometry* const mesh_geometry = std::get_if<MeshGeometry>(&geometry);
        return mesh_geometry != nullptr ? mesh_geometry->meshes.get() : nullptr;
    }
    bool moves() const { return trajectory.moves() || (meshes() != nullptr && meshes()->deforms()); }
};

}  // namespace mote
