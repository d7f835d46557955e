#include "core/geometry/neighbour_grid.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

TEST(NeighbourGrid, CountsAsASearchOfEveryPointDoes) {
    std::mt19937 generator(3);
    const auto within = [&](const Vec3& reach) {
        std::uniform_real_distribution<double> unit(-1, 1);
        return Vec3{unit(generator), unit(generator), unit(generator)} * reach;
    };
    // The rows are full, gappy or nearly empty, and two points lie beyond the outermost cells.
    for (const std::size_t count : {0, 1, 60, 600, 6000}) {
        std::vector<Vec3> points(count);
        for (Vec3& point : points) point = within({2, 0.3, 0.3});
        if (count > 1) points.insert(points.end(), {{1e7, 0, 0}, {-1e7, 0, 0}});
        const NeighbourGrid grid(points, 0.1);
        for (int query = 0; query < 200; ++query) {
            const Vec3 centre = query == 0 ? Vec3{1e7, 0, 0} : within({2.5, 0.4, 0.4});
            const double radius = query % 2 == 0 ? 0.1 : 0.45;
            const auto expected = std::ranges::count_if(
                points, [&](const Vec3& point) { return length_squared(point - centre) <= square(radius); });
            ASSERT_EQ(grid.count_within(centre, radius), static_cast<double>(expected)) << count << " " << query;
        }
    }
}

}  // namespace
}  // namespace mote::test
