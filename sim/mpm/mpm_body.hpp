#pragma once

#include "sim/mpm/grid_boundary.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// The MPM material of one emitter. Its particles stay in their blocks, for forces, events and outputs, and each has a
/// material point on the grid. This class keeps the two consistent.
class MpmBody {
public:
    /// A particle's state after a move with collisions.
    struct MoveResult {
        Vec3 position, velocity;
        double clearance;
        std::optional<Impact> death;  ///< The impact that killed the particle, timed from the start of the move.
    };

    MpmBody(std::uint32_t index, ParticlePool& pool, const GridBoundary& boundary, double cell_size);

    const MpmMaterial& matter() const { return *emitter().settings().matter; }
    const Emitter& emitter() const { return pool_.emitter(); }
    std::size_t collider_set() const { return collider_set_; }

    void begin_frame(const FrameSteps& steps, MpmGrid& grid);
    /// How long one evaluation of the scene's forces stays valid from `begin`; infinite if it lasts until `end`.
    double force_update_interval(double begin, double end) const;
    /// `step_length` estimates the length of the MPM steps within the substep.
    void begin_substep(double begin, double end, double step_length, MpmGrid& grid);
    /// Puts the particles that are born by `time` on the grid.
    void insert_born_until(double time, MpmGrid& grid);
    /// The time of the next birth; infinite if none is left in this frame.
    double next_birth() const;
    /// Whether `end_substep`, or the next `begin_substep`, reads the blocks' motion.
    bool needs_write_back() const;
    /// The time at which the forces that were last evaluated stop being valid.
    double force_expiry() const { return force_expiry_; }
    void end_substep(double end, MpmGrid& grid);
    ParticlePool::SpawnEventChunks end_frame(const FrameSteps& steps, std::uint64_t particle_steps);
    void serialize(Archive& archive, std::uint32_t stored_version);

    /// Moves a particle in a straight line, as far as colliders allow. The grid colliders are posed at `begin`, and
    /// move up to `collider_travel` meanwhile; it is infinite for a newborn, for which they are not posed. This and
    /// `write_back` may be called from several threads.
    MoveResult move_with_collisions(std::uint32_t slot, const Vec3& from, Vec3 velocity, double begin, double seconds,
                                    double collider_travel) const;
    void write_back(std::uint32_t slot, const Vec3& position, const Vec3& velocity) const;
    void kill(std::uint32_t slot, double time, Impact impact);
    /// Queues a material point for the grid, with its momentum and the scene's forces.
    void send_to_grid(const MaterialPoint& material_point, const Vec3& position, const Vec3& velocity,
                      MigrationBuffer& migration) const;

private:
    /// The scene's forces on some lanes, from one time to the end of the substep.
    struct ExternalLoads {
        ForceAccumulator accumulator;
        Vec3Lanes kick;  ///< The change in the flow velocity with which forces advect each lane.
    };

    ParticleBlock& block_of(std::uint32_t slot) const { return *blocks_[slot / block_size]; }
    void for_each_bin(const MpmGrid& grid, const std::function<void(ParticleBin&)>& work) const;
    bool has_steady_forces() const;
    bool has_particle_events() const;
    void evaluate_loads(ParticleBlock& block, LaneRange lanes, double begin, ExternalLoads& loads) const;
    void limit_force_expiry(double rate, double time);
    void refresh_loads(MpmGrid& grid);
    /// Creates the material points of some lanes, and returns the greatest drag rate among them.
    float place_newborn(std::size_t index, LaneRange lanes, double time, MigrationBuffer& migration);
    /// Moves newborns out of solids all together, if that can be done, so that they keep their shape.
    void lift_out_of_solids(std::span<const std::pair<std::size_t, LaneRange>> due) const;
    void record_events(std::size_t index);

    std::uint32_t index_;
    ParticlePool& pool_;
    const EmitterPhysics& physics_;
    const GridBoundary& boundary_;
    std::size_t collider_set_;
    double cell_size_;
    std::size_t slot_count_ = 0;  // How many slots there were when the points' slots were last remapped.

    // The members below are valid for one frame.
    std::span<const std::unique_ptr<ParticleBlock>> blocks_;
    ParticlePool::SpawnEventChunks spawn_events_;
    std::vector<std::size_t> next_lanes_;     // For each block, the first particle that is not yet born.
    std::vector<MotionState> motion_before_;  // The motion at the substep's start, if events need it.
    double step_length_ = 0;
    double begin_ = 0, end_ = 0;  // These bound the current substep.
    double force_expiry_ = infinity;
};

}  // namespace mote
