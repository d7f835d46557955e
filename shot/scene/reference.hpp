#pragma once

#include <string>

namespace mote {

/// Every setting of a scene, as Markdown, from the same tables that read them.
std::string scene_reference();

}  // namespace mote
