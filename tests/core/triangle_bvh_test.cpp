#include "core/geometry/mesh/triangle_bvh.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// Small triangles, scattered and tilted at random, and where each corner moves to.
struct TriangleSoup {
    std::mt19937 generator{7};
    TriangleMesh mesh;
    std::vector<Vec3f> from, to;

    double unit() { return std::uniform_real_distribution<double>()(generator); }
    Vec3 within(double reach) { return Vec3{unit() - 0.5, unit() - 0.5, unit() - 0.5} * (2 * reach); }

    TriangleSoup() {
        for (std::uint32_t i = 0; i < 1000; ++i) {
            const Vec3 centre = Vec3{50, 0, 0} + within(1);
            for (int corner = 0; corner < 3; ++corner) {
                from.push_back((centre + within(0.04)).as<float>());
                to.push_back(from.back() + within(0.05).as<float>());
                mesh.vertices.push_back(from.back().as<double>());
            }
            mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
        }
    }
};

TEST(TriangleBvh, FindsEveryTriangleThatASweptBoxTouches) {
    TriangleSoup soup;
    const TriangleBvh still(soup.mesh, {});
    const TriangleBvh deforming(soup.mesh, TriangleBvh::spatial_order(soup.mesh, {}, true), soup.from, soup.to);
    std::vector<std::uint32_t> found;
    for (const TriangleBvh* tree : {&still, &deforming}) {
        for (std::uint32_t trial = 0; trial < 20000; ++trial) {
            // A corner of the box passes through a point of the triangle: within it, on an edge, or at a corner.
            const double fraction = soup.unit();
            const double second = trial % 3 == 0 ? 0 : soup.unit();
            const double third = trial % 3 == 2 ? (1 - second) * soup.unit() : 0;
            const Vec3 point = blend(tree->corners(trial % 1000, fraction), {0, second, third});
            const Vec3 corner = soup.within(trial % 2 == 0 ? 0.02 : 0);
            const Vec3 way = soup.within(0.1);
            const Vec3 start = point - corner - way * soup.unit();
            tree->find({start, start + way, abs(corner), fraction * soup.unit(), lerp(fraction, 1.0, soup.unit())},
                       found);
            ASSERT_EQ(std::ranges::count(found, trial % 1000), 1) << trial;
        }
    }
}

TEST(TriangleBvh, LeavesOutATriangleWhoseBoxAloneIsTouched) {
    const TriangleBvh tree({{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 1, 2}}}, {});
    std::vector<std::uint32_t> found;
    for (const Vec3& point : {Vec3::all(0.2), Vec3::all(0.9)}) {
        tree.find({point, point, Vec3::all(0.1)}, found);
        EXPECT_TRUE(found.empty());
    }
    tree.find({Vec3::all(0.2), Vec3::all(0.9), {}}, found);
    EXPECT_EQ(found.size(), 1U);
}

TEST(TriangleBvh, VouchesForNoBoxThatTouchesAnotherTriangle) {
    TriangleSoup soup;
    // Each triangle is drawn toward the middle, so that many of them are pierced by others.
    for (const auto& [a, b, c] : soup.mesh.triangles) {
        const Vec3 shift = (Vec3{50, 0, 0} - soup.mesh.vertices[a]) * 0.85;
        for (const std::uint32_t corner : {a, b, c}) soup.mesh.vertices[corner] += shift;
    }
    const TriangleBvh tree(soup.mesh, {});
    int vouched = 0;
    int touching = 0;
    for (std::uint32_t trial = 0; trial < 20000; ++trial) {
        const std::uint32_t own = trial % 1000;
        const auto point = [&] {
            return blend(tree.corners(own, 0), {0, soup.unit() / 2, soup.unit() / 2}) + soup.within(0.001);
        };
        const Vec3 from = point();
        const Vec3 to = point();
        const Vec3 corner = soup.within(0.001);
        const bool is_vouched = tree.touches_only(own, {from, to, abs(corner)});
        vouched += is_vouched ? 1 : 0;
        // The path of one corner of the box is tested against every triangle.
        const Vec3 start = from + corner;
        const auto is_pierced = [&](const Triangle& other) {
            const double first = other.signed_distance(start);
            const double last = other.signed_distance(to + corner);
            return &other != &tree.triangles()[own] && first * last < 0 &&
                   other.covers(lerp(start, to + corner, first / (first - last)), 0);
        };
        if (std::ranges::none_of(tree.triangles(), is_pierced)) continue;
        ++touching;
        ASSERT_FALSE(is_vouched) << trial;
    }
    EXPECT_GT(vouched, 500);
    EXPECT_GT(touching, 500);
}

TEST(TriangleBvh, VouchesForTheMiddleOfAFaceAndNotForItsCorner) {
    const TriangleBvh cube(TriangleMesh::cube(), {});
    for (std::uint32_t own = 0; own < 12; ++own) {
        const Corners corners = cube.corners(own, 0);
        const Vec3 middle = blend(corners, Vec3::all(1.0 / 3));
        EXPECT_TRUE(cube.touches_only(own, {middle, lerp(middle, corners[0], 0.5), Vec3::all(0.01)}));
        EXPECT_FALSE(cube.touches_only(own, {middle, corners[0], {}}));
    }
}

TEST(TriangleBvh, VouchesForTheTopOfAThinSlabAndNotForItsBottom) {
    const TriangleBvh slab(TriangleMesh::cube(), {.scale = {10, 0.05, 10}});
    for (std::uint32_t own = 0; own < 12; ++own) {
        if (slab.triangles()[own].normal.y == 0) continue;
        const Vec3 middle = blend(slab.corners(own, 0), Vec3::all(1.0 / 3));
        EXPECT_TRUE(slab.touches_only(own, {middle, middle, Vec3::all(0.01)}));
        EXPECT_FALSE(slab.touches_only(own, {middle, middle, Vec3::all(0.101)}));
    }
}

}  // namespace
}  // namespace mote::test
