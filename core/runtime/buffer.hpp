#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/runtime/huge_pages.hpp"

namespace mote {

/// An allocator that leaves plain elements uninitialised, and asks for huge pages.
template <class T>
struct UninitializedAllocator : std::allocator<T> {
    UninitializedAllocator() = default;
    template <class U>
    explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        T* const memory = std::allocator<T>::allocate(count);
        prefer_huge_pages(memory, count * sizeof(T));
        return memory;
    }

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
