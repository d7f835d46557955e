#include "core/math/hash.hpp"
#include "core/runtime/parallel.hpp"
#include "render/surfaces/ray_bvh.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// In the cube from −1 to 1.
Vec3 scattered(std::uint32_t number) {
    const auto along = [&](std::uint32_t axis) { return mix_bits(3 * number + axis + 1) * 0x1p-31 - 1; };
    return {along(0), along(1), along(2)};
}

/// A rippled sheet from −1 to 1 in X and Z, of which every point rises at its own speed.
ShadedMesh rippled_sheet(std::uint32_t side, const Vec3& middle) {
    ShadedMesh mesh;
    for (std::uint32_t i = 0; i < side * side; ++i) {
        const std::uint32_t row = i / side;
        const Vec3 place{2.0 * row / (side - 1) - 1, scattered(i).y / side / 4, 2.0 * (i % side) / (side - 1) - 1};
        mesh.vertices.push_back(
            {(middle + place).as<float>(), {}, Vec3{0, 1 + scattered(i).x / side / 4, 0}.as<float>(), {}});
        if (row == 0 || i % side == 0) continue;
        mesh.triangles.push_back({i, i - 1, i - side});
        mesh.triangles.push_back({i - 1, i - side - 1, i - side});
    }
    return mesh;
}

TEST(RayBvh, FindsWhatTestingEveryTriangleFinds) {
    for (const std::uint32_t count : {0U, 1U, 9U, 1500U}) {
        ShadedMesh mesh;
        for (std::uint32_t i = 0; i < 3 * count; ++i) {
            const double size = i / 3 % 50 == 0 ? 1 : (i / 3 % 50 == 1 ? 0 : 0.1);
            mesh.vertices.push_back({(scattered(i / 3) + scattered(9000 + i) * size).as<float>(),
                                     {},
                                     (scattered(20000 + i) * size).as<float>(),
                                     {}});
            if (i % 3 == 2) mesh.triangles.push_back({i - 2, i - 1, i});
        }
        const RayBvh tree(mesh, 0.5F);
        int hits = 0;
        for (std::uint32_t i = 0; i < 300; ++i) {
            const Ray ray{scattered(40000 + i), i % 10 == 0 ? Vec3{0, -1, 0} : normalized(scattered(50000 + i))};
            const auto time = static_cast<float>(scattered(i).z / 2);
            RayBvh::Hit nearest{1.5, count};
            for (std::uint32_t index = 0; index < count; ++index) {
                const Triangle triangle = tree.triangle(index, time);
                const double distance = -triangle.signed_distance(ray.origin) / dot(triangle.normal, ray.direction);
                if (distance > 0 && distance < nearest.distance && triangle.covers(ray.at(distance), 0))
                    nearest = {distance, index};
            }
            const RayBvh::Hit found = tree.intersect(ray, 1.5, time, false).value_or(RayBvh::Hit{1.5, count});
            EXPECT_EQ(found.triangle, nearest.triangle);
            EXPECT_NEAR(found.distance, nearest.distance, 1e-10);
            EXPECT_EQ(tree.intersect(ray, 1.5, time, true).has_value(), nearest.triangle < count);
            hits += nearest.triangle < count ? 1 : 0;
        }
        EXPECT_GE(hits, count / 20);
    }
}

TEST(RayBvh, ASweepTooLongForAFloatDoesNoHarm) {
    ShadedMesh mesh = rippled_sheet(5, {});
    for (ShadedMesh::Vertex& vertex : mesh.vertices) vertex.velocity.x = 3e38F;
    EXPECT_FALSE(RayBvh(mesh, 2).intersect({{0, 1, 0}, {0, -1, 0}}, 0.5, 0, false));
}

TEST(RayBvh, ClothThatLiesExactlyOnAFloorCoversIt) {
    const Image image = picture(clock(0) + R"(emitters:
  a: {shape: {type: grid, size: [9, 9], count: [7, 7]}, springs: {stiffness: 1}}
planes: {floor: {material: {color: 0}}}
camera: {position: [0.1, 2, 1], look_at: [0, 0, 0], resolution: [16, 12]}
looks: {cloth: {material: {color: 0, emission: 1}}})");
    for (const Float4 pixel : image.pixels) EXPECT_NEAR(pixel[0], 1, 1e-5);
}

TEST(RayBvh, NoRaySlipsThroughACornerOrAnEdgeAndThreadsChangeNoHit) {
    for (const Vec3& middle : {Vec3{}, Vec3{3000, -200, 10}}) {
        constexpr std::uint32_t side = 150;
        const ShadedMesh mesh = rippled_sheet(side, middle);
        const auto hits_on = [&](int threads) {
            std::vector<std::uint32_t> hits;
            with_threads(threads, [&] {
                const RayBvh tree(mesh, 0.25F);
                for (std::uint32_t i = 0; i < mesh.triangles.size(); i += 7) {
                    const auto time = static_cast<float>(scattered(i).z / 4);
                    const Corners corners = tree.triangle(i, time).corners;
                    const Vec3 target = lerp(corners[0], corners[1], i % 2 * 0.37);
                    if (max_component(abs(target - middle)) > 0.99) continue;
                    const Vec3 direction = normalized(Vec3{0, -2, 0} + scattered(i) * (i % 3 * 0.2));
                    const auto hit = tree.intersect({target - direction * 40, direction}, infinity, time, false);
                    ASSERT_NEAR(hit.value_or(RayBvh::Hit{}).distance, 40, 1e-6) << i;
                    hits.push_back(hit.value_or(RayBvh::Hit{}).triangle);
                }
            });
            return hits;
        };
        const std::vector<std::uint32_t> hits = hits_on(1);
        EXPECT_GT(hits.size(), 1000U);
        EXPECT_EQ(hits, hits_on(4));
    }
}

}  // namespace
}  // namespace mote::test
