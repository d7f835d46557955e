#pragma once

#include "sim/world.hpp"

namespace mote {

/// A plane or a collider as the grid meets it: by distance, at one moment.
class GridCollider {
public:
    struct SurfaceDistance {
        Vec3 normal;      ///< Out of a solid, or from a sheet toward the point.
        double distance;  ///< Negative inside a solid.
        Vec3 velocity;
        Vec3 on_canvas;  ///< For a mesh: the nearest point, as its file has it.
        /// Of a mesh's face that the point does not lie over. It counts only for matter across the nearest one.
        bool is_extended = false;
        /// Of the edge between such faces, which they replace when they count.
        bool is_crease = false;
    };

    explicit GridCollider(const World::ColliderEntry& collider_entry);

    const ColliderSurface& surface() const { return collider_entry_.surface; }
    bool moves() const { return moves_; }
    /// A mesh or a flat shape, which matter may touch from either side.
    bool is_sheet() const {
        return std::holds_alternative<MeshGeometry>(collider_entry_.body.geometry) ||
               !is_solid(collider_entry_.body.geometry);
    }
    /// A still plane, or the inside of a still box.
    bool is_static_planes() const {
        const auto* const primitive = std::get_if<Primitive>(&collider_entry_.body.geometry);
        const bool is_tank =
            primitive != nullptr && primitive->kind == Primitive::Kind::box && collider_entry_.is_container;
        return !moves_ && (is_tank || std::holds_alternative<GroundPlane>(collider_entry_.body.geometry));
    }

    void move_to(double time);
    /// How far its surface can move between two times. Of a plane, only the part within `matter` counts.
    double travel(double from, double to, const Bounds& matter) const;

    /// None if the point is farther outside than `reach`.
    std::optional<SurfaceDistance> near(const Vec3& point, double reach) const;
    /// The same, and after it the other faces of a corner, each as an endless plane: one normal alone
    /// would let matter leak out along the edge.
    void find_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const;
    /// At most the distance; exact if that is within `reach`.
    double clearance(const Vec3& point, double reach) const;

private:
    std::optional<SurfaceDistance> near_mesh(const Vec3& point, double reach) const;

    void add_mesh_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const;
    const std::vector<std::uint32_t>& triangles_near(const Vec3& point, double reach) const;
    /// About the mesh's origin and along its axes.
    Triangle scaled_triangle(std::uint32_t index) const;

    const World::ColliderEntry& collider_entry_;
    bool moves_;
    KinematicState motion_;
    MeshSequence::FrameInterval interval_;
    double share_ = 0;
    double deforming_speed_ = 0;  // The most, in the mesh's own units.
    Bounds own_bounds_, bounds_;  // Empty for a plane.
};

}  // namespace mote
