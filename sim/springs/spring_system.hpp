#pragma once

#include <atomic>

#include "sim/cloth/cloth_facing.hpp"
#include "sim/cloth/cloth_set.hpp"
#include "sim/solver.hpp"
#include "sim/springs/spring_network.hpp"
#include "sim/springs/staged_forces.hpp"

namespace mote {

/// One emitter's masses and springs, stepped explicitly. Springs are damped and Hookean, and cloth has the structural,
/// shear and bend springs of Provot, "Deformation Constraints in a Mass-Spring Model to Describe Rigid Cloth Behavior"
/// (1995), without that paper's limit on stretch.
///
/// All blocks advance in lockstep, one integrator stage at a time, through the same integrators, colliders and events
/// as free particles. Both ends of a spring compute it from the same numbers, so its forces cancel exactly and the
/// result does not depend on threads.
class SpringSystem {
public:
    /// Changes the pool's integrator if the scene's cannot solve these springs.
    SpringSystem(ParticlePool& pool, const SolverContext& context);

    const ParticlePool& pool() const { return pool_; }
    const SpringNetwork& network() const { return network_; }

    void begin_frame(const FrameSteps& steps);
    /// Steps the emitter's particles that no spring holds.
    void step_free(double begin, double end, double length);
    /// True if the members have been born, and some are left.
    bool is_active() const { return !spring_blocks_.empty() && spring_blocks_[0]->stepper.born() > 0; }
    /// Returns when the members will be born, if that is still to come in this frame.
    double next_birth() const {
        if (spring_blocks_.empty() || is_active()) return infinity;
        return spring_blocks_[0]->block.birth[0];
    }
    /// Returns the longest step that keeps the springs and the scene's forces stable.
    double max_step(double begin, double end) const;
    void take_step(double begin, double end, double length);
    ParticlePool::SpawnEventChunks end_frame(const FrameSteps& steps);

    /// Copies the members into the `end` state of a cloth's vertices, from `first` on. Returns true if its triangles
    /// have changed.
    bool copy_to(ClothSet& cloth, std::size_t first, double time);
    void set_member(std::size_t member, const Vec3& position, const Vec3& velocity);

    void fill_columns(const ParticleBlock& block, LaneRange lanes, const Lanes<std::size_t>& rows, Frame& frame) const;
    /// `divisions` is the solver's, which each emitter's section holds.
    void serialize(Archive& archive, std::uint64_t& divisions);

private:
    /// A block that holds members of the network, with its stepping state for one frame.
    struct SpringBlock {
        SpringBlock(const ParticlePool& pool, ParticleBlock& own, std::vector<SpawnEvent>& spawn_events)
            : block(own), stepper(pool.physics(), pool.emitter(), own, spawn_events) {}

        ParticleBlock& block;
        BlockStepper stepper;
        StagedForces staged_forces;
        std::unique_ptr<BlockForces> air_forces;  ///< Null unless the cloth has a `facing`.
        Lanes<double> release_times;              ///< Set only if the emitter has a `release`.
    };
    using SpringBlocks = std::vector<std::unique_ptr<SpringBlock>>;

    /// A member's state at one integrator stage of a step.
    struct MassPoint {
        Vec3 position, velocity;
        bool is_present = false;
    };

    /// One solver step's time span, and the emitter's pose at each end, which moves the pins.
    struct StepInterval {
        double begin, end, length;
        Pose first, last;  ///< The emitter's poses at `begin` and `end`.
    };

    double max_step_for_drag(double begin, double end) const;
    double max_step_for_forces(double begin, double end) const;
    Vec3 pin_velocity(std::size_t member, const StepInterval& interval) const;

    void publish_stage(SpringBlock& spring_block, const StepInterval& interval);
    void accumulate_forces(SpringBlock& spring_block, const StepInterval& interval, bool may_tear);
    void apply_facing(SpringBlock& spring_block, const StepInterval& interval, ForceAccumulator& accumulator);
    Vec3 spring_force(std::size_t member, bool may_tear);
    void place_pins(SpringBlock& spring_block, const StepInterval& interval) const;
    void place_held(SpringBlock& spring_block, double time) const;
    void mark_torn_triangles();

    SpringNetwork network_;
    double max_step_ = 0;
    ParticlePool& pool_;
    const SpringSettings& settings_;
    std::vector<Vec3> pin_positions_;  // Each member's birth position in the emitter's local space.
    std::vector<MassPoint> mass_points_;
    std::vector<std::int32_t> torn_triangles_;  // For cloth, each vertex's mask. It follows from the torn springs.
    std::atomic<bool> has_new_tears_ = false;
    std::optional<ClothFacing> facing_;

    // These last from `begin_frame` to `end_frame`.
    double birth_while_held_ = 0;
    ParticlePool::SpawnEventChunks spawn_events_;
    SpringBlocks spring_blocks_;
    std::vector<std::pair<SpringBlock*, std::size_t>> member_lanes_;  // Set by `copy_to`.
    std::vector<std::unique_ptr<BlockStepper>> free_steppers_;        // For the blocks that hold no member.
};

}  // namespace mote
