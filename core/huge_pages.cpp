#include "core/huge_pages.hpp"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <new>
#include <utility>

#include "core/prefetch.hpp"

namespace mote {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::align_val_t line_aligned{cache_line};

#ifdef __SANITIZE_ADDRESS__
constexpr bool needs_single_items = true;  // So that each is guarded.
#else
constexpr bool needs_single_items = false;
#endif

std::size_t offset_in_page(const void* place) { return std::bit_cast<std::uintptr_t>(place) % huge_page; }

char* map_huge_page() {
    void* const memory = mmap(nullptr, 2 * huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    // The upper one, which adjoins the last and merges with it: a process may have only 65,530 mappings.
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

/// The head of a page, before its items.
struct alignas(cache_line) Slabs::Slab {
    Shelf* shelf;
    Slab* next = nullptr;
    Slab* previous = nullptr;
    void* returned = nullptr;  // Each holds the address of the next.
    std::size_t cut = sizeof(Slab);
    std::size_t in_use = 0;

    bool has_room(std::size_t bytes) const { return returned != nullptr || cut + bytes <= huge_page; }
    void link() {
        previous = nullptr;
        next = std::exchange(shelf->with_room, this);
        if (next != nullptr) next->previous = this;
    }
    void unlink() const {
        (previous != nullptr ? previous->next : shelf->with_room) = next;
        if (next != nullptr) next->previous = previous;
    }
};

void* Slabs::take() {
    if (needs_single_items) return ::operator new(item_bytes_, line_aligned);
    static std::atomic<std::size_t> threads = 0;
    thread_local const std::size_t thread = threads++;
    Shelf& shelf = shelves_[thread % shelves_.size()];
    const std::lock_guard lock(shelf.mutex);
    if (shelf.with_room == nullptr) (new (map_huge_page()) Slab{&shelf})->link();
    Slab& slab = *shelf.with_room;
    void* const item = slab.returned != nullptr
                           ? std::exchange(slab.returned, *static_cast<void**>(slab.returned))
                           : reinterpret_cast<char*>(&slab) + std::exchange(slab.cut, slab.cut + item_bytes_);
    ++slab.in_use;
    if (!slab.has_room(item_bytes_)) slab.unlink();
    return item;
}

void Slabs::give_back(void* item) const noexcept {
    if (needs_single_items) return ::operator delete(item, line_aligned);
    Slab& slab = *reinterpret_cast<Slab*>(static_cast<char*>(item) - offset_in_page(item));
    const std::lock_guard lock(slab.shelf->mutex);
    if (!slab.has_room(item_bytes_)) slab.link();
    *static_cast<void**>(item) = std::exchange(slab.returned, item);
    // The shelf's last stays, or one item that comes and goes would cost a page each time.
    if (--slab.in_use > 0 || (slab.next == nullptr && slab.previous == nullptr)) return;
    slab.unlink();
    munmap(&slab, huge_page);
}

}  // namespace mote
