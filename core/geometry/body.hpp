#pragma once

#include <memory>
#include <variant>

#include "core/geometry/mesh_sequence.hpp"
#include "core/geometry/primitive.hpp"
#include "core/geometry/trajectory.hpp"

namespace mote {

/// Solid behind its normal.
struct HalfSpace {
    Vec3 point;
    Vec3 normal;

    double height_of(const Vec3& position) const { return dot(normal, position - point); }
};

/// All below y = 0.
struct Ground {};

struct Shell {
    std::shared_ptr<const MeshSequence> meshes;
    bool is_solid;  ///< Otherwise it has no inside, even if it is closed.
};

/// An obstacle's geometry, in its own coordinates.
using Form = std::variant<Ground, Primitive, Shell>;

inline bool is_solid(const Form& form) {
    if (const Shell* const shell = std::get_if<Shell>(&form)) return shell->is_solid;
    return !std::holds_alternative<Primitive>(form) || !std::get<Primitive>(form).is_flat();
}

/// What the simulator and the renderer both start from.
struct Body {
    Form form;
    Trajectory trajectory;

    /// Null unless it is made of triangles.
    const MeshSequence* meshes() const {
        const Shell* const shell = std::get_if<Shell>(&form);
        return shell != nullptr ? shell->meshes.get() : nullptr;
    }
    bool moves() const { return trajectory.moves() || (meshes() != nullptr && meshes()->deforms()); }
};

}  // namespace mote
