#include "io/images/jpeg_writer.hpp"

#include <turbojpeg.h>

#include <memory>

#include "core/error.hpp"

namespace mote {

std::string encode_jpeg(const DisplayImage& image, int quality) {
    const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    const int status = tjCompress2(encoder.get(), image.bytes.data(), image.width, 0, image.height,
                                   image.channels == 3 ? TJPF_RGB : TJPF_RGBX, &bytes, &size, TJSAMP_444, quality, 0);
    const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(bytes, tjFree);
    if (status != 0) throw Error("cannot make a JPEG: {}", tjGetErrorStr2(encoder.get()));
    return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace mote
