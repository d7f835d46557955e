#pragma once

#include <string>

namespace mote {

/// The JSON Schema of a scene, from the tables that read one.
std::string scene_schema();

}  // namespace mote
