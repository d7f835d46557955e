#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/animation/clock.hpp"

namespace mote {

/// Which of a scene's frames to write.
class FrameSelection {
public:
    explicit FrameSelection(const FrameRange& all) : ranges_{{all.first, all.last, 1}} {}

    /// Reads `1010-1020x2,1040`. Throws Error if that is malformed or leaves the scene's frames.
    explicit FrameSelection(std::string_view text, const FrameRange& all = {-1'000'000'000, 1'000'000'000});

    bool contains(std::int64_t frame) const;
    int last() const;
    /// Returns a selected frame that is not in `frames`, if there is any.
    std::optional<int> first_not_among(const std::set<int>& frames) const;
    /// Returns the frames in rising order, without duplicates.
    std::vector<int> list() const;

private:
    struct SteppedRange {
        int first, last, step;
    };

    std::vector<SteppedRange> ranges_;
};

/// Formats rising frames in the syntax that FrameSelection parses. `step_mark` stands before a step.
std::string frame_list(const std::vector<int>& frames, char step_mark = 'x');

}  // namespace mote
