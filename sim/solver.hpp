#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/runtime/archive.hpp"
#include "sim/colliders/scene_collider.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// What the solvers of a simulation are made from. All of it outlives them.
struct SolverContext {
    const World& world;
    std::span<ParticlePool> pools;  ///< One for each emitter.
    std::span<const SceneCollider> colliders;
    std::vector<Diagnostic>& warnings;
};

/// Moves the particles of one or more emitters: those from earlier frames, and the emitters' own births. Other children
/// of events fly freely to the end of the steps in which they are born; see `SolverOrder`.
class Solver {
public:
    /// The spawn events of a frame, in an order that does not depend on threads.
    using SpawnEvents = std::vector<ParticlePool::SpawnEventChunks>;

    virtual ~Solver() = default;

    /// Returns what it solves, for messages, such as "springs".
    virtual std::string_view subject() const = 0;
    virtual bool owns(std::size_t emitter) const = 0;

    virtual SpawnEvents advance_frame(const FrameSteps& steps) = 0;
    /// Whether `advance_frame` leaves an emitter's own births under `max_particles` to the simulation, which admits
    /// them in order of time with the children.
    virtual bool defers_capped_births() const { return false; }

    /// Returns the most steps into which it has divided a substep for all its particles at once.
    virtual std::uint64_t divisions() const { return 1; }

    /// Writes the attributes that the solver owns for some lanes of a block, each into its row of the frame.
    virtual void fill_columns(const ParticleBlock& /*block*/, LaneRange /*lanes*/, const Lanes<std::size_t>& /*rows*/,
                              Frame& /*frame*/, std::size_t /*emitter*/) const {}

    /// Saves or loads the state that outlives a frame, in sections of its own. The pools have been loaded by then.
    virtual void serialize(Archive& /*archive*/) {}
};

using Solvers = std::vector<std::unique_ptr<Solver>>;

/// A solver whose particles act on one another, so that all of them take each substep together.
class SubstepSolver : public Solver {
public:
    SpawnEvents advance_frame(const FrameSteps& steps) final {
        begin_frame(steps);
        for (std::size_t index = 0; index < steps.count(); ++index) substep(steps, index);
        return end_frame(steps);
    }

    virtual void begin_frame(const FrameSteps& steps) = 0;
    virtual void substep(const FrameSteps& steps, std::size_t index) = 0;
    virtual SpawnEvents end_frame(const FrameSteps& steps) = 0;
};

}  // namespace mote
