#pragma once

#include "core/geometry/closest_point.hpp"
#include "sim/colliders/collider.hpp"

namespace mote {

/// A collider defined by the distances to its pieces, which lets it move and deform, and lets particles have a radius.
/// A piece is convex, or is the wall of a convex container. A face is one feature of a piece.
///
/// Particles are stopped at half the skin and slide at the whole skin, so that they pass from one piece onto the next
/// without catching on its edge.
class PiecewiseCollider : public Collider {
public:
    PiecewiseCollider(Trajectory trajectory, const ColliderSurface& surface, ColliderKind collider_kind)
        : Collider(surface, collider_kind), trajectory_(std::move(trajectory)) {}

    void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const final;
    ContactPoint contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                               const SweepInstant& now) const final;
    void find_resting_faces(const Vec3& position, const SweepInstant& now,
                            std::vector<ColliderFace>& faces) const final;
    double find_face_exit(std::uint32_t face, const SweepSegment& segment) const final;

    bool moves() const override { return trajectory_.moves(); }
    double max_sweep_duration(const SweepInstant& now, double longest) const override;
    bool teleports(const SweepInstant& now) const override;
    double velocity_jump(std::uint32_t face, const Vec3& position, const SweepInstant& now) const override;
    Vec3 move_attached(std::uint32_t face, const Vec3& position, const SweepInstant& from,
                       const SweepInstant& to) const override;

protected:
    /// The body and the particle's size at one instant.
    struct PosedBody : KinematicState {
        SweepInstant now;
    };

    /// The result of a distance query from a point to a piece, with the piece's motion there.
    struct PieceDistance : ClosestPoint {
        Vec3 velocity{};  ///< The velocity of the piece's nearest point.
        /// For a concave piece: the distance from the query point to the centre of a free ball that touches the piece
        /// at its nearest point.
        double concave_radius = infinity;
        double strain_rate = 0;        ///< The relative rate at which deformation changes the piece's vectors, in 1/s.
        double deformation_speed = 0;  ///< The highest speed at which deformation moves any part of the piece.
    };

    virtual PieceDistance gap(std::uint32_t piece, std::uint32_t feature, const Vec3& point,
                              const PosedBody& body) const = 0;
    /// Lists every piece that the segment may touch. The span is valid until this thread's next call.
    virtual std::span<const std::uint32_t> candidates(const SweepSegment& segment) const = 0;
    /// The radius of the largest ball that fits inside. A larger particle collides with this radius.
    virtual double max_inner_radius(const Pose& /*pose*/) const { return infinity; }
    /// Where deformation alone takes a point, in the body's own coordinates.
    virtual Vec3 deformed(std::uint32_t /*piece*/, const Vec3& local, const SweepInstant& /*from*/,
                          const SweepInstant& /*to*/) const {
        return local;
    }

    const Trajectory& trajectory() const { return trajectory_; }
    PosedBody posed(const SweepInstant& now) const {
        PosedBody body{trajectory_.at(now.time, now.side), with_contact_radius(now)};
        if (body.now.radius > 0 && body.now.radius > max_inner_radius(body.pose))
            body.now = {now.time, now.side, max_inner_radius(body.pose)};
        return body;
    }
    /// How far a point is above the level at which particles slide.
    static double clearance(const PieceDistance& gap, const Vec3& point, const PosedBody& body) {
        return gap.distance - body.now.radius - skin_at(point, gap.normal);
    }
    /// The largest radius among the lanes, or 0 if the collider ignores radii.
    double largest_radius(const BlockPaths& paths) const;

private:
    class ConservativeAdvancement;

    /// Returns nothing while a point is over a face, and otherwise a measure above 1 of how far it has left it.
    std::optional<double> overshoot(std::uint32_t face, const Vec3& point, const PosedBody& body) const;

    Trajectory trajectory_;
};

}  // namespace mote
