#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "sim/particles/particle_block.hpp"

namespace mote {

/// The slots under an emitter's cap, `max_particles`, that are occupied during one frame, and when each is released.
/// Most outlast the frame, and are only counted.
class CapOccupancy {
public:
    explicit CapOccupancy(double frame_end = 0) : horizon_(frame_end + 8 * time_tolerance) {}

    std::uint64_t size() const { return beyond_frame_ + ends_.size(); }

    void add(double end) {
        if (end > horizon_) {
            ++beyond_frame_;
        } else {
            ends_.push_back(end);
        }
    }
    void add(const CapOccupancy& other) {
        beyond_frame_ += other.beyond_frame_;
        ends_.insert(ends_.end(), other.ends_.begin(), other.ends_.end());
    }

    void clear() {
        beyond_frame_ = 0;
        ends_.clear();
        ordered_ = 0;
    }

    /// Releases the slots whose particles have died by `time`.
    void free_until(double time) {
        for (auto end = ends_.begin() + ordered_; end != ends_.end();)
            std::ranges::push_heap(ends_.begin(), ++end, std::greater<>());
        while (!ends_.empty() && is_dead(ends_.front(), time)) {
            std::ranges::pop_heap(ends_, std::greater<>());
            ends_.pop_back();
        }
        ordered_ = std::ssize(ends_);
    }
    /// Returns when the next slot is released, or infinity if none is within the frame.
    double next_end() {
        free_until(-infinity);
        if (ends_.empty()) return infinity;
        return ends_.front();
    }

private:
    double horizon_;
    std::uint64_t beyond_frame_ = 0;
    std::vector<double> ends_;
    std::ptrdiff_t ordered_ = 0;  // This many of the first `ends_` form a heap.
};

}  // namespace mote
