#pragma once

#include "io/files/staged_file.hpp"
#include "io/images/display_image.hpp"

namespace mote {

/// Returns the bytes of a PNG file. `prefer_speed` compresses faster, but gives a larger file.
std::string encode_png(const DisplayImage& image, bool prefer_speed = false);

inline void write_png(const DisplayImage& image, StagedFile& file) { file.write(encode_png(image)); }

}  // namespace mote
