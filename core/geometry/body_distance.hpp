#pragma once

#include "core/geometry/collision_body.hpp"

namespace mote {

/// Faces whose normals have a cosine above this count as parts of one smooth face.
inline constexpr double same_face_cosine = 0.85;

/// Answers distance queries against a collider as it stands at one time.
class BodyDistance {
public:
    /// The result of a distance query from a point to the collider's surface.
    struct SurfaceDistance {
        Vec3 normal;      ///< Points out of a solid, or from a sheet toward the query point.
        double distance;  ///< Negative inside a solid.
        Vec3 velocity;
        Vec3 on_canvas;  ///< For a mesh: the nearest point, in the coordinates of the mesh's file.
        /// True for the extended plane of a mesh face that the point does not lie over. It counts only for material on
        /// the other side of the nearest face.
        bool is_extended = false;
        /// True for the edge between extended faces, which replace it when they count.
        bool is_crease = false;
    };

    /// The body must outlive this. A container is free inside, and solid outside.
    BodyDistance(const CollisionBody& body, bool is_container);

    bool moves() const { return moves_; }
    /// True for a mesh or a flat shape, which material may touch from either side.
    bool is_sheet() const { return std::holds_alternative<MeshGeometry>(body_.geometry) || !is_solid(body_.geometry); }
    /// True for a plane or a container, whose free side is convex.
    bool has_convex_free_space() const { return is_container_ || std::holds_alternative<GroundPlane>(body_.geometry); }
    /// True for a static plane, or the inside of a static box.
    bool is_static_planes() const {
        const auto* const primitive = std::get_if<Primitive>(&body_.geometry);
        const bool is_tank = primitive != nullptr && primitive->kind == Primitive::Kind::box && is_container_;
        return !moves_ && (is_tank || std::holds_alternative<GroundPlane>(body_.geometry));
    }

    void move_to(double time);
    /// Bounds how far the surface moves between two times. For a plane, only the part within `region` counts.
    double travel(double from, double to, const Bounds& region) const;
    /// True if a mesh jumps to other faces between two times, which `travel` does not count.
    bool changes_faces_within(double from, double to) const;

    /// Finds the nearest surface point. Returns nothing if `point` is farther outside than `reach`.
    std::optional<SurfaceDistance> near(const Vec3& point, double reach) const;
    /// Finds the nearest face and the other faces of a corner, each as an infinite plane. One normal alone would let
    /// material leak out along the edge.
    void find_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const;
    /// A lower bound on the distance to the surface, which is exact if the distance is within `reach`.
    double clearance(const Vec3& point, double reach) const;

private:
    std::optional<SurfaceDistance> near_mesh(const Vec3& point, double reach) const;

    void add_mesh_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const;
    const std::vector<std::uint32_t>& triangles_near(const Vec3& point, double reach) const;
    /// A triangle with the pose's scale applied, but not its rotation or translation.
    Triangle scaled_triangle(std::uint32_t index) const;

    const CollisionBody& body_;
    bool is_container_;
    bool moves_;
    KinematicState motion_;
    MeshSequence::FrameInterval interval_;
    double frame_fraction_ = 0;
    double deforming_speed_ = 0;  // The highest speed of any vertex, in the mesh's own units.
    Bounds own_bounds_, bounds_;  // The local and world bounds, which are empty for a plane.
};

}  // namespace mote
