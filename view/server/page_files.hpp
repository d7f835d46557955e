#pragma once

#include <span>

#include "shot/scene/gallery.hpp"

namespace mote {

/// Returns the files of `view/page/` that the browser needs. The build generates this function.
std::span<const BuiltInFile> page_files();

}  // namespace mote
