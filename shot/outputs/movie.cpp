#include "io/files/input_file.hpp"
#include "io/images/png_writer.hpp"
#include "io/movies/movie_writer.hpp"
#include "io/movies/mp4_reader.hpp"
#include "shot/outputs/display_settings.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

class MovieOutput : public StatelessOutput {
public:
    void declare(Fields& fields) override {
        display_.declare(fields);
        fields.add("crf", quality_, units::none, {.low = 1, .high = 51}, "Lower keeps more detail, in a larger file.");
    }

    std::vector<std::string_view> extensions() const override { return {".mp4"}; }
    void bind(const BindContext& context) override { fps_ = context.world.clock.fps; }
    bool is_single_file() const override { return true; }
    std::optional<AovSet> layers() const override { return AovSet{.plate = true}; }
    const DisplaySettings* display() const override { return &display_; }
    std::string loaded_identity() const override { return display_.view_identity(); }
    void check_prerequisites() const override { require_ffmpeg(); }

    void write(const WriteContext& context) const override {
        context.file.write(encode_png(display_.show(context.picture, context.picture.plate, context.frame.time), true));
    }
    void join(std::span<const int> frames, const PartReader& read_part, StagedFile& file) const override {
        const auto png_of = [&](std::size_t i) {
            std::string png;
            read_part(i, [&](const std::filesystem::path& part) { png = read_file(part); });
            return png;
        };
        write_movie(frames.size(), png_of, fps_, quality_, file);
    }
    std::size_t frames_in(const std::filesystem::path& file) const override { return read_movie_info(file).frames; }

private:
    DisplaySettings display_;
    int quality_ = 15;
    FrameRate fps_;
};

}  // namespace

TypeEntry<Output> movie_output_type() {
    return {"movie", "One H.264 `.mp4` of the frames that are written, through its `view`. Needs ffmpeg.",
            make_default<Output, MovieOutput>};
}

}  // namespace mote
