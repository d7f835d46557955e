#include <algorithm>

#include "io/exr.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

enum class Layer { depth };

constexpr auto choice_names(Layer /*tag*/) { return std::to_array<std::string_view>({"depth"}); }

class ImageOutput : public Output {
public:
    void declare(Fields& fields) override {
        fields.add("precision", format_.precision, "Of the colour channels. Half is capped at 65504.");
        fields.add("compression", format_.compression, "From `pxr24` on they lose detail.");
        fields.add("layers", layers_, "`depth` adds the channel `Z`.");
    }

    std::string_view extension() const override { return ".exr"; }
    bool needs_camera() const override { return true; }
    AttributeSet attributes(const Studio& studio) const override { return studio.attributes(); }

    void write(const OutputJob& job) const override {
        const Image image = render(job.studio, job.frame, std::ranges::find(layers_, Layer::depth) != layers_.end());
        job.timings.charge(Work::render);
        write_exr(image, job.frame.fps, format_, job.file);
    }

private:
    ExrFormat format_;
    std::vector<Layer> layers_;
};

}  // namespace

Type<Output> image_output_type() {
    return {"image", "The camera's picture, as an `.exr` with premultiplied alpha.", make_default<Output, ImageOutput>};
}

}  // namespace mote
