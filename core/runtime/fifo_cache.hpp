#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "core/runtime/parallel.hpp"

namespace mote {

/// A thread-safe cache of the last few values made, such as one for each frame. It evicts the oldest first.
template <class T>
class FifoCache {
public:
    explicit FifoCache(std::size_t capacity = 4) : capacity_(capacity) {}

    template <class Make>
    std::shared_ptr<const T> get(int key, Make make) const {
        const std::scoped_lock lock(mutex_);
        const auto known = std::ranges::find(entries_, key, &Entry::first);
        if (known != entries_.end()) return known->second;
        if (entries_.size() == capacity_) entries_.pop_front();
        run_isolated([&] { entries_.emplace_back(key, std::make_shared<const T>(make())); });
        return entries_.back().second;
    }

private:
    using Entry = std::pair<int, std::shared_ptr<const T>>;

    std::size_t capacity_;
    mutable std::mutex mutex_;
    mutable std::deque<Entry> entries_;
};

}  // namespace mote
