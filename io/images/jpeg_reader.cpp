#include <turbojpeg.h>

#include <memory>

#include "core/error.hpp"
#include "io/images/orientation.hpp"

namespace mote {

ImageFile parse_jpeg(const std::string& bytes) {
    const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
    const auto check = [&](int status) {
        if (status != 0) throw Error("is not a readable JPEG file: {}", tjGetErrorStr2(decoder.get()));
    };
    const std::vector<unsigned char> data(bytes.begin(), bytes.end());
    int width = 0;
    int height = 0;
    int unused = 0;
    check(tjDecompressHeader3(decoder.get(), data.data(), data.size(), &width, &height, &unused, &unused));
    check_bitmap_size(width, height);
    std::vector<std::uint8_t> rgba(4 * static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
    // The library only warns of a truncated file, so warnings must stop it.
    check(tjDecompress2(decoder.get(), data.data(), data.size(), rgba.data(), width, 0, height, TJPF_RGBA,
                        TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING));
    ImageFile::Part part = make_float_part(width, height, "RGB", "8-bit");
    for (std::size_t channel = 0; channel < 3; ++channel) {
        const std::span<float> values = part.channels[channel].values.as<float>();
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(rgba[4 * i + channel]) / 255;
    }
    return {"JPEG", false, {apply_orientation(std::move(part), Orientation::of_exif(bytes))}};
}

}  // namespace mote
