#pragma once

#include "core/geometry/nearest.hpp"
#include "sim/colliders/obstacle.hpp"

namespace mote {

/// An obstacle known by the distances to its pieces, which lets it move and deform, and particles
/// have a size. A piece is convex, or the wall of a convex hollow. A face is a piece's feature.
///
/// Particles are stopped at half the skin and slide at the whole skin, so that they pass from one
/// piece onto the next without catching on its edge.
class PiecewiseObstacle : public Obstacle {
public:
    PiecewiseObstacle(Trajectory trajectory, const Surface& surface, Firmness firmness)
        : Obstacle(surface, firmness), trajectory_(std::move(trajectory)) {}

    void sweep(const Passage& passage, std::span<const Face> ignored, Hit& hit) const final;
    Touch touch(std::uint32_t face, const Vec3& position, const Vec3& velocity, const Instant& now) const final;
    void find_footing(const Vec3& position, const Instant& now, std::vector<Face>& faces) const final;
    double leaves(std::uint32_t face, const Passage& passage) const final;

    bool moves() const override { return trajectory_.moves(); }
    double calm_time(const Instant& now, double longest) const final;
    bool leaps(const Instant& now) const final;
    double jolt(std::uint32_t face, const Vec3& position, const Instant& now) const override;
    Vec3 carry(std::uint32_t face, const Vec3& position, const Instant& from, const Instant& to) const final;

protected:
    /// The body and the particle's size at one instant.
    struct Posed : PoseInMotion {
        Instant now;
    };

    /// A piece as seen from a point.
    struct Gap : Nearest {
        Vec3 velocity{};           ///< Of its nearest point.
        double hollow = infinity;  ///< The point is this far from the centre of a free ball that touches it there.
        double flex = 0;           ///< How fast deformation changes its vectors, as a share of their length.
        double flex_speed = 0;     ///< How fast deformation moves any part of it.
    };

    virtual Gap gap(std::uint32_t piece, std::uint32_t feature, const Vec3& point, const Posed& body) const = 0;
    /// Every piece that the passage may touch. Valid until this thread asks again.
    virtual std::span<const std::uint32_t> candidates(const Passage& passage) const = 0;
    /// The radius of the largest ball that fits; a larger one collides as that.
    virtual double room(const Pose& /*pose*/) const { return infinity; }
    /// Where deformation alone takes a point, in the body's own coordinates.
    virtual Vec3 deformed(std::uint32_t /*piece*/, const Vec3& local, const Instant& /*from*/,
                          const Instant& /*to*/) const {
        return local;
    }

    const Trajectory& trajectory() const { return trajectory_; }
    Posed posed(const Instant& now) const {
        Posed body{trajectory_.at(now.time, now.side), sized(now)};
        if (body.now.radius > 0 && body.now.radius > room(body.pose)) body.now = {now.time, now.side, room(body.pose)};
        return body;
    }
    /// How far a point is above the level at which particles slide.
    static double clearance(const Gap& gap, const Vec3& point, const Posed& body) {
        return gap.distance - body.now.radius - skin_at(point, gap.normal);
    }
    /// The largest radius among some lanes, as far as it matters.
    double largest_radius(const Paths& paths) const;

private:
    class Approach;

    Trajectory trajectory_;
};

}  // namespace mote
