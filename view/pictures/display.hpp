#pragma once

#include "view/pictures/layers.hpp"

namespace mote {

/// How the artist wants pictures shown. The exposure, in stops, adds to the shot's.
struct Display {
    std::string layer{color_layer};
    double exposure = 0;

    friend bool operator==(const Display&, const Display&) = default;
};

/// Returns the colours on the screen. The set must have the display's layer.
DisplayImage show_layer(const LayerSet& set, const Display& display);

/// Returns those colours as a JPEG, which a browser decodes fast enough to play.
std::string jpeg_of(const LayerSet& set, const Display& display);

}  // namespace mote
