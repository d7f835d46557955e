#include "io/images/movie.hpp"

#include "shot/outputs/output.hpp"

namespace mote {
namespace {

class MovieWriter : public Writer {
public:
    MovieWriter(Animated<double> exposure, int quality) : exposure_(std::move(exposure)), quality_(quality) {
        require_ffmpeg();
    }

    void write(const OutputJob& job) override {
        const DisplayImage frame = view_on_display(job.picture(), exposure_.at(job.frame.time));
        if (!encoder_)
            encoder_ = std::make_unique<MovieEncoder>(frame.width, frame.height, job.frame.fps, quality_, job.file);
        encoder_->add(frame);
    }
    void finish() override { encoder_->finish(); }

private:
    Animated<double> exposure_;
    int quality_;
    std::unique_ptr<MovieEncoder> encoder_;
};

class MovieOutput : public Output {
public:
    void declare(Fields& fields) override {
        fields.add("exposure", exposure_, "stops", {.low = -40, .high = 40}, "Brightens it before the view.");
        fields.add("crf", quality_, "", {.low = 1, .high = 51}, "Lower keeps more detail, in a larger file.");
    }

    std::vector<std::string_view> extensions() const override { return {".mp4"}; }
    bool is_one_file() const override { return true; }
    std::optional<Layers> layers() const override { return Layers{}; }
    std::unique_ptr<Writer> start() const override { return std::make_unique<MovieWriter>(exposure_, quality_); }

private:
    Animated<double> exposure_;
    int quality_ = 15;
};

}  // namespace

Type<Output> movie_output_type() {
    return {"movie", "One H.264 `.mp4` of the frames that are written, through the ACES view. Needs ffmpeg.",
            make_default<Output, MovieOutput>};
}

}  // namespace mote
