#pragma once

#include <string>
#include <vector>

namespace mote {

/// Inside an output folder: the outputs of `--preview` and `--guides`.
inline constexpr std::string_view preview_folder = "preview";

/// A path in which `####`, `%04d` or `$F4` stands for the frame number.
class FramePath {
public:
    FramePath() = default;
    explicit FramePath(std::string_view pattern);

    bool has_frame_number() const { return pieces_.size() > 1; }
    std::string at(int frame) const;
    /// With a # for each digit.
    std::string text() const;
    const std::string& before_frame_number() const { return pieces_.front(); }
    /// Nor with the dot, dash or underscore that sets it off: name.usda for name.####.usda.
    std::string without_frame_number() const;
    /// In lower case, with its dot.
    std::string extension() const;

private:
    std::vector<std::string> pieces_{""};  // A frame number stands between each two.
    std::vector<int> widths_;
};

}  // namespace mote
