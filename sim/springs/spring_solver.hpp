#pragma once

#include "sim/cloth/cloth_collisions.hpp"
#include "sim/springs/spring_system.hpp"

namespace mote {

/// Steps the springs of one emitter, or of all the cloths that collide with one another.
///
/// Each substep is divided into equal steps short enough to be stable (see SpringNetwork::stable_step_for). In each,
/// every SpringSystem moves, and ClothCollisions then mends what cloth has met.
class SpringSolver : public SubstepSolver {
public:
    SpringSolver(std::span<ParticlePool* const> pools, const SolverContext& context);

    std::string_view subject() const override { return "springs"; }
    bool owns(std::size_t emitter) const override;

    void begin_frame(const FrameSteps& steps) override;
    void substep(const FrameSteps& steps, std::size_t index) override;
    SpawnEvents end_frame(const FrameSteps& steps) override;

    std::uint64_t divisions() const override { return divisions_; }
    void fill_columns(const ParticleBlock& block, LaneRange lanes, const Lanes<std::size_t>& rows, Frame& frame,
                      std::size_t emitter) const override;
    void serialize(Archive& archive) override;
    void serialize_emitter(Archive& archive, std::size_t emitter) { system_of(emitter).serialize(archive, divisions_); }

private:
    SpringSystem& system_of(std::size_t emitter) const;
    /// Divides a span in which no members are born.
    void advance(double begin, double end, double length);
    void read_cloth(double time, bool must_restart);

    std::vector<std::unique_ptr<SpringSystem>> systems_;
    std::optional<ClothCollisions> collisions_;  // Its parts are in the order of `systems_`.
    std::uint64_t divisions_ = 1;
};

}  // namespace mote
