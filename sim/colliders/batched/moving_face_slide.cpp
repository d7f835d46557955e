#include "sim/colliders/batched/moving_face_slide.hpp"

#include "sim/colliders/batched/flat_face.hpp"
#include "sim/colliders/contact/ballistic_path.hpp"

namespace mote {
namespace {

struct alignas(64) FaceSlideBatch : SlideBatch {
    BatchCorners first_points, first_velocities, last_points, last_velocities;
};

MOTE_KERNEL void slide_batch(double friction, FaceSlideBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        AffineFace first(all.first_points[i], all.first_velocities[i]);
        AffineFace last(all.last_points[i], all.last_velocities[i]);
        all.solve(i, first, last, friction);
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
          support_state_(support_state),
          is_smooth_(step.begins == nullptr && collider_.is_smooth_over(time_, seconds_)) {}

    void add(std::size_t lane) {
        support_state_[lane] = 0;
        const SweepInstant start = start_of(lane);
        if (!is_smooth_ || !find_supporting_face(collider_, from_.position[lane], start, group_.faces[lane])) return;
        FlatFaceMotion motion;
        if (!collider_.follow_flat_face(group_.faces[lane], from_.position[lane], start, seconds_, motion)) return;
        if (step_forces_.mean_drag(lane) != drag_) {
            drag_ = step_forces_.mean_drag(lane);
            decay_ = DragDecay::over(seconds_, drag_);
        }
        const std::size_t i = count_++;
        entries_[i] = {lane, motion.is_rigid};
        batch_.first_points.set(i, motion.first.points);
        batch_.first_velocities.set(i, motion.first.velocities);
        batch_.last_points.set(i, motion.last.points);
        batch_.last_velocities.set(i, motion.last.velocities);
        batch_.set(i, from_.position[lane], from_.velocity[lane], step_forces_.mean_acceleration(lane), start.radius,
                   seconds_, decay_);
        if (count_ == contact_batch_size) flush();
    }

    void flush() {
        if (count_ > 0) slide_batch(collider_.surface().coulomb_friction(), batch_);
        for (std::size_t i = 0; i < count_; ++i) {
            if (batch_.rests[i] * batch_.stays[i] * batch_.keeps_heading[i] == 0 || !is_clear(i)) continue;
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
        bool is_rigid;
    };

    SweepInstant start_of(std::size_t lane) const {
        return SweepInstant::leaving(time_, collider_.reads_radius() ? group_.radius[lane] : 0);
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
        if (batch_.is_attached[i] == 0 && collider_.find_face_exit(own.index, segment) != no_hit) return false;
        SweepHit hit;
        collider_.sweep(segment, {&own, 1}, hit);
        return hit.u == no_hit;
    }

    FaceSlideBatch batch_{};
    std::array<Entry, contact_batch_size> entries_{};
    std::size_t count_ = 0;
    const MovingSlideGroup& group_;
    const Collider& collider_;
    double time_, seconds_;
    const MotionState& from_;
    StepForces step_forces_;
    MotionState& to_;
    LaneFlags& support_state_;
    bool is_smooth_;
    double drag_ = -1;  // The rate that `decay_` is for.
    DragDecay decay_{};
};

}  // namespace

bool find_supporting_face(const Collider& collider, const Vec3& position, const SweepInstant& now,
                          std::uint32_t& face) {
    if (face != unknown_face) return true;
    thread_local std::vector<ColliderFace> found;
    found.clear();
    collider.find_resting_faces(position, now, found);
    if (found.size() == 1) face = found[0].index;
    return found.size() == 1;
}

void slide_on_moving_faces(const MovingSlideGroup& slide_group, const Substep& step, const MotionState& from,
                           StepForces step_forces, MotionState& to, LaneFlags& support_state) {
    MovingFaceSlider slider(slide_group, step, from, step_forces, to, support_state);
    for (std::size_t lane = step.lanes.begin; lane < step.lanes.end; ++lane) {
        if (support_state[lane] == slide_group.mark) slider.add(lane);
    }
    slider.flush();
}

}  // namespace mote
