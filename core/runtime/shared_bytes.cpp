#include "core/runtime/shared_bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/runtime/memory.hpp"

namespace mote {

SharedBytes::SharedBytes(std::size_t size, std::size_t item_bytes) : size_(size * item_bytes) {
    constexpr std::size_t page_alignment = std::size_t{1} << 21U;
    const double wanted = static_cast<double>(size) * static_cast<double>(item_bytes);
    const bool is_large = wanted >= 2 * page_alignment;
    if (is_large && wanted > memory_limit())
        throw Error("needs {}, more than {}", describe_bytes(wanted), describe_memory_limit());
    void* memory = nullptr;
    if (posix_memalign(&memory, is_large ? page_alignment : alignof(std::max_align_t),
                       std::max<std::size_t>(size_, 1)) != 0)
        throw std::bad_alloc();
    data_.reset(static_cast<char*>(memory), std::free);
    // Faulting small pages in takes longer than reading a cached file into them.
    if (is_large) madvise(memory, size_, MADV_HUGEPAGE);
}

SharedBytes SharedBytes::copy_of(std::string_view text) {
    SharedBytes bytes(text.size());
    std::ranges::copy(text, bytes.data());
    return bytes;
}

}  // namespace mote
