// The face's push and its friction are constant over the step, and act in the face's mean orientation. They bring the
// particle's velocity onto the face at the step's end, with friction against the slip there, as in
// plan_moving_faces.cpp.

#include "sim/colliders/contact/moving_face_slide.hpp"

#include "sim/colliders/contact/ballistic_path.hpp"
#include "sim/colliders/contact/contact_state.hpp"
#include "sim/colliders/contact/plane_slide.hpp"

namespace mote {
namespace {

constexpr std::size_t slide_batch_size = 16;
using BatchNumbers = std::array<double, slide_batch_size>;
using BatchVectors = Vec3Array<BatchNumbers>;

/// A face may turn by this cosine in a step, which is about a tenth of a radian.
constexpr double min_turn_cosine = 0.995;

/// The faces of a batch at one instant.
struct BatchFaces {
    std::array<BatchVectors, 3> points, velocities;

    void set(std::size_t i, const FlatFaceState& face) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            points[corner].set(i, face.points[corner]);
            velocities[corner].set(i, face.velocities[corner]);
        }
    }
};

/// Entries beyond those in use are solved too, to no effect.
struct alignas(64) SlideBatch {
    BatchFaces first, last;
    BatchVectors position, velocity, acceleration;
    BatchNumbers radius, phi0, phi1, phi2;

    BatchVectors final_position, final_velocity;
    BatchNumbers is_valid, is_attached, ends_within;  ///< Each is 1 or 0. The last is for a face that is a triangle.
};

