#pragma once

#include <filesystem>

#include "core/error.hpp"
#include "io/images/image_file.hpp"

namespace mote {

/// Reads the picture in an EXR, Radiance HDR, PNG or JPEG file, in linear Rec. 709 with finite values that are not
/// negative. Alpha is left as the file has it. A cube map becomes a lat-long picture. Errors and warnings name the
/// file.
Bitmap read_bitmap(
    const std::filesystem::path& path, const WarningHandler& warn = [](const std::string& /*message*/) {});

/// Returns up to four channels of a part's display window as they are stored. A channel that is missing is 0, but for
/// the fourth, which is 1 within the data window.
Bitmap stored_channels(const ImageFile::Part& part, const std::array<std::string, 4>& names);

/// Like `read_bitmap`, for the content of the file called `name`.
Bitmap parse_bitmap(const std::string& bytes, const std::string& name, const WarningHandler& warn);

}  // namespace mote
