#pragma once

// Huge pages (2 MB) take a third of the time to touch first, and spare scattered reads most page-table walks.

#include <array>
#include <cstddef>
#include <mutex>

namespace mote {

/// Asks for huge pages wherever whole ones fit into `memory`, which should not have been touched yet.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Allocates many objects of one size, a few kilobytes each, from huge pages.
class SlabAllocator {
public:
    explicit constexpr SlabAllocator(std::size_t item_bytes) noexcept : item_bytes_((item_bytes + 63) / 64 * 64) {}

    /// Returns an item aligned to 64 bytes. Throws std::bad_alloc.
    void* allocate();
    void deallocate(void* item) const noexcept;

private:
    struct Slab;
    /// A list of slabs with free space. Threads use different shards, so that they neither wait for a lock nor clear
    /// the same new page.
    struct Shard {
        std::mutex mutex;
        Slab* partial_slabs = nullptr;
    };

    std::size_t item_bytes_;
    std::array<Shard, 32> shards_{};
};

/// A base class that makes `new T` allocate from a SlabAllocator.
template <class T>
struct SlabAllocated {
    static void* operator new(std::size_t /*bytes*/) { return allocator().allocate(); }
    static void operator delete(void* item) { allocator().deallocate(item); }

private:
    static SlabAllocator& allocator() {
        static SlabAllocator own(sizeof(T));
        return own;
    }
};

}  // namespace mote
