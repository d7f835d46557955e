#pragma once

#include "sim/mpm/grid_boundary.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// One emitter's matter. Its particles stay in their blocks, for forces, events and outputs, and
/// each has a grain on the grid; this keeps the two in step.
class MpmBody {
public:
    /// Where an obstacle lets a particle go.
    struct MoveResult {
        Vec3 position, velocity;
        double clearance;
        std::optional<Impact> death;  ///< Its time counts from the move's beginning.
    };

    MpmBody(std::uint32_t index, ParticlePool& pool, const GridBoundary& boundary, double cell_size);

    const MpmMaterial& matter() const { return *emitter().settings().matter; }
    const Emitter& emitter() const { return pool_.emitter(); }
    std::size_t collider_set() const { return collider_set_; }

    void begin_frame(const FrameSteps& steps, MpmGrid& grid);
    /// For how long one reading of the scene's forces holds, from `begin`; infinite if up to `end`.
    double force_update_interval(double begin, double end) const;
    /// `step_length` is about that of its steps.
    void begin_substep(double begin, double end, double step_length, MpmGrid& grid);
    /// Puts on the grid those that are born by then.
    void insert_born_until(double time, MpmGrid& grid);
    /// Infinite if there is none left in this frame.
    double next_birth() const;
    /// Whether `end_substep`, or the next `begin_substep`, reads the blocks' motion.
    bool needs_write_back() const;
    /// When the forces that were last read no longer hold.
    double force_expiry() const { return force_expiry_; }
    void end_substep(double end, MpmGrid& grid);
    ParticlePool::SpawnEventChunks end_frame(const FrameSteps& steps, std::uint64_t particle_steps);
    void serialize(Archive& archive);

    /// Moves a particle in a straight line, as far as obstacles allow. The walls are as at `begin`,
    /// and move up to `collider_travel` meanwhile. May be called from several threads, as may `report`.
    MoveResult move_with_collisions(std::uint32_t slot, const Vec3& from, Vec3 velocity, double begin, double seconds,
                                    double collider_travel) const;
    void write_back(std::uint32_t slot, const Vec3& position, const Vec3& velocity) const;
    void kill(std::uint32_t slot, double time, const Impact& impact);
    /// Sends a grain to the grid with its momentum and the scene's forces.
    void send_to_grid(const MaterialPoint& material_point, const Vec3& position, const Vec3& velocity,
                      MigrationBuffer& migration) const;

private:
    /// The scene's forces on some lanes, from one time to the end of the substep.
    struct ExternalLoads {
        ForceAccumulator accumulator;
        Vec3Lanes kick;  ///< The change in the velocity with which forces carry them.
    };

    ParticleBlock& block_of(std::uint32_t slot) const { return *blocks_[slot / block_size]; }
    void for_each_bin(const MpmGrid& grid, const std::function<void(ParticleBin&)>& work) const;
    bool has_steady_forces() const;
    bool has_particle_events() const;
    void evaluate_loads(ParticleBlock& block, LaneRange lanes, double begin, ExternalLoads& loads) const;
    void limit_force_expiry(double rate, double time);
    void refresh_loads(MpmGrid& grid);
    /// Returns the greatest drag rate among them.
    float place_newborn(std::size_t index, LaneRange lanes, double time, MigrationBuffer& migration);
    void record_events(std::size_t index);
    void record_contact(ParticleBlock& block, std::size_t lane, const TrialStep& trial_step,
                        EventRecorder& events) const;

    std::uint32_t index_;
    ParticlePool& pool_;
    const EmitterPhysics& physics_;
    const GridBoundary& boundary_;
    std::size_t collider_set_;
    double cell_size_;
    std::size_t slot_count_ = 0;  // How many there were when the grains last learnt theirs.

    // For one frame.
    std::span<const std::unique_ptr<ParticleBlock>> blocks_;
    ParticlePool::SpawnEventChunks spawn_events_;
    std::size_t next_block_ = 0, next_lane_ = 0;  // Of the first that is not yet born.
    std::vector<MotionState> motion_before_;      // The substep, if something watches it.
    double step_length_ = 0;
    double begin_ = 0, end_ = 0;  // Of the substep.
    double force_expiry_ = infinity;
};

}  // namespace mote
