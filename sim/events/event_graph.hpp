#pragma once

#include <optional>
#include <vector>

#include "sim/world.hpp"

namespace mote {

/// The transitive closure of the graph of events: which emitters' events lead, in any number of generations, to births
/// in which others.
class EventGraph {
public:
    explicit EventGraph(const std::vector<World::NamedEmitter>& emitters);

    bool leads_to(std::size_t from, std::size_t to) const { return ancestors_[to][from]; }
    bool is_in_cycle(std::size_t emitter) const { return leads_to(emitter, emitter); }
    bool has_parents(std::size_t emitter) const { return is_in_cycle(emitter) || depths_[emitter] > 1; }
    /// Returns a rank that is equal throughout a cycle, and otherwise greater than that of every emitter that leads to
    /// this one.
    std::size_t depth(std::size_t emitter) const { return depths_[emitter]; }
    /// Returns the emitters that share a cycle with this one, itself included; empty if it is in no cycle.
    std::vector<std::size_t> cycle_of(std::size_t emitter) const;

private:
    std::vector<std::vector<bool>> ancestors_;
    std::vector<std::size_t> depths_;
};

}  // namespace mote
