#pragma once

#include "core/params/reading.hpp"

namespace mote {

/// Lets a scene's settings load the files that they name. The context outlives the loaders.
void add_loaders(SceneContext& context);

}  // namespace mote
