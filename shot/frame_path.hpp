#pragma once

#include <string>
#include <vector>

namespace mote {

/// A path in which `####`, `%04d` or `$F4` stands for the frame number.
class FramePath {
public:
    FramePath() = default;
    explicit FramePath(std::string_view pattern);

    bool has_frame_number() const { return pieces_.size() > 1; }
    std::string at(int frame) const;
    /// In lower case, with its dot.
    std::string extension() const;

private:
    std::vector<std::string> pieces_{""};  // A frame number stands between each two.
    std::vector<int> widths_;
};

}  // namespace mote
