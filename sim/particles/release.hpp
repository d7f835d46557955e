#pragma once

#include "sim/particles/stepping/block_stepper.hpp"

namespace mote {

// A particle of an emitter with a `release` is held until that condition first holds. Nothing acts on it meanwhile, so
// a frame's releases can all be found before the frame is stepped. A solver then meets each as a birth at that moment.

/// Ties a block of newborns to their emitter.
void hold_newborns(const Emitter& emitter, ParticleBlock& block);

/// Returns when each lane is released in these steps, or infinity.
Lanes<double> find_releases(const Emitter& emitter, const EmitterPhysics& physics, const FrameSteps& steps,
                            ParticleBlock& block);

/// Returns the `birth` of a particle that stays held through these steps. Nothing acts on one that is not yet born.
inline double birth_while_held(const FrameSteps& steps) { return steps.end() + 1e-6; }

/// Gives each particle that is released in these steps its state at that moment. The lanes that were held are then
/// moved to the end of the block, in order of `birth`.
void queue_releases(const Emitter& emitter, const EmitterPhysics& physics, const FrameSteps& steps,
                    ParticleBlock& block);

/// After the steps, puts the lanes back in order of id, and those that are still held in their places at `time`.
void settle_held(const Emitter& emitter, double time, ParticleBlock& block);

/// Gives the places of a block's held particles at any time. It is quickest for many lanes at one time.
class HeldMotion {
public:
    HeldMotion(const Emitter& emitter, ParticleBlock& block) : emitter_(emitter), block_(block) {}

    /// Returns where the particle is, and the velocity of the emitter there.
    Emitter::InitialState at(std::size_t lane, double time);
    /// Makes `motion` its state as it is released then, and starts its life.
    void release(std::size_t lane, double time, MotionState& motion);
    /// Returns the part of its birth velocity which it inherits from the emitter.
    Vec3 inherited_velocity(std::size_t lane, double time);
    /// Returns the axes of its face, in the world.
    Pose axes(std::size_t lane, double time);
    FaceAttachment attach(const Vec3& position, std::size_t lane, double time);

private:
    void move_to(double time);
    AttachedPoint follow(std::size_t lane) const;

    const Emitter& emitter_;
    ParticleBlock& block_;
    std::optional<double> time_;
    Pose pose_;
    std::array<Pose, 2> later_poses_;  // These give the velocity, as in `Transform::velocity_of`.
    std::shared_ptr<const SolidShape> deformed_;
};

}  // namespace mote
