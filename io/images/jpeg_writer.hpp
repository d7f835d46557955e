#pragma once

#include <string>

#include "io/images/display_image.hpp"

namespace mote {

/// Returns the bytes of a JPEG file, with colour at full resolution. Any alpha is dropped.
std::string encode_jpeg(const DisplayImage& image, int quality);

}  // namespace mote
