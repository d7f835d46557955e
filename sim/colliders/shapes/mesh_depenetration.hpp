#pragma once

// Moves particles that are born on or in a mesh to its free side.

#include "core/geometry/mesh/placed_mesh.hpp"
#include "sim/colliders/collider.hpp"

namespace mote {

/// True if a point is inside a mesh that is solid or closed.
inline bool is_within(const PlacedMesh& mesh, bool is_solid, const Vec3& point) {
    return (is_solid || mesh.topology.interior().open_edges() == 0) && mesh.contains(point);
}

/// Returns 1 for the side that the normal points to, or else −1. A particle belongs to the side that it moves toward.
/// One that moves toward neither goes outside a closed mesh, and onto the side of an open mesh that will support it.
double side_at_birth(const PlacedMesh& mesh, const PenetratingParticle& particle, const Vec3& normal,
                     const Vec3& mesh_velocity);

/// Returns 1 if the normal at a point of a solid's surface points to the free side, or else −1.
double free_side(const PlacedMesh& mesh, bool is_container, const Vec3& point, const Vec3& normal);

/// If the particle is inside a closed mesh (for a container, outside it), moves it through the surface nearby and
/// returns true. Once a flat face has pushed the particle back, it never moves toward that face.
bool cross_to_free_side(const PlacedMesh& mesh, bool is_container, PenetratingParticle& particle, int attempt);

/// A mesh whose topology changes jumps from one surface to the next. If that has left the particle on its other side,
/// this moves it back through, and returns true.
bool keep_side(const PlacedMesh& before, const PlacedMesh& after, PenetratingParticle& particle);

}  // namespace mote
