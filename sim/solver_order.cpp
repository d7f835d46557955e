#include "sim/solver_order.hpp"

#include <map>

namespace mote {

SolverOrder::SolverOrder(const Solvers& solvers, const World& world, const EventGraph& graph)
    : stage_of(world.emitters.size()) {
    const std::size_t count = world.emitters.size();
    const auto is_continuum = [&](std::size_t emitter) { return world.emitters[emitter].settings.is_continuum(); };
    std::map<std::size_t, std::vector<Solver*>> by_depth;
    for (const auto& solver : solvers) {
        std::size_t depth = 0;
        for (std::size_t i = 0; i < count; ++i) {
            if (is_continuum(i) && graph.has_parents(i) && solver->owns(i)) depth = max(depth, graph.depth(i));
        }
        by_depth[depth].push_back(solver.get());
    }
    for (auto& [depth, stage] : by_depth) {
        for (std::size_t i = 0; i < count; ++i) {
            if (std::ranges::any_of(stage, [&](const Solver* solver) { return solver->owns(i); }))
                stage_of[i] = stages.size();
        }
        stages.push_back(std::move(stage));
    }
    last_stage_of = stage_of;
    for (std::size_t child = 0; child < count; ++child) {
        bool is_late = world.emitters[child].settings.timing.respawn;
        for (std::size_t parent = 0; parent < count; ++parent) {
            if (!graph.leads_to(parent, child)) continue;
            last_stage_of[child] = max(last_stage_of[child], stage_of[parent]);
            is_late = is_late || stage_of[parent] >= stage_of[child];
        }
        has_late_children = has_late_children || (is_late && is_continuum(child));
    }
}

}  // namespace mote
