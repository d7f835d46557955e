#pragma once

#include "view/pictures/picture_cache.hpp"

namespace mote {

/// A picture to render, or just to encode for another display.
struct PictureTask {
    int frame;
    std::optional<Quality> quality;  ///< This is empty if the picture needs only encoding.
};

/// What the viewer should do next.
struct Schedule {
    std::optional<PictureTask> task{};
    std::optional<int> needed{};   ///< The frame that the simulation should hold next.
    bool is_for_playhead = false;  ///< True while the artist waits for a first picture or a sharper one.
};

/// What is known of one frame of the source.
enum class FrameState { available, awaited, failed };

/// Decides the order of the work. The frame under a resting playhead comes first, through every quality. Then all the
/// frames take each quality in turn, in the order of playing, as far as their JPEGs fit the budget.
class Scheduler {
public:
    const Source::Outline& outline;
    const PictureCache& pictures;
    const Controls& controls;
    std::function<FrameState(int)> state_of;
    const MemoryBudget& budget;

    Schedule next() const;
    /// Returns true if the work on a task should be given up for what is `next`. A draft never is.
    bool should_abandon(const PictureTask& task) const;

private:
    /// The lesser comes sooner. Encoding has no quality, and so comes before any rendering that can wait.
    struct Urgency {
        bool can_wait;
        std::optional<Quality> quality;

        friend auto operator<=>(const Urgency&, const Urgency&) = default;
    };

    Quality first_quality() const { return outline.is_flat ? Quality::full : Quality::draft; }
    Quality last_quality() const { return outline.is_flat ? Quality::full : controls.quality; }
    Urgency urgency(const PictureTask& task) const;
    std::optional<Schedule> for_playhead() const;
    std::vector<int> frames_ahead() const;
};

}  // namespace mote
