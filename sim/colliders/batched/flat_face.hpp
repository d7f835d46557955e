#pragma once

// The arithmetic of contact with a flat face that moves, for kernels. Every test is evaluated, to 1 or 0, since a
// branch would keep a loop from vectorising. A face of no area gives NaN, which fails them.

#include "core/math/drag_decay.hpp"
#include "sim/colliders/batched/contact_batch.hpp"
#include "sim/colliders/contact/motion_plan.hpp"

namespace mote {

/// A face at one instant, as a plane whose points have two coordinates that its motion does not change.
class AffineFace {
public:
    AffineFace(const Corners& points, const Corners& velocities)
        : origin_(points[0]),
          u_edge_(points[1] - origin_),
          v_edge_(points[2] - origin_),
          velocity_(velocities[0]),
          u_velocity_(velocities[1] - velocity_),
          v_velocity_(velocities[2] - velocity_) {
        const Vec3 area = cross(u_edge_, v_edge_);
        const double inverse = 1 / length(area);
        normal_ = area * inverse;
        u_gradient_ = cross(v_edge_, normal_) * inverse;
        v_gradient_ = cross(normal_, u_edge_) * inverse;
    }

    Vec3 normal() const { return normal_; }
    double height_of(const Vec3& point) const { return dot(point - origin_, normal_); }
    Vec3 velocity_under(const Vec3& point) const {
        return velocity_ + u_velocity_ * u_of(point) + v_velocity_ * v_of(point);
    }
    /// Returns the weights of the face's three points that give the place under a point.
    Vec3 barycentrics(const Vec3& point) const { return {1 - u_of(point) - v_of(point), u_of(point), v_of(point)}; }
    /// Returns how fast each of those weights changes, for each metre.
    Vec3 barycentric_slopes() const {
        return {length(u_gradient_ + v_gradient_), length(u_gradient_), length(v_gradient_)};
    }
    /// Returns the point of this face that lay under `point` when the face was `earlier`.
    Vec3 follow(const AffineFace& earlier, const Vec3& point) const {
        return origin_ + u_edge_ * earlier.u_of(point) + v_edge_ * earlier.v_of(point);
    }

private:
    double u_of(const Vec3& point) const { return dot(point - origin_, u_gradient_); }
    double v_of(const Vec3& point) const { return dot(point - origin_, v_gradient_); }

    Vec3 origin_, u_edge_, v_edge_, velocity_, u_velocity_, v_velocity_;
    Vec3 normal_{}, u_gradient_{}, v_gradient_{};
};

/// The acceleration that a face gives to a particle.
struct FaceReaction {
    Vec3 acceleration;
    double support;  ///< Its part along the mean normal.
    double holds;    ///< 1 if friction leaves no slip, or else 0.

    /// `needed` is the acceleration that would leave the particle at rest on the face.
    static FaceReaction find(const Vec3& needed, const Vec3& mean_normal, const Vec3& last_normal, double friction) {
        const double pressing = dot(needed, mean_normal);
        const Vec3 along = needed - pressing * mean_normal;
        const double shear = length(along);
        const Vec3 sliding = mean_normal + along * (friction / max(shear, 1e-300));
        const double support = dot(needed, last_normal) / max(dot(sliding, last_normal), 1e-300);
        const double holds = truth_of(shear <= friction * pressing);
        return {needed * holds + sliding * (support * (1 - holds)), holds > 0 ? pressing : support, holds};
    }
};

/// Particles that slide or ride, each on a face of its own and for a time of its own.
struct SlideBatch {
    BatchVectors position, velocity, acceleration;
    BatchNumbers radius, seconds, phi0, phi1, phi2;

    BatchVectors final_position, final_velocity;
    BatchVectors net_acceleration;  ///< It includes the face's reaction.
    // Each of the following is 1 or 0.
    BatchNumbers rests;          ///< The particle begins on its face, and neither nears nor leaves it.
    BatchNumbers stays;          ///< The face supports it throughout, and turns but little.
    BatchNumbers keeps_heading;  ///< Friction keeps its direction, and does not end a slide.
    BatchNumbers is_attached;    ///< It does not slip at all.
    BatchNumbers ends_within;    ///< It ends over the triangle of the face's three points.

