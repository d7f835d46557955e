#pragma once

#include "io/images/display_image.hpp"
#include "io/images/image_file.hpp"
#include "render/renderer.hpp"

namespace mote {

inline constexpr std::string_view color_layer = "color";

/// One thing to look at in a picture, such as its colour, its depth or the part of one light.
struct Layer {
    /// How its values become colours on the screen. A `display_color` has been through a view transform already.
    enum class Kind { light, display_color, alpha, depth, normal, motion, objects, data };

    std::string name;
    Kind kind;
    std::vector<std::string> channels;  ///< The names of the first values of each pixel.
    std::shared_ptr<const Bitmap> values;
};

/// The layers of one picture in floating point, with the shot's own way of showing light.
struct LayerSet {
    std::vector<Layer> layers;
    Bitmap plate{};
    ViewTransform view{};
    double exposure = 0;

    const Layer* find(std::string_view name) const;
    double bytes() const;
};

/// Returns the layers that a scene offers, each with what must be rendered for it.
std::vector<std::pair<std::string, AovSet>> offered_layers(const RenderSetup& setup);
/// Returns the colour, the alpha and every AOV that a rendered image has.
LayerSet layers_of(Image image);

/// Returns the names of a file's layers: its colour, its alpha, and each group of channels with one prefix.
std::vector<std::string> layer_names_of(const ImageFile& file);
/// Reads one of those layers. Throws Error if the file lacks it.
LayerSet read_layer(const std::filesystem::path& path, const std::string& name);

}  // namespace mote
