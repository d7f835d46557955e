#include "sim/events/cycles.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mote {

void report_endless_cycles(const std::vector<World::NamedEmitter>& emitters, Diagnostics& diagnostics) {
    std::vector<bool> is_visited(emitters.size(), false);
    std::vector<std::size_t> path;
    const std::function<void(std::size_t)> visit = [&](std::size_t index) {
        const EventSettings& events = emitters[index].settings.events;
        if (is_visited[index] || events.max_generations) return;
        is_visited[index] = true;
        path.push_back(index);
        for (const EmitterRef& target : events.targets()) {
            std::string cycle;
            for (auto step = std::ranges::find(path, target.index); step != path.end(); ++step)
                cycle += fmt::format("'{}' -> ", emitters[*step].name);
            if (!cycle.empty()) {
                diagnostics.add(
                    target.where,
                    fmt::format("the events {}'{}' would never end; set 'max_generations' on one of these emitters",
                                cycle, emitters[target.index].name));
            }
            visit(target.index);
        }
        path.pop_back();
    };
    for (std::size_t index = 0; index < emitters.size(); ++index) visit(index);
}

}  // namespace mote
