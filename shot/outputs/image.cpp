#include <set>

#include "io/images/exr_writer.hpp"
#include "io/images/png_writer.hpp"
#include "shot/outputs/display_settings.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

enum class Layer { depth, motion, normal, looks, albedo, lights, cryptomatte };
constexpr auto choice_names(Layer /*tag*/) {
    return std::to_array<std::string_view>({"depth", "motion", "normal", "looks", "albedo", "lights", "cryptomatte"});
}

class ImageOutput : public StatelessOutput {
public:
    void declare(Fields& fields) override {
        fields.add("precision", format_.precision, "Of an EXR's colours. Half is capped at 65504.");
        fields.add("compression", format_.compression,
                   "Of an EXR; `zips` for a deep one. From `pxr24` on they lose detail.");
        fields.add("primaries", format_.primaries, "Of an EXR, which is converted to them and tagged.");
        fields.add("layers", layers_,
                   "More channels for an EXR: `Z`; `forward.u` and `.v`; `N.x` to `.z`; `<look>.R` to `.A`; `albedo.R` "
                   "to `.B`; `<light>.R` and `emission.R` to `.B`; `CryptoObject`.");
        fields.add("deep", is_deep_, "An EXR of deep samples, with `Z` and `ZBack`, which flatten to the picture.");
        display_.declare(fields);
    }

    std::vector<std::string_view> extensions() const override { return {".exr", ".png"}; }

    void bind(const BindContext& context) override {
        const Fields::ParsedMap& parsed = context.parsed;
        is_png_ = context.path.extension() == ".png";
        for (const char* key : {"precision", "compression", "primaries", "layers", "deep"}) {
            if (is_png_ && parsed.has(key)) parsed.fail(key, "only applies to an .exr");
        }
        for (const char* key : {"exposure", "view"}) {
            if (!is_png_ && parsed.has(key))
                parsed.fail(key, "only applies to a .png; an .exr holds the scene's own light");
        }
        if (is_deep_ && !layers_.empty())
            parsed.fail("layers", "cannot be combined with 'deep'; give them to another output");
        if (is_deep_ && !parsed.has("compression")) format_.compression = ExrCompression::zips;
        if (is_deep_ && format_.compression > ExrCompression::zips)
            parsed.fail("compression", "must be none, rle or zips for a deep image");
        const bool spoils_floats =
            format_.compression == ExrCompression::pxr24 || format_.compression >= ExrCompression::dwaa;
        if (wanted().cryptomatte && spoils_floats)
            parsed.fail("compression", "would change the hashes of the layer 'cryptomatte'; use piz or zip");
        check_layer_names(context);
    }

    std::optional<AovSet> layers() const override { return wanted(); }
    const DisplaySettings* display() const override { return is_png_ ? &display_ : nullptr; }
    std::string loaded_identity() const override { return display_.view_identity(); }

    void write(const WriteContext& context) const override {
        if (is_png_)
            return write_png(display_.show(context.picture, context.picture.plate, context.frame.time), context.file);
        if (is_deep_) return write_deep_exr(context.picture, context.frame.fps, format_, context.file);
        write_exr(context.picture, wanted(), context.frame.fps, format_, context.file);
    }

private:
    AovSet wanted() const {
        const auto has = [&](Layer layer) { return std::ranges::find(layers_, layer) != layers_.end(); };
        return {has(Layer::depth),       has(Layer::motion), has(Layer::normal),
                has(Layer::looks),       has(Layer::albedo), has(Layer::lights),
                has(Layer::cryptomatte), is_deep_,           is_png_};
    }

    void check_layer_names(const BindContext& context) const {
        const AovSet layers = wanted();
        std::set<std::string> names;
        if (layers.albedo) names.insert("albedo");
        if (layers.lights) names.insert("emission");
        if (layers.cryptomatte) names.insert({"CryptoObject00", "CryptoObject01", "CryptoObject02"});
        const auto add = [&](std::string_view kind, const std::string& name) {
            if (name.size() > 250)
                context.parsed.fail("layers",
                                    fmt::format("cannot name a layer after a {} whose name has over 250 bytes", kind));
            if (!names.insert(name).second)
                context.parsed.fail(
                    "layers", fmt::format("would hold two layers called {}; rename that {}", in_quotes(name), kind));
        };
        for (std::size_t i = 0; layers.looks && i < context.render_setup.looks.size(); ++i)
            add("look", context.render_setup.looks[i].name);
        for (std::size_t i = 0; layers.lights && i < context.render_setup.lights.size(); ++i)
            add("light", context.render_setup.lights[i].name);
    }

    ExrFormat format_;
    std::vector<Layer> layers_;
    bool is_deep_ = false;
    DisplaySettings display_;
    bool is_png_ = false;
};

}  // namespace

TypeEntry<Output> image_output_type() {
    return {"image", "The camera's picture: a linear, premultiplied `.exr`, or a `.png` through its `view`.",
            make_default<Output, ImageOutput>};
}

}  // namespace mote
