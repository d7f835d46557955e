#include "shot/sequences/frame_selection.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

bool take_integer(std::string_view& text, int& value) {
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
    text = trimmed({end, text.end()});
    return failure == std::errc();
}

bool take_character(std::string_view& text, char wanted) {
    if (!text.starts_with(wanted)) return false;
    text = trimmed(text.substr(1));
    return true;
}

}  // namespace

FrameSelection::FrameSelection(std::string_view text, const FrameRange& all) {
    const auto malformed = [&] {
        return Error("--frames {}: expected frames such as 12, 1-48 or 1010-1020x2,1040", text);
    };
    std::string_view rest = trimmed(text);
    do {
        SteppedRange range{0, 0, 1};
        if (!take_integer(rest, range.first)) throw malformed();
        range.last = range.first;
        if (take_character(rest, '-')) {
            if (!take_integer(rest, range.last) || (take_character(rest, 'x') && !take_integer(rest, range.step)))
                throw malformed();
        }
        if (range.step < 1) throw Error("--frames {}: the step after x must be at least 1", text);
        if (range.last < range.first) throw Error("--frames {}: {}-{} runs backward", text, range.first, range.last);
        if (range.first < all.first || range.last > all.last)
            throw Error("--frames {}: the scene's frames are {} to {}", text, all.first, all.last);
        range.last -= (range.last - range.first) % range.step;
        ranges_.push_back(range);
    } while (take_character(rest, ','));
    if (!rest.empty()) throw malformed();
}

bool FrameSelection::contains(std::int64_t frame) const {
    return std::ranges::any_of(ranges_, [&](const SteppedRange& s) {
        return frame >= s.first && frame <= s.last && (frame - s.first) % s.step == 0;
    });
}

int FrameSelection::last() const { return std::ranges::max(ranges_, {}, &SteppedRange::last).last; }

std::optional<int> FrameSelection::first_not_among(const std::set<int>& frames) const {
    for (const SteppedRange& range : ranges_) {
        for (std::int64_t frame = range.first; frame <= range.last; frame += range.step) {
            if (!frames.contains(static_cast<int>(frame))) return static_cast<int>(frame);
        }
    }
    return std::nullopt;
}

std::vector<int> FrameSelection::list() const {
    std::vector<int> frames;
    for (const SteppedRange& range : ranges_) {
        for (std::int64_t frame = range.first; frame <= range.last; frame += range.step)
            frames.push_back(static_cast<int>(frame));
    }
    std::ranges::sort(frames);
    frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
    return frames;
}

std::string frame_list(const std::vector<int>& frames, char step_mark) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < frames.size(); first = ++last) {
        const int step = first + 1 < frames.size() ? frames[first + 1] - frames[first] : 1;
        while (last + 1 < frames.size() && frames[last + 1] - frames[last] == step) ++last;
        if (last == first + 1 && step > 1) last = first;
        text += fmt::format("{}{}", first > 0 ? "," : "", frames[first]);
        if (last > first) text += fmt::format("-{}", frames[last]);
        if (last > first && step > 1) text += fmt::format("{}{}", step_mark, step);
    }
    return text;
}

}  // namespace mote
