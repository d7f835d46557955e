#pragma once

#include "core/frame.hpp"
#include "render/camera.hpp"
#include "render/film/blend.hpp"
#include "render/sprites/quad.hpp"

namespace mote {

/// A built-in texture's name, or else a file.
struct TextureSource {
    std::string built_in;
    InputFile file;
};
MOTE_SPELLING(TextureSource, "path, soft or smoke");

/// A texture cut into frames, which run along each row from the top left.
struct Flipbook {
    int columns = 1;
    int rows = 1;
    std::optional<int> frames;
    std::optional<double> fps;
    bool random_start = false;
    bool crossfade = true;

    void declare(Fields& fields);
};

/// The shape and the pictures of a look's billboards.
class Billboards {
public:
    /// `blend` is read by the same fields.
    void declare(Fields& fields, const Blend& blend);

    AttributeSet attributes() const;
    bool lean_at(double time) const { return flatten_.at(time) > 0; }
    double mean_alpha() const { return pictures_.front().mean()[3]; }

    /// `gain` is the particle's light and the look's intensity.
    Quad quad_of(const Frame& frame, std::size_t particle, const View& view, const Vec3f& gain) const;
    /// The same quad's reach, for less.
    double reach_of(const Frame& frame, std::size_t particle) const;

private:
    void load(const Fields::Given& given, Blend blend);
    void shape(Quad& quad, const Frame& frame, std::size_t particle, const View& view) const;
    void choose_picture(Quad& quad, const Frame& frame, std::size_t particle) const;

    std::optional<TextureSource> texture_;
    std::optional<Flipbook> flipbook_;
    Animated<Uniform<double>> hue_shift_;
    Animated<double> blend_amount_ = 1.0;
    Animated<double> stretch_, flatten_;
    std::vector<Texture> pictures_;  // A flipbook's frames, or else variants.
};

}  // namespace mote
