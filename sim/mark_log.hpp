#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/mark.hpp"

namespace mote {

/// Collects a frame's marks from all threads.
class MarkLog {
public:
    void add(std::span<const Mark> marks) {
        const std::scoped_lock lock(mutex_);
        marks_.insert(marks_.end(), marks.begin(), marks.end());
    }

    /// By particle; one thread has added all of a particle's, in order of time.
    std::vector<Mark> take() {
        std::ranges::stable_sort(marks_, {}, &Mark::painter);
        return std::exchange(marks_, {});
    }

private:
    std::mutex mutex_;
    std::vector<Mark> marks_;
};

}  // namespace mote
