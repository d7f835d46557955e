#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/particles/paint_segment.hpp"

namespace mote {

/// Collects a frame's paint marks from all threads.
class PaintMarkLog {
public:
    void add(std::span<const PaintSegment> marks) {
        const std::scoped_lock lock(mutex_);
        marks_.insert(marks_.end(), marks.begin(), marks.end());
    }

    /// Empties the log and returns its marks sorted by stroke. One thread has added all of a particle's marks in order
    /// of time, and the stable sort keeps that order.
    std::vector<PaintSegment> take() {
        std::ranges::stable_sort(marks_, {}, &PaintSegment::stroke_key);
        return std::exchange(marks_, {});
    }

private:
    std::mutex mutex_;
    std::vector<PaintSegment> marks_;
};

}  // namespace mote