    void set(std::size_t i, const Vec3& from, const Vec3& heading, const Vec3& external, double own_radius,
             double duration, const DragDecay& decay) {
        position.set(i, from);
        velocity.set(i, heading);
        acceleration.set(i, external);
        radius[i] = own_radius;
        seconds[i] = duration;
        phi0[i] = decay.phi0;
        phi1[i] = decay.phi1;
        phi2[i] = decay.phi2;
    }

    /// The face's push and its friction are constant, and act in the face's mean orientation. They bring the particle's
    /// velocity onto the face at the end, with friction against the slip there, as in plan_moving_faces.cpp.
    void solve(std::size_t i, const AffineFace& first, const AffineFace& last, double friction) {
        // A face may turn by this cosine, which is about a tenth of a radian.
        constexpr double min_turn_cosine = 0.995;
        const Vec3 start = position[i];
        const Vec3 heading = velocity[i];
        const Vec3 external = acceleration[i];
        DragDecay decay{phi0[i], phi1[i], phi2[i], 0};
        const double side = std::copysign(1.0, first.height_of(start));
        const Vec3 normal = last.normal() * side;
        const Vec3 normals = first.normal() * side + normal;
        const Vec3 mean_normal = normals * (1 / length(normals));
        const Vec3 slip = heading - first.velocity_under(start);
        const double slip_speed = length(slip);
        const double was_still = truth_of(slip_speed <= static_friction_speed);

        // The face's velocity is needed where the slide ends, which a first solution finds.
        const Vec3 foot = last.follow(first, start);
        const auto reaction_at = [&](const Vec3& end) {
            const Vec3 needed = (last.velocity_under(end) - decay.phi0 * heading) * (1 / decay.phi1) - external;
            return FaceReaction::find(needed, mean_normal, normal, friction);
        };
        const Vec3 guess = external + reaction_at(foot + slip * seconds[i]).acceleration;
        FaceReaction reaction = reaction_at(start + decay.displacement(heading, guess));
        const Vec3 net = external + reaction.acceleration;
        const Vec3 reached = start + decay.displacement(heading, net);
        const double attached = was_still * reaction.holds;
        const Vec3 place = foot * attached + reached * (1 - attached);
        const Vec3 end = place + normal * (radius[i] + skin_at(place, normal) - side * last.height_of(place));
        const Vec3 relative = decay.final_velocity(heading, net) - last.velocity_under(end);
        const Vec3 last_slip = (relative - normal * dot(relative, normal)) * (1 - reaction.holds);
        final_position.set(i, end);
        final_velocity.set(i, last.velocity_under(end) + last_slip);
        net_acceleration.set(i, net);
        is_attached[i] = attached;
        ends_within[i] = truth_of(min_component(last.barycentrics(end)) >= 0);

        // A particle that has just landed lies half a skin lower than one that slides.
        const double skin = skin_at(start, first.normal());
        const double lift = radius[i] + skin - std::abs(first.height_of(start));
        rests[i] = truth_of(std::abs(lift - skin / 4) < 0.375 * skin) *
                   truth_of(is_tangential(slip, first.normal(), length(heading)));
        // If the support fell to 0 at a steady rate, the arc would end twice this far from the face.
        stays[i] = truth_of(std::abs(dot(end - reached, normal) - lift) < reaction.support * decay.phi2 / 6) *
                   truth_of(dot(first.normal(), last.normal()) > min_turn_cosine);
        const double turns_little =
            truth_of(dot(slip, last_slip) > (1 - square(max_turn_angle) / 2) * slip_speed * length(last_slip));
        keeps_heading[i] = max(max(was_still, truth_of(friction == 0)), turns_little);
    }
};

}  // namespace mote
