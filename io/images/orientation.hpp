#pragma once

#include "io/images/image_file.hpp"

namespace mote {

/// How stored rows and columns lie in the upright picture.
struct Orientation {
    bool is_transposed = false;
    bool flips_x = false;  ///< This and the next are of the upright picture's own axes.
    bool flips_y = false;

    /// From the EXIF tag in a JPEG file, or in a block that begins with "Exif" and two zeros.
    static Orientation of_exif(std::string_view bytes);
};

/// For a part that `make_float_part` made.
ImageFile::Part apply_orientation(ImageFile::Part part, const Orientation& orientation);

}  // namespace mote
