#pragma once

#include <span>
#include <string>

#include "shot/compare/diff.hpp"

namespace mote {

/// Escapes text for use between tags or within a quoted attribute.
std::string html_text(std::string_view text);

/// Returns an SVG plot of each attribute's largest error against the frame, for one series of files.
std::string plot_errors(std::span<const PairResult* const> series);

}  // namespace mote
