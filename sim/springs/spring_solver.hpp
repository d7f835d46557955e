#pragma once

#include "sim/particles/particle_pool.hpp"
#include "sim/springs/spring_network.hpp"
#include "sim/springs/staged_forces.hpp"

namespace mote {

/// Steps an emitter whose particles are joined by springs. Its blocks advance together, in steps
/// short enough to be stable, through the same integrators, obstacles and events as any others.
class SpringSolver {
public:
    SpringSolver(SpringNetwork net, double max_step, ParticlePool& pool);

    ParticlePool::SpawnEventChunks advance(const FrameSteps& steps);

    /// Into how many steps it has divided a substep.
    std::uint64_t divisions() const { return divisions_; }

    void serialize(Archive& archive);

private:
    /// A block with members in it, for one frame.
    struct SpringBlock {
        SpringBlock(const ParticlePool& pool, ParticleBlock& own, std::vector<SpawnEvent>& spawn_events)
            : block(own), stepper(pool.physics(), pool.emitter(), own, spawn_events) {}

        ParticleBlock& block;
        BlockStepper stepper;
        StagedForces pulls;
    };
    using SpringBlocks = std::vector<std::unique_ptr<SpringBlock>>;

    /// A member at one stage of a step.
    struct MassPoint {
        Vec3 position, velocity;
        bool is_present = false;
    };

    struct StepInterval {
        double begin, end, length;
        Pose first, last;  ///< The emitter's.
    };

    double max_step_for_drag(const SpringBlocks& spring_blocks, double begin, double end) const;
    double max_step_for_forces(const SpringBlocks& spring_blocks, double begin, double end) const;
    Vec3 pin_velocity(std::size_t member, const StepInterval& interval) const;
    void take_step(const SpringBlocks& spring_blocks, double begin, double end, double length);
    void publish_stage(SpringBlock& spring_block, const StepInterval& interval);
    void accumulate_forces(SpringBlock& spring_block, const StepInterval& interval, bool may_tear);
    Vec3 spring_force(std::size_t member, bool may_tear);
    void place_pins(SpringBlock& spring_block, const StepInterval& interval) const;
    void note_torn_triangles();

    SpringNetwork net_;
    double max_step_;
    ParticlePool& pool_;
    const SpringSettings& settings_;
    std::vector<Vec3> pin_positions_;  // In the emitter's own coordinates.
    std::vector<MassPoint> mass_points_;
    std::uint64_t divisions_ = 1;
};

}  // namespace mote
