#include "sim/events/event_graph.hpp"

#include <algorithm>

namespace mote {

EventGraph::EventGraph(const std::vector<World::NamedEmitter>& emitters)
    : ancestors_(emitters.size(), std::vector<bool>(emitters.size())), depths_(emitters.size(), 1) {
    for (std::size_t from = 0; from < emitters.size(); ++from) {
        for (std::vector<std::size_t> waiting{from}; !waiting.empty();) {
            const EventSettings& events = emitters[waiting.back()].settings.events;
            waiting.pop_back();
            for (const EmitterRef& child : events.targets()) {
                if (ancestors_[child.index][from]) continue;
                ancestors_[child.index][from] = true;
                depths_[child.index] += child.index != from ? 1 : 0;
                waiting.push_back(child.index);
            }
        }
    }
}

std::vector<std::size_t> EventGraph::cycle_of(std::size_t emitter) const {
    std::vector<std::size_t> members;
    for (std::size_t other = 0; is_in_cycle(emitter) && other < depths_.size(); ++other) {
        if (leads_to(emitter, other) && leads_to(other, emitter)) members.push_back(other);
    }
    return members;
}

}  // namespace mote
