#include "io/images/orientation.hpp"

#include <libexif/exif-data.h>

#include <memory>

namespace mote {

Orientation Orientation::of_exif(std::string_view bytes) {
    const auto size = static_cast<unsigned>(min<std::size_t>(bytes.size(), 1U << 30U));
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), size), exif_data_unref);
    const ExifEntry* const entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
    const int code = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
    return {code >= 5 && code <= 8, code == 2 || code == 3 || code == 6 || code == 7,
            code == 3 || code == 4 || code == 7 || code == 8};
}

ImageFile::Part apply_orientation(ImageFile::Part part, const Orientation& orientation) {
    const auto [is_transposed, flips_x, flips_y] = orientation;
    if (!is_transposed && !flips_x && !flips_y) return part;
    const auto width = static_cast<std::size_t>(is_transposed ? part.data.height() : part.data.width());
    const auto height = static_cast<std::size_t>(is_transposed ? part.data.width() : part.data.height());
    for (ImageFile::Channel& channel : part.channels) {
        const SharedBytes upright(height, width * sizeof(float));
        const std::span<const float> from = channel.values.as<float>();
        const std::span<float> to = upright.as<float>();
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t x = flips_x ? width - 1 - i % width : i % width;
            const std::size_t y = flips_y ? height - 1 - i / width : i / width;
            to[i] = from[is_transposed ? x * height + y : y * width + x];
        }
        channel.values = upright;
    }
    part.display = part.data = {0, 0, static_cast<int>(width), static_cast<int>(height)};
    if (is_transposed) part.pixel_aspect = 1 / part.pixel_aspect;
    return part;
}

}  // namespace mote
