#pragma once

#include <string>
#include <vector>

namespace mote {

/// The subfolder of an output folder that holds the outputs of `--preview` and `--guides`.
inline constexpr std::string_view preview_folder = "preview";

/// A path in which `####`, `%04d` or `$F4` stands for the frame number.
class FramePath {
public:
    FramePath() = default;
    explicit FramePath(std::string_view pattern);

    bool has_frame_number() const { return pieces_.size() > 1; }
    std::string at(int frame) const;
    /// Returns the pattern, with a # for each digit of the frame number.
    std::string text() const;
    const std::string& before_frame_number() const { return pieces_.front(); }
    /// Drops the frame number and the dot, dash or underscore before it: name.####.usda gives name.usda.
    std::string without_frame_number() const;
    /// Returns the extension in lower case, with its dot.
    std::string extension() const;

private:
    std::vector<std::string> pieces_{""};  // A frame number stands between each two.
    std::vector<int> widths_;
};

}  // namespace mote
