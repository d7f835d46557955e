#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>

#include "core/runtime/parallel.hpp"

namespace mote {

/// A view of a frame's column for random access. If all its values are the same, as they often are, every read goes to
/// the first value and none misses the cache.
template <class T>
class GatherColumn {
public:
    explicit GatherColumn(std::span<const T> values) : values_(values.data()) {
        std::atomic<bool> varies = false;
        parallel_chunks(values.empty() ? 0 : values.size() - 1, 1 << 16, [&](std::size_t begin, std::size_t end) {
            const auto bytes = std::as_bytes(values.subspan(begin, end - begin + 1));
            if (!varies && std::memcmp(bytes.data(), &bytes[sizeof(T)], bytes.size() - sizeof(T)) != 0) varies = true;
        });
        mask_ = varies ? ~std::size_t{0} : 0;
    }

    const T& operator[](std::size_t particle) const { return values_[particle & mask_]; }
    bool varies() const { return mask_ != 0; }

private:
    const T* values_;
    std::size_t mask_;
};

}  // namespace mote
