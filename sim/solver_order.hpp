#pragma once

#include "sim/events/event_graph.hpp"
#include "sim/solver.hpp"

namespace mote {

/// The order in which solvers take a frame. Matter and liquids must know of their births before they step, so
/// a solver whose emitters get children waits until the solvers of their parents are done.
struct SolverOrder {
    SolverOrder() = default;
    SolverOrder(const Solvers& solvers, const World& world, const EventGraph& graph);

    /// The solvers of one stage run side by side.
    std::vector<std::vector<Solver*>> stages;
    std::vector<std::size_t> stage_of;  ///< For each emitter, the stage that steps it.
    /// For each emitter, the last stage that steps it or an emitter whose events lead to it.
    std::vector<std::size_t> last_stage_of;
    /// True if some children of matter or of a liquid can be born only after their solver has stepped.
    bool has_late_children = false;
};

}  // namespace mote
