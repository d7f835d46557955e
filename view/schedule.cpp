#include "view/schedule.hpp"

#include <algorithm>

namespace mote {
namespace {

Quality after(Quality quality) { return static_cast<Quality>(static_cast<int>(quality) + 1); }

}  // namespace

Scheduler::Urgency Scheduler::urgency(const PictureTask& task) const {
    const bool is_awaited = task.frame == controls.frame && (!controls.is_playing || task.quality == first_quality());
    return {.can_wait = !is_awaited, .quality = is_awaited ? std::nullopt : task.quality};
}

std::optional<Schedule> Scheduler::for_playhead() const {
    const int frame = controls.frame.value_or(0);
    const PicturePtr picture = pictures.find(frame, controls);
    const FrameState state = state_of(frame);
    if (state == FrameState::failed || (picture && controls.is_playing)) return std::nullopt;
    std::optional<Quality> wanted;
    if (!picture) {
        wanted = first_quality();
    } else if (picture->request.quality < last_quality()) {
        wanted = after(picture->request.quality);
    } else if (!picture->has_layer(controls.display.layer)) {
        wanted = picture->request.quality;  // The values of its pixels have been dropped.
    }
    // Even a finished picture needs its particles for picking, unless that would leave no memory for other frames.
    if (state == FrameState::awaited && (wanted || budget.for_frames() > 0)) return Schedule{{}, frame, true};
    return wanted ? std::optional(Schedule{PictureTask{frame, wanted}, frame, true}) : std::nullopt;
}

std::vector<int> Scheduler::frames_ahead() const {
    constexpr std::size_t max_frames = 10'000;
    const std::vector<int>& frames = outline.frames;
    const auto start =
        static_cast<std::size_t>(std::ranges::lower_bound(frames, controls.frame.value_or(0)) - frames.begin());
    std::vector<int> ahead;
    double largest = 0;
    for (const PicturePtr& picture : pictures.all(controls, PictureCache::Version::current))
        largest = max(largest, picture->jpeg ? static_cast<double>(picture->jpeg->size()) : 0);
    // The margin keeps a picture from being dropped as soon as it is made.
    const double room = budget.for_jpegs() / 2 / max(largest, 1.0);
    for (std::size_t i = 0; i < min(frames.size(), max_frames) && static_cast<double>(i + 1) < room; ++i) {
        const int frame = frames[(start + i) % frames.size()];
        if (state_of(frame) != FrameState::failed) ahead.push_back(frame);
    }
    return ahead;
}

Schedule Scheduler::next() const {
    if (const std::optional<Schedule> urgent = for_playhead()) return *urgent;
    const std::vector<int> ahead = frames_ahead();
    for (const int frame : ahead) {
        const PicturePtr picture = pictures.find(frame, controls);
        // The page's own request encodes the picture under the playhead.
        if (picture && !picture->is_encoded_for(controls.display) && frame != controls.frame)
            return {PictureTask{frame, {}}};
    }
    for (Quality quality = first_quality(); quality <= last_quality(); quality = after(quality)) {
        Schedule schedule;
        for (const int frame : ahead) {
            const PicturePtr picture = pictures.find(frame, controls);
            if (picture && picture->request.quality >= quality) continue;
            if (state_of(frame) == FrameState::available) return {PictureTask{frame, quality}, frame};
            if (!schedule.needed) schedule.needed = frame;
        }
        if (schedule.needed) return schedule;
    }
    return {};
}

bool Scheduler::should_abandon(const PictureTask& task) const {
    if (!task.quality || task.quality == first_quality()) return false;
    if (task.quality > last_quality()) return true;
    const Schedule wanted = next();
    if (!wanted.task) return wanted.is_for_playhead;
    // Encoding waits, so that a change of exposure does not lose a long render.
    return (wanted.task->quality || controls.is_playing) && urgency(*wanted.task) < urgency(task);
}

}  // namespace mote
