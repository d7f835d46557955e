#include "io/images/orientation.hpp"

#include <libexif/exif-data.h>

#include <memory>

namespace mote {

Orientation Orientation::of_exif(std::string_view bytes) {
    const auto size = static_cast<unsigned>(lesser<std::size_t>(bytes.size(), 1U << 30U));
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), size), exif_data_unref);
    const ExifEntry* const entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
    const int code = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
    return {code >= 5 && code <= 8, code == 2 || code == 3 || code == 6 || code == 7,
            code == 3 || code == 4 || code == 7 || code == 8};
}

ImageFile::Part turned_upright(ImageFile::Part part, const Orientation& orientation) {
    const auto [rows_are_columns, runs_leftward, runs_upward] = orientation;
    if (!rows_are_columns && !runs_leftward && !runs_upward) return part;
    const auto width = static_cast<std::size_t>(rows_are_columns ? part.data.height() : part.data.width());
    const auto height = static_cast<std::size_t>(rows_are_columns ? part.data.width() : part.data.height());
    for (ImageFile::Channel& channel : part.channels) {
        const Bytes upright(height, width * sizeof(float));
        const std::span<const float> from = channel.values.as<float>();
        const std::span<float> to = upright.as<float>();
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t x = runs_leftward ? width - 1 - i % width : i % width;
            const std::size_t y = runs_upward ? height - 1 - i / width : i / width;
            to[i] = from[rows_are_columns ? x * height + y : y * width + x];
        }
        channel.values = upright;
    }
    part.display = part.data = {0, 0, static_cast<int>(width), static_cast<int>(height)};
    if (rows_are_columns) part.pixel_aspect = 1 / part.pixel_aspect;
    return part;
}

}  // namespace mote
