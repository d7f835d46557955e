#pragma once

// The one place that knows which solver an emitter's settings ask for.

#include <optional>
#include <string>

#include "sim/solver.hpp"

namespace mote {

/// Returns solvers that between them own each emitter once.
Solvers make_solvers(const SolverContext& context);

/// A setting of an emitter that its solver cannot work with.
struct SolverFault {
    std::string block;  ///< The map within the emitter that holds `key`; empty for the emitter itself.
    std::string key;    ///< Empty to blame the whole map.
    std::string message;
};

std::optional<SolverFault> find_solver_fault(const World::NamedEmitter& emitter, const World& world);

}  // namespace mote
