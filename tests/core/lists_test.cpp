#include "core/geometry/bounds.hpp"
#include "core/geometry/spatial_order.hpp"
#include "core/math/hash.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

TEST(ParallelLists, FilterAndSortAsOneThreadWould) {
    struct Item {
        std::uint32_t key, origin;
        bool operator==(const Item&) const = default;
    };
    const auto keeps = [](std::size_t i) { return i % 7 != 3; };
    const auto make = [](std::size_t i) {
        return Item{mix_bits(static_cast<std::uint32_t>(i)) % 1000, static_cast<std::uint32_t>(i)};
    };
    for (const std::size_t count :
         {std::size_t{0}, std::size_t{1}, parallel_grain_size + 1400, 6 * parallel_grain_size + 5}) {
        Buffer<Item> expected;
        for (std::size_t i = 0; i < count; ++i) {
            if (keeps(i)) expected.push_back(make(i));
        }
        Buffer<Item> items = parallel_map_if(count, keeps, make);
        EXPECT_TRUE(items == expected) << count;
        std::ranges::stable_sort(expected, {}, &Item::key);
        parallel_stable_sort(items, &Item::key);
        EXPECT_TRUE(items == expected) << count;
    }
}

TEST(SpatialOrder, SharedSplitsKeepEveryPointAndSeparateTheRuns) {
    // Few different coordinates put many points on each plane.
    for (const std::uint32_t steps : {1U, 3U, 100000U}) {
        const auto ordered_on = [&](int threads) {
            Buffer<IndexedPoint> points = parallel_map(100000, [&](std::size_t i) {
                const auto index = static_cast<std::uint32_t>(i);
                const auto along = [&](std::uint32_t axis) { return mix_bits(3 * index + axis) % steps; };
                return IndexedPoint{Vector3<std::uint32_t>{along(0), along(1), along(2)}.as<float>(), index};
            });
            with_threads(threads, [&] { sort_spatially(points, SplitMethod::shared); });
            return points;
        };
        Buffer<IndexedPoint> points = ordered_on(1);
        EXPECT_TRUE(std::ranges::equal(points, ordered_on(3), {}, &IndexedPoint::index, &IndexedPoint::index));
        std::vector<Bounds> runs(chunk_count(points.size(), 4096));
        for (std::size_t i = 0; i < points.size(); ++i) runs[i / 4096].add(points[i].position.as<double>());
        for (std::size_t i = 0; i < runs.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) EXPECT_LE(runs[i].overlap(runs[j]), 0);
        }
        std::ranges::sort(points, {}, &IndexedPoint::index);
        for (std::size_t i = 0; i < points.size(); ++i) ASSERT_EQ(points[i].index, i);
    }
}

}  // namespace
}  // namespace mote::test
