#pragma once

#include "sim/mpm/boundary.hpp"
#include "sim/mpm/matter.hpp"
#include "sim/population.hpp"

namespace mote {

/// One emitter's matter. Its particles stay in their blocks, for forces, events and outputs, and
/// each has a grain on the grid; this keeps the two in step.
class Substance {
public:
    /// Where an obstacle lets a particle go.
    struct Passing {
        Vec3 position, velocity;
        double clearance;
        std::optional<Impact> death;  ///< Its time counts from the move's beginning.
    };

    Substance(std::uint32_t index, Population& population, const Boundary& boundary, double cell_size);

    const Matter& matter() const { return *emitter().settings().matter; }
    const Emitter& emitter() const { return population_.emitter(); }
    std::size_t wall_set() const { return wall_set_; }

    void begin_frame(const FrameSteps& steps, Grid& grid);
    /// For how long one reading of the scene's forces holds, from `begin`; infinite if up to `end`.
    double longest_reading(double begin, double end) const;
    /// `step_length` is about that of its steps.
    void begin_substep(double begin, double end, double step_length, Grid& grid);
    /// Puts on the grid those that are born by then.
    void admit_until(double time, Grid& grid);
    /// Infinite if there is none left in this frame.
    double next_birth() const;
    /// Whether `end_substep`, or the next `begin_substep`, reads the blocks' motion.
    bool needs_report() const;
    /// When the forces that were last read no longer hold.
    double forces_expire() const { return forces_expire_; }
    void end_substep(double end, Grid& grid);
    Population::Litters end_frame(const FrameSteps& steps, std::uint64_t particle_steps);
    void keep(Archive& archive);

    /// Moves a particle in a straight line, as far as obstacles allow. The walls are as at `begin`,
    /// and move up to `wall_travel` meanwhile. May be called from several threads, as may `report`.
    Passing pass(std::uint32_t seat, const Vec3& from, Vec3 velocity, double begin, double seconds,
                 double wall_travel) const;
    void report(std::uint32_t seat, const Vec3& position, const Vec3& velocity) const;
    void kill(std::uint32_t seat, double time, const Impact& impact);
    /// Sends a grain to the grid with its momentum and the scene's forces.
    void launch(const Grain& grain, const Vec3& position, const Vec3& velocity, Convoy& convoy) const;

private:
    /// The scene's forces on some lanes, from one time to the end of the substep.
    struct Loading {
        Pull pull;
        Vec3Lanes kick;  ///< The change in the velocity with which forces carry them.
    };

    Block& block_of(std::uint32_t seat) const { return *blocks_[seat / block_size]; }
    void for_each_bin(const Grid& grid, const std::function<void(Bin&)>& work) const;
    bool has_steady_forces() const;
    bool watches_particles() const;
    void find_loading(Block& block, LaneRange lanes, double begin, Loading& loading) const;
    void note_drag(double rate, double time);
    void reload(Grid& grid);
    /// Returns the greatest drag rate among them.
    float admit(std::size_t index, LaneRange lanes, double time, Convoy& convoy);
    void watch(std::size_t index);
    void watch_contact(Block& block, std::size_t lane, const Stride& stride, EventWatcher& events) const;

    std::uint32_t index_;
    Population& population_;
    const Physics& physics_;
    const Boundary& boundary_;
    std::size_t wall_set_;
    double cell_size_;
    std::size_t seats_ = 0;  // How many there were when the grains last learnt theirs.

    // For one frame.
    std::span<const std::unique_ptr<Block>> blocks_;
    Population::Litters litters_;
    std::size_t next_block_ = 0, next_lane_ = 0;  // Of the first that is not yet born.
    std::vector<Motion> motion_before_;           // The substep, if something watches it.
    double step_length_ = 0;
    double begin_ = 0, end_ = 0;  // Of the substep.
    double forces_expire_ = infinity;
};

}  // namespace mote
