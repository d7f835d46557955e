#include "sim/particles/stepping/kinematic_motion.hpp"

#include <algorithm>

#include "core/math/drag_decay.hpp"

namespace mote {
namespace {

bool follows_emitter(const Emitter& emitter) {
    return emitter.settings().space == Space::local && emitter.settings().transform.varies();
}

/// Calls `visit(lane, first, last)` with the emitter's poses at the beginning and the end of each lane's step.
template <class Visit>
void for_each_emitter_pose(const Transform& transform, const Substep& step, Visit visit) {
    const Pose first = transform.at(step.begin);
    const Pose last = transform.at(step.end);
    for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
        visit(i, step.begin_of(i) == step.begin ? first : transform.at(step.begin_of(i)), last);
}

}  // namespace

void find_flow(const BlockForces& forces, const Emitter& emitter, const Substep& step, const MotionState& from,
               const Vec3Lanes& free_end, Vec3Lanes& flow) {
    forces.find_flow(from, step, flow);
    if (!follows_emitter(emitter)) return;
    const Transform& transform = emitter.settings().transform;
    for_each_emitter_pose(transform, step, [&](std::size_t i, const Pose& first, const Pose& last) {
        const Vec3 local = first.to_local(free_end[i]);
        // Over a sliver of a step, the difference would be mostly rounding.
        flow.add(i, step.length[i] > time_tolerance ? (last.to_world(local) - free_end[i]) / step.length[i]
                                                    : transform.velocity_of(local, step.end, Transform::Side::before));
    });
}

StepForces KinematicMotion::add(const StepForces& step_forces, MotionState& from, MotionState& to) {
    for (std::size_t i = step_.lanes.begin; i < step_.lanes.end; ++i) {
        mean_.acceleration.set(i, step_forces.mean_acceleration(i));
        mean_.drag[i] = step_forces.mean_drag(i);
    }
    if (const auto& goal = emitter_.settings().ageing.final_velocity) approach_final_velocity(*goal, to);

    find_flow(forces_, emitter_, step_, from, to.position, flow_);
    for (std::size_t i = step_.lanes.begin; i < step_.lanes.end; ++i) {
        if (block_.support_state[i] == asleep) flow_.set(i, {});
        mean_.acceleration.add(i, mean_.drag[i] * flow_[i]);  // Drag does not brake the flow.
        from.velocity.add(i, flow_[i]);
        to.velocity.add(i, flow_[i]);
        to.position.add(i, step_.length[i] * flow_[i]);
    }
    return {&mean_, &mean_};
}

void KinematicMotion::approach_final_velocity(const FinalVelocity& goal, MotionState& to) {
    for (std::size_t i = step_.lanes.begin; i < step_.lanes.end; ++i) {
        const ParticleSeed particle_seed = block_.particle_seed(i);
        const double lifetime = emitter_.lifetime(particle_seed);
        const double begin = step_.begin_of(i);
        const double end = min(step_.end, block_.birth[i] + lifetime);
        if (!(end > begin)) continue;
        // The acceleration is the mean over the step, so that the velocity is exact at the step's end under any easing.
        const auto share_at = [&](double time) {
            return goal.easing.share(std::clamp((time - block_.birth[i]) / lifetime, 0.0, 1.0));
        };
        Vec3 acceleration = (emitter_.final_velocity(particle_seed) - (*block_.birth_velocity)[i]) *
                            ((share_at(end) - share_at(begin)) / (end - begin));
        if (follows_emitter(emitter_)) {
            const Transform& transform = emitter_.settings().transform;
            acceleration = transform.at(begin).rotate(transform.at(particle_seed.birth).inverse_rotate(acceleration));
        }
        const DragDecay decay = DragDecay::over(step_.length[i], mean_.drag[i]);
        to.position.add(i, decay.phi2 * acceleration);
        to.velocity.add(i, decay.phi1 * acceleration);
        mean_.acceleration.add(i, acceleration);
    }
}

void KinematicMotion::remove_flow(MotionState& to) const {
    for (std::size_t i = step_.lanes.begin; i < step_.lanes.end; ++i) {
        if (block_.support_state[i] != asleep) to.velocity.add(i, -flow_[i]);
    }
    if (!follows_emitter(emitter_)) return;
    for_each_emitter_pose(
        emitter_.settings().transform, step_, [&](std::size_t i, const Pose& first, const Pose& last) {
            const Vec3 turned = last.rotate(first.inverse_rotate(to.velocity[i]));
            // A particle that slides on a plane, or is stuck, does not have its velocity rotated with the emitter.
            to.velocity.set(i, block_.support_state[i] >= first_sliding_state || block_.support_state[i] == asleep
                                   ? to.velocity[i]
                                   : turned);
        });
}

}  // namespace mote
