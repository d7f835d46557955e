#pragma once

#include <cstddef>

namespace mote {

inline constexpr std::size_t cache_line = 64;

/// Starts to read memory that will soon be needed.
inline void prefetch_bytes(const void* first, std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += cache_line)
        __builtin_prefetch(static_cast<const char*>(first) + offset);
    asm volatile("");  // Otherwise GCC drops a function that does nothing else, as if it had no effect.
}

/// Prefetches a stretch of memory a part at a time. The processor can wait for only some twenty lines at once, and
/// stalls if it is asked for more.
class IncrementalPrefetcher {
public:
    IncrementalPrefetcher() = default;
    IncrementalPrefetcher(const void* first, std::size_t bytes, std::size_t parts)
        : next_(static_cast<const char*>(first)),
          left_(bytes),
          part_((bytes / parts + cache_line) / cache_line * cache_line) {}

    void prefetch_next() {
        const std::size_t bytes = part_ < left_ ? part_ : left_;
        for (std::size_t offset = 0; offset < bytes; offset += cache_line) __builtin_prefetch(next_ + offset, 0, 2);
        next_ += bytes;
        left_ -= bytes;
    }

private:
    const char* next_ = nullptr;
    std::size_t left_ = 0;
    std::size_t part_ = 0;
};

}  // namespace mote
