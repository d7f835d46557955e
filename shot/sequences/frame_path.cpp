#include "shot/sequences/frame_path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "core/runtime/text.hpp"
#include "io/files/file_format.hpp"

namespace mote {
namespace {

struct Placeholder {
    std::size_t length;
    int width;
};

std::optional<Placeholder> placeholder_at_start(std::string_view text) {
    const auto digit_at = [&](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
    if (text.starts_with('#')) {
        const std::size_t count = std::min(text.size(), text.find_first_not_of('#'));
        return Placeholder{count, static_cast<int>(count)};
    }
    if (text.starts_with("%d")) return Placeholder{2, 1};
    if (text.starts_with("%0") && digit_at(2) && text.substr(3).starts_with('d')) return Placeholder{4, text[2] - '0'};
    if (text.starts_with("${F}")) return Placeholder{4, 1};
    if (text.starts_with("${F") && digit_at(3) && text.substr(4).starts_with('}')) return Placeholder{5, text[3] - '0'};
    if (text.starts_with("$F") && digit_at(2)) return Placeholder{3, text[2] - '0'};
    // A bare $F counts only if it does not start another of Houdini's variables, such as $FPS.
    if (text.starts_with("$F") && (text.size() == 2 || text[2] < 'A' || text[2] > 'Z')) return Placeholder{2, 1};
    return std::nullopt;
}

}  // namespace

FramePath::FramePath(std::string_view pattern) {
    while (!pattern.empty()) {
        const auto placeholder = placeholder_at_start(pattern);
        if (placeholder) {
            widths_.push_back(std::max(placeholder->width, 1));
            pieces_.emplace_back();
        } else {
            pieces_.back() += pattern.front();
        }
        pattern.remove_prefix(placeholder ? placeholder->length : 1);
    }
}

std::string FramePath::at(int frame) const {
    std::string path = pieces_.front();
    for (std::size_t i = 0; i < widths_.size(); ++i) path += fmt::format("{:0{}}{}", frame, widths_[i], pieces_[i + 1]);
    return path;
}

std::string FramePath::text() const {
    std::string path = pieces_.front();
    for (std::size_t i = 0; i < widths_.size(); ++i) path.append(widths_[i], '#').append(pieces_[i + 1]);
    return path;
}

std::string FramePath::without_frame_number() const {
    std::string path = pieces_.front();
    for (const std::string& piece : std::span(pieces_).subspan(1)) {
        if (path.ends_with('.') || path.ends_with('_') || path.ends_with('-')) path.pop_back();
        path += piece;
    }
    return path;
}

std::string FramePath::extension() const { return extension_of(at(0)); }

}  // namespace mote
