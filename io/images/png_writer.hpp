#pragma once

#include "io/files/staged_file.hpp"
#include "io/images/display_image.hpp"

namespace mote {

/// A `hasty` one is quicker, and larger.
std::string encode_png(const DisplayImage& image, bool prefer_speed = false);

inline void write_png(const DisplayImage& image, StagedFile& file) { file.write(encode_png(image)); }

}  // namespace mote
