#pragma once

#include "sim/block.hpp"
#include "sim/physics.hpp"

namespace mote {

/// Ends the life of each particle whose path over a step enters a force's sink, at the time that it does.
void drain_into_sinks(const Physics& physics, const Step& step, const Motion& from, const Motion& to, Block& block);

}  // namespace mote
