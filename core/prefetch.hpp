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

}  // namespace mote
