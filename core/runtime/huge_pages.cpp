#include "core/runtime/huge_pages.hpp"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <new>
#include <utility>

#include "core/simd/prefetch.hpp"

namespace mote {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::align_val_t line_aligned{cache_line};

#ifdef __SANITIZE_ADDRESS__
constexpr bool bypasses_slabs = true;  // AddressSanitizer can then guard each item.
#else
constexpr bool bypasses_slabs = false;
#endif

std::size_t offset_in_page(const void* place) { return std::bit_cast<std::uintptr_t>(place) % huge_page; }

char* map_huge_page() {
    void* const memory = mmap(nullptr, 2 * huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    // Keeps the upper aligned page, which adjoins the previous mapping and merges with it: a process may have only
    // 65,530 mappings.
    const std::size_t above = offset_in_page(memory);
    char* const page = static_cast<char*>(memory) + huge_page - above;
    munmap(memory, huge_page - above);
    if (above > 0) munmap(page + huge_page, above);
    prefer_huge_pages(page, huge_page);
    return page;
}

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) {
    const std::size_t lead = (huge_page - offset_in_page(memory)) % huge_page;
    if (bytes >= lead + huge_page)
        madvise(static_cast<char*>(memory) + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
}

/// The header of a huge page, which precedes its items.
struct alignas(cache_line) SlabAllocator::Slab {
    Shard* shard;
    Slab* next = nullptr;
    Slab* previous = nullptr;
    void* free_list = nullptr;  // Each free item holds the address of the next.
    std::size_t bump_offset = sizeof(Slab);
    std::size_t in_use = 0;

    bool has_room(std::size_t bytes) const { return free_list != nullptr || bump_offset + bytes <= huge_page; }
    void link() {
        previous = nullptr;
        next = std::exchange(shard->partial_slabs, this);
        if (next != nullptr) next->previous = this;
    }
    void unlink() const {
        (previous != nullptr ? previous->next : shard->partial_slabs) = next;
        if (next != nullptr) next->previous = previous;
    }
};

void* SlabAllocator::allocate() {
    if (bypasses_slabs) return ::operator new(item_bytes_, line_aligned);
    static std::atomic<std::size_t> threads = 0;
    thread_local const std::size_t thread = threads++;
    Shard& shard = shards_[thread % shards_.size()];
    const std::lock_guard lock(shard.mutex);
    if (shard.partial_slabs == nullptr) (new (map_huge_page()) Slab{&shard})->link();
    Slab& slab = *shard.partial_slabs;
    void* const item = slab.free_list != nullptr ? std::exchange(slab.free_list, *static_cast<void**>(slab.free_list))
                                                 : reinterpret_cast<char*>(&slab) +
                                                       std::exchange(slab.bump_offset, slab.bump_offset + item_bytes_);
    ++slab.in_use;
    if (!slab.has_room(item_bytes_)) slab.unlink();
    return item;
}

void SlabAllocator::deallocate(void* item) const noexcept {
    if (bypasses_slabs) return ::operator delete(item, line_aligned);
    Slab& slab = *reinterpret_cast<Slab*>(static_cast<char*>(item) - offset_in_page(item));
    const std::lock_guard lock(slab.shard->mutex);
    if (!slab.has_room(item_bytes_)) slab.link();
    *static_cast<void**>(item) = std::exchange(slab.free_list, item);
    // A shard's last slab stays mapped, or one item that comes and goes would cost a page each time.
    if (--slab.in_use > 0 || (slab.next == nullptr && slab.previous == nullptr)) return;
    slab.unlink();
    munmap(&slab, huge_page);
}

}  // namespace mote
