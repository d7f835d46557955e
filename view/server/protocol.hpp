#pragma once

#include "shot/json.hpp"
#include "view/session.hpp"

namespace mote {

// The JSON that passes between the server and the page. view/page/types.d.ts describes the same messages.

/// Throws Error unless the text is a whole, valid set of controls.
Controls parse_controls(std::string_view text);

Json json_of(const SessionState& state, const std::string& title);
/// Describes a picture's size and viewpoint. The result holds no text, so it is safe in a header.
Json json_of(const Picture& picture);
Json json_of(const std::vector<SimulationCache::Series>& series);
/// Describes the pixel of a layer that lies at these fractions of its width and height.
Json json_of_pixel(const Layer& layer, double across, double down);
Json json_of_particle(const AttributeTable& particles, std::size_t row);

}  // namespace mote
