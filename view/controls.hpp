#pragma once

#include "view/pictures/display.hpp"
#include "view/pictures/viewport.hpp"

namespace mote {

/// What the artist has chosen in the page.
struct Controls {
    std::optional<int> frame;  ///< The playhead. It starts in the middle of the shot.
    bool is_playing = false;
    Quality quality = Quality::full;  ///< How far pictures are refined.
    std::optional<FreeCamera> camera;
    Display display;
    std::string sequence;
};

}  // namespace mote
