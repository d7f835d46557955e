#include "shot/frame_selection.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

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
        Stride stride{0, 0, 1};
        if (!take_integer(rest, stride.first)) throw malformed();
        stride.last = stride.first;
        if (take_character(rest, '-')) {
            if (!take_integer(rest, stride.last) || (take_character(rest, 'x') && !take_integer(rest, stride.step)))
                throw malformed();
        }
        if (stride.step < 1) throw Error("--frames {}: the step after x must be at least 1", text);
        if (stride.last < stride.first)
            throw Error("--frames {}: {}-{} runs backward", text, stride.first, stride.last);
        if (stride.first < all.first || stride.last > all.last)
            throw Error("--frames {}: the scene's frames are {} to {}", text, all.first, all.last);
        stride.last -= (stride.last - stride.first) % stride.step;
        strides_.push_back(stride);
    } while (take_character(rest, ','));
    if (!rest.empty()) throw malformed();
}

bool FrameSelection::contains(std::int64_t frame) const {
    return std::ranges::any_of(strides_, [&](const Stride& s) {
        return frame >= s.first && frame <= s.last && (frame - s.first) % s.step == 0;
    });
}

int FrameSelection::last() const { return std::ranges::max(strides_, {}, &Stride::last).last; }

std::int64_t FrameSelection::count_after(std::int64_t frame) const {
    std::int64_t count = 0;
    for (std::int64_t later = frame + 1, end = last(); later <= end; ++later) count += contains(later) ? 1 : 0;
    return count;
}

}  // namespace mote
