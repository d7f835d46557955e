#pragma once

#include "core/params/diagnostics.hpp"

namespace mote {

/// Rewrites the times of all that `place_effect` places.
void delay_effect(Node& scene, double seconds, Diagnostics& diagnostics);

}  // namespace mote
