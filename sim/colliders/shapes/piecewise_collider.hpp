#pragma once

#include "core/geometry/closest_point.hpp"
#include "sim/colliders/collider.hpp"

namespace mote {

/// An obstacle known by the distances to its pieces, which lets it move and deform, and particles
/// have a size. A piece is convex, or the wall of a convex hollow. A face is a piece's feature.
///
/// Particles are stopped at half the skin and slide at the whole skin, so that they pass from one
/// piece onto the next without catching on its edge.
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
    double max_sweep_duration(const SweepInstant& now, double longest) const final;
    bool teleports(const SweepInstant& now) const final;
    double velocity_jump(std::uint32_t face, const Vec3& position, const SweepInstant& now) const override;
    Vec3 carry(std::uint32_t face, const Vec3& position, const SweepInstant& from, const SweepInstant& to) const final;

protected:
    /// The body and the particle's size at one instant.
    struct PosedBody : KinematicState {
        SweepInstant now;
    };

    /// A piece as seen from a point.
    struct PieceDistance : ClosestPoint {
        Vec3 velocity{};  ///< Of its nearest point.
        double concave_radius =
            infinity;                  ///< The point is this far from the centre of a free ball that touches it there.
        double strain_rate = 0;        ///< How fast deformation changes its vectors, as a share of their length.
        double deformation_speed = 0;  ///< How fast deformation moves any part of it.
    };

    virtual PieceDistance gap(std::uint32_t piece, std::uint32_t feature, const Vec3& point,
                              const PosedBody& body) const = 0;
    /// Every piece that the passage may touch. Valid until this thread asks again.
    virtual std::span<const std::uint32_t> candidates(const SweepSegment& segment) const = 0;
    /// The radius of the largest ball that fits; a larger one collides as that.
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
    /// The largest radius among some lanes, as far as it matters.
    double largest_radius(const BlockPaths& paths) const;

private:
    class ConservativeAdvancement;

    Trajectory trajectory_;
};

}  // namespace mote
