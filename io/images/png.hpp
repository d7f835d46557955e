#pragma once

#include "io/images/display.hpp"
#include "io/staged_file.hpp"

namespace mote {

void write_png(const DisplayImage& image, StagedFile& file);

}  // namespace mote
