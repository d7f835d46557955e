#pragma once

#include <span>
#include <string>

#include "shot/compare/diff.hpp"

namespace mote {

/// Safe between tags and within a quoted attribute.
std::string html_text(std::string_view text);

/// An SVG figure: for one series of files, each attribute's largest gap against the frame.
std::string plot_errors(std::span<const PairResult* const> series);

}  // namespace mote
