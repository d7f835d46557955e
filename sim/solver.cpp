#include "sim/solver.hpp"

#include <map>
#include <numeric>

namespace mote {

Solver::SpawnEvents Solver::advance_frame(const FrameSteps& steps) { return advance_together({this}, steps); }

std::vector<SolverGroup> group_solvers(const Solvers& solvers) {
    // Each solver is labelled with the index of the first in its group.
    std::vector<std::size_t> labels(solvers.size());
    std::iota(labels.begin(), labels.end(), 0);
    for (std::size_t i = 0; i < solvers.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (solvers[i]->feels(*solvers[j]) || solvers[j]->feels(*solvers[i]))
                std::ranges::replace(labels, max(labels[i], labels[j]), min(labels[i], labels[j]));
        }
    }
    std::map<std::size_t, SolverGroup> by_label;
    for (std::size_t i = 0; i < solvers.size(); ++i) by_label[labels[i]].push_back(solvers[i].get());
    std::vector<SolverGroup> groups;
    groups.reserve(by_label.size());
    for (auto& entry : by_label) groups.push_back(std::move(entry.second));
    return groups;
}

Solver::SpawnEvents advance_together(const SolverGroup& group, const FrameSteps& steps) {
    for (Solver* solver : group) solver->begin_frame(steps);
    for (std::size_t index = 0; index < steps.count(); ++index) {
        for (Solver* solver : group) solver->substep(steps, index);
    }
    Solver::SpawnEvents spawn_events;
    for (Solver* solver : group) std::ranges::move(solver->end_frame(steps), std::back_inserter(spawn_events));
    return spawn_events;
}

}  // namespace mote
