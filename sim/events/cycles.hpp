#pragma once

#include "core/params/diagnostics.hpp"
#include "sim/world.hpp"

namespace mote {

/// Reports each cycle of events in which no emitter sets `max_generations`.
void report_endless_cycles(const std::vector<World::NamedEmitter>& emitters, Diagnostics& diagnostics);

}  // namespace mote
