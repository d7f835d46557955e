#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace mote {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
    UninitializedAllocator() = default;
    template <class U>
    explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

    template <class U>
    void construct(U* place) {
        ::new (static_cast<void*>(place)) U;
    }
};

/// A vector whose `resize` leaves new elements unset, so that a large array is first touched by the
/// parallel loop that fills it.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace mote
