#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/particles/paint_segment.hpp"

namespace mote {

/// Collects a frame's marks from all threads.
class PaintMarkLog {
public:
    void add(std::span<const PaintSegment> marks) {
        const std::scoped_lock lock(mutex_);
        marks_.insert(marks_.end(), marks.begin(), marks.end());
    }

    /// By particle; one thread has added all of a particle's, in order of time.
    std::vector<PaintSegment> take() {
        std::ranges::stable_sort(marks_, {}, &PaintSegment::stroke_key);
        return std::exchange(marks_, {});
    }

private:
    std::mutex mutex_;
    std::vector<PaintSegment> marks_;
};

}  // namespace mote