/// One face of a batch, as a plane whose points have two coordinates that its motion does not change.
class AffineFace {
public:
    AffineFace(const BatchFaces& faces, std::size_t i)
        : origin_(faces.points[0][i]),
          u_edge_(faces.points[1][i] - origin_),
          v_edge_(faces.points[2][i] - origin_),
          velocity_(faces.velocities[0][i]),
          u_velocity_(faces.velocities[1][i] - velocity_),
          v_velocity_(faces.velocities[2][i] - velocity_) {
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
    /// True if a point lies over the triangle of the face's three points.
    bool covers(const Vec3& point) const {
        return min(min(u_of(point), v_of(point)), 1 - u_of(point) - v_of(point)) >= 0;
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
};

/// `needed` is the acceleration that would leave the particle at rest on the face.
FaceReaction find_reaction(const Vec3& needed, const Vec3& mean_normal, const Vec3& last_normal, double friction) {
    const double pressing = dot(needed, mean_normal);
    const Vec3 along = needed - pressing * mean_normal;
    const double shear = length(along);
    const Vec3 sliding = mean_normal + along * (friction / max(shear, 1e-300));
    const double support = dot(needed, last_normal) / max(dot(sliding, last_normal), 1e-300);
    const double holds = shear <= friction * pressing ? 1 : 0;
    return {needed * holds + sliding * (support * (1 - holds)), holds > 0 ? pressing : support, holds};
}

/// Every test is evaluated, to 1 or 0, since a branch would keep the loop from vectorising. A face of no area gives
/// NaN, which fails them.
MOTE_KERNEL void slide_batch(double friction, double seconds, SlideBatch& all) {
    const auto truth = [](bool test) { return test ? 1.0 : 0.0; };
    MOTE_IVDEP
    for (std::size_t i = 0; i < slide_batch_size; ++i) {
        AffineFace first(all.first, i);
        AffineFace last(all.last, i);
        const Vec3 start = all.position[i];
        const Vec3 velocity = all.velocity[i];
        const Vec3 external = all.acceleration[i];
        DragDecay decay{all.phi0[i], all.phi1[i], all.phi2[i], 0};
        const double side = std::copysign(1.0, first.height_of(start));
        const Vec3 normal = last.normal() * side;
        const Vec3 normals = first.normal() * side + normal;
        const Vec3 mean_normal = normals * (1 / length(normals));
        const Vec3 slip = velocity - first.velocity_under(start);
        const double slip_speed = length(slip);
        const double was_still = truth(slip_speed <= static_friction_speed);

        // The face's velocity is needed where the step ends, which a first solution finds.
        const Vec3 foot = last.follow(first, start);
        const auto reaction_at = [&](const Vec3& end) {
            const Vec3 needed = (last.velocity_under(end) - decay.phi0 * velocity) * (1 / decay.phi1) - external;
            return find_reaction(needed, mean_normal, normal, friction);
        };
        const Vec3 guess = external + reaction_at(foot + slip * seconds).acceleration;
        FaceReaction reaction = reaction_at(start + decay.displacement(velocity, guess));
        const Vec3 acceleration = external + reaction.acceleration;
        const Vec3 reached = start + decay.displacement(velocity, acceleration);
        const double is_attached = was_still * reaction.holds;
        const Vec3 place = foot * is_attached + reached * (1 - is_attached);
        const double level = all.radius[i] + skin_at(place, normal);
        const Vec3 end = place + normal * (level - side * last.height_of(place));
        const Vec3 relative = decay.final_velocity(velocity, acceleration) - last.velocity_under(end);
        const Vec3 last_slip = (relative - normal * dot(relative, normal)) * (1 - is_attached);
        all.final_position.set(i, end);
        all.final_velocity.set(i, last.velocity_under(end) + last_slip);
        all.is_attached[i] = is_attached;
        all.ends_within[i] = truth(last.covers(end));

        const double skin = skin_at(start, first.normal());
        const double rests = truth(std::abs(std::abs(first.height_of(start)) - all.radius[i] - skin) < skin / 8) *
                             truth(is_tangential(slip, first.normal(), length(velocity)));
        // If the support fell to 0 at a steady rate, the arc would end twice this far from the face.
        const double stays = truth(std::abs(dot(end - reached, normal)) < reaction.support * decay.phi2 / 6);
        const double keeps_heading =
            (1 - reaction.holds) *
            truth(dot(slip, last_slip) > (1 - square(max_turn_angle) / 2) * slip_speed * length(last_slip));
        all.is_valid[i] = rests * stays * truth(dot(first.normal(), last.normal()) > min_turn_cosine) *
                          max(max(was_still, truth(friction == 0)), keeps_heading);
    }
}

/// Collects a group's lanes into batches, and keeps those results that nothing is in the way of.
class MovingFaceSlider {
public:
    MovingFaceSlider(const MovingSlideGroup& slide_group, const Substep& step, const MotionState& from,
                     StepForces step_forces, MotionState& to, LaneFlags& support_state)
        : group_(slide_group),
          collider_(slide_group.collider),
          time_(step.begin),
          seconds_(step.length[step.lanes.begin]),
          from_(from),
          step_forces_(step_forces),
          to_(to),
          support_state_(support_state) {
        const SweepInstant start = SweepInstant::leaving(time_);
        is_smooth_ = step.begins == nullptr && seconds_ > time_tolerance && !collider_.teleports(start) &&
                     collider_.max_sweep_duration(start, seconds_) == seconds_;
    }

    void add(std::size_t lane) {
        support_state_[lane] = 0;
        if (!is_smooth_ || !find_face(lane)) return;
        const SweepInstant start = start_of(lane);
        FlatFaceMotion motion;
        if (!collider_.follow_flat_face(group_.faces[lane], from_.position[lane], start, seconds_, motion)) return;
        if (step_forces_.mean_drag(lane) != drag_) {
            drag_ = step_forces_.mean_drag(lane);
            decay_ = DragDecay::over(seconds_, drag_);
        }
        const std::size_t i = count_++;
        entries_[i] = {lane, motion.is_rigid, motion.is_triangle};
        batch_.first.set(i, motion.first);
        batch_.last.set(i, motion.last);
        batch_.position.set(i, from_.position[lane]);
        batch_.velocity.set(i, from_.velocity[lane]);
        batch_.acceleration.set(i, step_forces_.mean_acceleration(lane));
        batch_.radius[i] = start.radius;
        batch_.phi0[i] = decay_.phi0;
        batch_.phi1[i] = decay_.phi1;
        batch_.phi2[i] = decay_.phi2;
        if (count_ == slide_batch_size) flush();
    }

    void flush() {
        if (count_ > 0) slide_batch(collider_.surface().coulomb_friction(), seconds_, batch_);
        for (std::size_t i = 0; i < count_; ++i) {
            if (batch_.is_valid[i] == 0 || !is_clear(i)) continue;
            const std::size_t lane = entries_[i].lane;
            to_.position.set(lane, batch_.final_position[i]);
            to_.velocity.set(lane, batch_.final_velocity[i]);
            support_state_[lane] = group_.mark;
        }
        count_ = 0;
    }

private:
    struct Entry {
        std::size_t lane;
        bool is_rigid, is_triangle;
    };

    SweepInstant start_of(std::size_t lane) const {
        return SweepInstant::leaving(time_, collider_.reads_radius() ? group_.radius[lane] : 0);
    }

    bool find_face(std::size_t lane) {
        if (group_.faces[lane] != unknown_face) return true;
        thread_local std::vector<ColliderFace> found;
        found.clear();
        collider_.find_resting_faces(from_.position[lane], start_of(lane), found);
        if (found.size() == 1) group_.faces[lane] = found[0].index;
        return found.size() == 1;
    }

    bool is_clear(std::size_t i) const {
        // No other part of a rigid body can reach a particle that is fixed to it.
        if (batch_.is_attached[i] != 0 && entries_[i].is_rigid) return true;
        const std::size_t lane = entries_[i].lane;
        const BallisticPath path(batch_.position[i], batch_.velocity[i], {}, 0, seconds_,
                                 {batch_.phi0[i], batch_.phi1[i], batch_.phi2[i], 0});
        const SweepSegment segment{{path.arc().start, path.arc().control, batch_.final_position[i]},
                                   start_of(lane),
                                   path.control_time(),
                                   seconds_};
        const ColliderFace own{&collider_, group_.faces[lane]};
        if (batch_.is_attached[i] == 0 &&
            (entries_[i].is_triangle ? batch_.ends_within[i] == 0
                                     : collider_.find_face_exit(own.index, segment) != no_hit))
            return false;
        SweepHit hit;
        collider_.sweep(segment, {&own, 1}, hit);
        return hit.u == no_hit;
    }

    SlideBatch batch_{};
    std::array<Entry, slide_batch_size> entries_{};
    std::size_t count_ = 0;
    const MovingSlideGroup& group_;
    const Collider& collider_;
    double time_, seconds_;
    const MotionState& from_;
    StepForces step_forces_;
    MotionState& to_;
    LaneFlags& support_state_;
    bool is_smooth_ = false;  // True if the collider's motion has no jump and no key within the step.
    double drag_ = -1;        // The rate that `decay_` is for.
    DragDecay decay_{};
};

}  // namespace

void slide_on_moving_faces(const MovingSlideGroup& slide_group, const Substep& step, const MotionState& from,
                           StepForces step_forces, MotionState& to, LaneFlags& support_state) {
    MovingFaceSlider slider(slide_group, step, from, step_forces, to, support_state);
    for (std::size_t lane = step.lanes.begin; lane < step.lanes.end; ++lane) {
        if (support_state[lane] == slide_group.mark) slider.add(lane);
    }
    slider.flush();
}

}  // namespace mote
