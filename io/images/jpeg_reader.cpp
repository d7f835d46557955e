#include <csetjmp>
#include <cstdio>
#include <cstdlib>
// jpeglib.h needs FILE and size_t to be declared before it.
#include <jerror.h>
#include <jpeglib.h>

#include "core/error.hpp"
#include "io/images/orientation.hpp"

namespace mote {
namespace {

class JpegDecoder {
public:
    JpegDecoder() {
        info_.err = jpeg_std_error(&errors_);
        info_.client_data = this;
        errors_.error_exit = fail;
        // The library only warns of a truncated file, so warnings must stop it, except those that lose no pixel.
        errors_.emit_message = [](j_common_ptr info, int level) {
            const int code = info->err->msg_code;
            if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR) fail(info);
        };
    }
    ~JpegDecoder() {
        jpeg_destroy_decompress(&info_);
        std::free(profile_);
    }
    JpegDecoder(const JpegDecoder&) = delete;
    JpegDecoder& operator=(const JpegDecoder&) = delete;

    ImageFile read(const std::string& bytes) {
        call([&] {
            jpeg_create_decompress(&info_);
            jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
            jpeg_save_markers(&info_, JPEG_APP0 + 2, 0xFFFF);
            jpeg_read_header(&info_, TRUE);
        });
        const std::string profile = read_profile();
        check_bitmap_size(info_.image_width, info_.image_height);
        const std::size_t width = info_.image_width;
        ImageFile::Part part =
            make_float_part(static_cast<int>(width), static_cast<int>(info_.image_height), "RGB", "8-bit");
        info_.out_color_space = JCS_RGB;
        call([&] { jpeg_start_decompress(&info_); });
        std::vector<JSAMPLE> row(3 * width);
        for (std::size_t y = 0; y < info_.image_height; ++y) {
            JSAMPROW rows = row.data();
            call([&] { jpeg_read_scanlines(&info_, &rows, 1); });
            for (std::size_t channel = 0; channel < 3; ++channel) {
                const std::span<float> values = part.channels[channel].values.as<float>().subspan(y * width, width);
                for (std::size_t x = 0; x < width; ++x) values[x] = static_cast<float>(row[3 * x + channel]) / 255;
            }
        }
        call([&] { jpeg_finish_decompress(&info_); });
        ImageFile image{"JPEG", false, {apply_orientation(std::move(part), Orientation::of_exif(bytes))}};
        image.icc_profile = profile;
        return image;
    }

private:
    /// A profile with missing parts does not spoil the picture, so it is passed on as bytes that are no profile.
    std::string read_profile() {
        try {
            call([&] { jpeg_read_icc_profile(&info_, &profile_, &profile_size_); });
            return {profile_, profile_ + profile_size_};
        } catch (const Error&) {
            return "incomplete";
        }
    }

    /// The library leaves by longjmp, so nothing in `steps` may need a destructor.
    template <class Steps>
    void call(Steps steps) {
        if (setjmp(on_failure_) != 0) throw Error("is not a readable JPEG file: {}", failure_.data());
        steps();
    }

    [[noreturn]] static void fail(j_common_ptr info) {
        auto& decoder = *static_cast<JpegDecoder*>(info->client_data);
        info->err->format_message(info, decoder.failure_.data());
        std::longjmp(decoder.on_failure_, 1);
    }

    jpeg_decompress_struct info_{};
    jpeg_error_mgr errors_{};
    std::jmp_buf on_failure_{};
    std::array<char, JMSG_LENGTH_MAX> failure_{};
    JOCTET* profile_ = nullptr;
    unsigned profile_size_ = 0;
};

}  // namespace

ImageFile parse_jpeg(const std::string& bytes) { return JpegDecoder().read(bytes); }

}  // namespace mote
