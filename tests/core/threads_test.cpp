#include <atomic>
#include <cstring>
#include <set>

#include "core/error.hpp"
#include "core/runtime/huge_pages.hpp"
#include "core/runtime/parallel.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

TEST(SideBySide, AFailureCutsNoOtherJobShort) {
    for (const int threads : {1, 4}) {
        std::atomic<int> items = 0;
        const std::array<std::function<void()>, 3> jobs{
            [] { throw Error("first"); }, [&] { parallel_for(5000, [&](std::size_t /*i*/) { ++items; }); },
            [] { parallel_for(9, [](std::size_t /*i*/) { throw Error("third"); }); }};
        std::vector<std::exception_ptr> failures;
        with_threads(threads, [&] { failures = parallel_invoke(jobs); });
        EXPECT_EQ(items, 5000);
        EXPECT_EQ(error_of([&] { std::rethrow_exception(failures[0]); }), "first");
        EXPECT_FALSE(failures[1]);
        EXPECT_EQ(error_of([&] { std::rethrow_exception(failures[2]); }), "third");
    }
}

TEST(SlabAllocator, ItemsAreAlignedAndApartWhicheverThreadFreesThem) {
    constexpr std::size_t bytes = 18'000;
    static SlabAllocator allocator(bytes);
    std::vector<char*> items(700);
    const auto renew_every = [&](std::size_t stride) {
        parallel_for(items.size() / stride, [&](std::size_t k) {
            const std::size_t i = k * stride;
            if (items[i] != nullptr) allocator.deallocate(items[i]);
            items[i] = static_cast<char*>(allocator.allocate());
            std::memset(items[i], static_cast<int>(i % 100), bytes);
        });
    };
    for (const int stride : {1, 3, 2}) with_threads(stride + 1, [&] { renew_every(stride); });
    EXPECT_EQ(std::set(items.begin(), items.end()).size(), items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
        EXPECT_EQ(std::bit_cast<std::uintptr_t>(items[i]) % 64, 0U);
        EXPECT_EQ(std::string_view(items[i], bytes).find_first_not_of(static_cast<char>(i % 100)), std::string::npos);
        allocator.deallocate(items[i]);
    }
}

}  // namespace
}  // namespace mote::test
