#pragma once

#include "io/images/image_file.hpp"

namespace mote {

/// How stored rows and columns lie in the upright picture.
struct Orientation {
    bool is_transposed = false;
    bool flips_x = false;  ///< Both flips are along the upright picture's axes.
    bool flips_y = false;

    /// Reads the EXIF tag in a JPEG file, or in a block that begins with "Exif" and two zeros.
    static Orientation of_exif(std::string_view bytes);
};

/// Turns a part upright. Its channels must be float32, as `make_float_part` makes them.
ImageFile::Part apply_orientation(ImageFile::Part part, const Orientation& orientation);

}  // namespace mote
