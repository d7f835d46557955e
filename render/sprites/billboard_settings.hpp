#pragma once

#include "core/particles/frame.hpp"
#include "render/camera.hpp"
#include "render/film/blend_mode.hpp"
#include "render/sprites/billboard_quad.hpp"

namespace mote {

/// A built-in texture's name, or else a file.
struct TextureSource {
    std::string built_in;
    InputFile file;
};
MOTE_CODEC(TextureSource, "path, soft or smoke");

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

/// The shape and the textures of a look's billboards.
class BillboardSettings {
public:
    /// `blend` must be declared in the same `fields`, since loading the texture reads it.
    void declare(Fields& fields, const BlendMode& blend);

    AttributeSet attributes() const;
    bool is_tilted_at(double time) const { return flatten_.at(time) > 0; }
    /// Returns the mean alpha of the texture that a particle shows.
    double mean_alpha(const Frame& frame, std::size_t particle) const;
    /// Returns the mean colour of all the textures.
    Vec3 mean_color() const;

    /// `gain` is the particle's illumination times the look's intensity.
    BillboardQuad quad_of(const Frame& frame, std::size_t particle, const CameraView& view, const Vec3f& gain) const;
    /// Returns the `reach` of the particle's quad, more cheaply than `quad_of`.
    double bounding_radius(const Frame& frame, std::size_t particle) const;

private:
    void load(const Fields::LoadContext& loading, BlendMode blend);
    void orient_quad(BillboardQuad& quad, const Frame& frame, std::size_t particle, const CameraView& view) const;
    void choose_texture(BillboardQuad& quad, const Frame& frame, std::size_t particle) const;

    std::optional<TextureSource> texture_;
    std::optional<Flipbook> flipbook_;
    Animated<UniformRange<double>> hue_shift_;
    Animated<double> blend_amount_ = 1.0;
    Animated<double> stretch_, flatten_;
    std::vector<MipMap> textures_;  // A flipbook's frames, or else variants that particles pick at random.
};

}  // namespace mote
