#include "sim/colliders/shapes/collider_factory.hpp"
#include "tests/support/lumpy_ball.hpp"

namespace mote::test {
namespace {

constexpr const char* unit_square_obj = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4\n";
constexpr const char* floor_mesh = "floor: {shape: {type: mesh, file: square.obj}, scale: 20}";
constexpr const char* ground_box = "ground: {shape: {type: box, size: [20, 0.5, 20]}, position: [0, -0.25, 0]}";

/// Solids a metre wide, of every kind that has its own way of pushing particles out.
constexpr std::array solids{"shape: box", "shape: box, contact: radius",
                            "shape: box, rotation: {keys: {0: [0, 0, 0], 99: [0, 1, 0]}}",
                            "shape: {type: sphere, radius: 0.5}", "shape: {type: cylinder, radius: 0.5}"};

Frame last_of(int frames, const std::string& colliders, const std::string& emitters,
              const std::string& forces = "gravity: {}") {
    return last_frame(clock(frames, 2) + fmt::format("forces: {{{}}}\ncolliders: {{{}}}\nemitters: {{{}}}\n", forces,
                                                     colliders, emitters),
                      {{"square.obj", unit_square_obj}, {"cube.obj", cube_obj}});
}

template <class Test>
std::ptrdiff_t count_where(const Frame& frame, Test test) {
    return std::ranges::count_if(frame.position, test);
}

std::ptrdiff_t count_below(const Frame& frame, float height) {
    return count_where(frame, [&](const Vec3f& p) { return p.y < height; });
}

TEST(Depenetration, AColliderThatIsClearOfABoxMovesNoParticleInIt) {
    const double sine = std::sqrt(0.5);
    const Pose pose{{30, 2, -1}, {sine, sine, 0}, {-sine, sine, 0}, {0, 0, 1}, {0.5, 0.2, 0.1}};
    const ColliderSurface by_radius{.adhesion = {}, .contact = ContactMode::radius, .canvas = {}};
    const std::array colliders{make_plane_collider({pose.position, pose.y_axis}, {}), make_box_collider(pose, {}),
                               make_ellipsoid_collider(pose, false, {}), make_ellipsoid_collider(pose, true, {}),
                               make_plane_collider({pose.position, pose.y_axis}, by_radius)};
    for (std::size_t kind = 0; kind < colliders.size(); ++kind) {
        int clear = 0;
        // The boxes begin on a lattice of 5 cm, so some end exactly on the surface.
        for (int i = 0; i < 25 * 25 * 25; ++i) {
            const std::array cell{i % 25 - 12, i / 25 % 25 - 12, i / 625 - 12};
            const Vec3 low = pose.position + Vec3{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]} * 0.05;
            const Bounds box{low, low + Vec3{0.1, 0.05, 0.15}};
            if (!colliders[kind]->is_clear_of(box)) continue;
            ++clear;
            for (int corner = 0; corner < 8; ++corner) {
                Vec3 place = box.low;
                for (int axis = 0; axis < 3; ++axis) place[axis] += (corner >> axis & 1) * box.size()[axis];
                PenetratingParticle particle{place, {}, {}, SweepInstant::leaving(0, 0.1, 0)};
                ASSERT_FALSE(colliders[kind]->depenetrate(particle, 0)) << kind << ' ' << i;
            }
        }
        EXPECT_EQ(clear > 1000, kind < 3) << kind;
    }
}

TEST(Depenetration, ASolidOnAMeshFloorLetsNewbornsOutAboveIt) {
    for (const std::string solid : solids) {
        // The second emitter lies on the floor itself, and the second force lifts.
        for (const char* place : {"shape: {type: box, size: [2, 0.2, 2]}, position: [0, 0.11, 0]",
                                  "shape: {type: rectangle, size: [2, 2]}, velocity: [0, 0.1, 0]"}) {
            for (const char* forces : {"gravity: {}", "gravity: {acceleration: [0, 1, 0]}"}) {
                const Frame frame = last_of(2, "crate: {" + solid + ", position: [0, 0.3, 0]}, " + floor_mesh,
                                            fmt::format("a: {{burst: 400, {}}}", place), forces);
                ASSERT_EQ(frame.count, 400U);
                EXPECT_EQ(count_below(frame, 0), 0) << solid << place << forces;
                EXPECT_EQ(count_beyond(frame, {0, 0.3, 0}, 0.499), 400) << solid << place << forces;
            }
        }
    }
}

TEST(Depenetration, ASolidInTheCornerOfATankLetsNewbornsOutWithinIt) {
    for (const std::string solid : solids) {
        for (const char* contact : {"center", "radius"}) {
            const Frame frame =
                last_of(1,
                        fmt::format("crate: {{{}, position: [0.7, 0.7, 0.7]}}, "
                                    "tank: {{shape: {{type: mesh, file: cube.obj}}, scale: 2, contact: {}}}",
                                    solid, contact),
                        "a: {burst: 400, shape: {type: box, size: [0.5, 0.5, 0.5]}, position: [0.74, 0.74, 0.74]}");
            EXPECT_EQ(count_where(frame, [](const Vec3f& p) { return max_component(abs(p)) < 1; }), 400)
                << solid << contact;
            EXPECT_EQ(count_beyond(frame, {0.7, 0.7, 0.7}, 0.499), 400) << solid << contact;
        }
    }
}

TEST(Depenetration, RoundSolidsThatLeaveNoRoomPressNothingThroughATank) {
    const std::string mesh = "shape: {type: mesh, file: cube.obj}, scale: 2";
    const std::string bowl = "shape: sphere, inside: true, scale: 1.7";
    for (const char* filling :
         {"a: {shape: sphere, position: [0.08, -0.83, -0.17], scale: 1.5}, "
          "b: {shape: sphere, position: [-0.25, -0.88, -0.27], scale: 1.7}, "
          "c: {shape: cylinder, position: [0.27, -0.43, 0.02], scale: 2.33, rotation: [-88, -6, -54]}, "
          "d: {shape: sphere, position: [-0.77, 0.54, 0.2], scale: 1.55, contact: radius}",
          "a: {shape: capsule, position: [0.37, -0.8, 0.03], scale: 1.65}, "
          "b: {shape: sphere, position: [-0.06, -1.1, 0.02], scale: 1.89, contact: radius}",
          "a: {shape: sphere, position: [0.3, 0, 0], scale: 2.3}, b: {shape: sphere, position: [-0.2, 0.4, 0], scale: "
          "2.3}"}) {
        for (const std::string& tank : {mesh, mesh + ", contact: radius", bowl}) {
            const Frame frame = last_of(
                24, fmt::format("tank: {{{}}}, {}", tank, filling),
                "a: {burst: 500, radius: 0.01, shape: {type: box, size: [1.9, 1.9, 1.9]}, direction: random, speed: 2}",
                "gravity: {acceleration: [-4.5, 0.7, 6.4]}");
            const auto is_inside = [&](const Vec3f& p) {
                return tank == bowl ? length(p) < 1.7F : max_component(abs(p)) < 1;
            };
            EXPECT_EQ(count_where(frame, is_inside), 500) << tank << filling;
        }
    }
}

TEST(Depenetration, AMovingTankKeepsWhatLiesStillInASolid) {
    for (const std::string solid : solids) {
        const Frame frame =
            last_of(12,
                    "tank: {shape: {type: mesh, file: cube.obj}, position: {keys: {0: [0, 0, 0], 0.5: [0.5, 0, 0]}}}, "
                    "rock: {" +
                        solid + ", scale: 9}",
                    "a: {burst: 100, shape: {type: box, size: [0.9, 0.9, 0.9]}}", "");
        EXPECT_EQ(count_where(frame,
                              [](const Vec3f& p) {
                                  return max_component(abs(p - Vec3f{0.5F, 0, 0})) < 0.5F;
                              }),
                  100)
            << solid;
    }
}

TEST(Depenetration, WhatIsBornInTheGroundUnderARugOrACrateComesOutOnTop) {
    for (const std::string ground :
         {ground_box, "plinth: {shape: {type: box, size: [2, 4, 2]}, position: [0, -2, 0]}"}) {
        for (const char* cover : {"shape: {type: mesh, file: square.obj}", "shape: {type: circle, radius: 0.9}",
                                  "shape: box, position: [0, 0.5, 0]"}) {
            for (const char* emitter :
                 {"shape: {type: box, size: [1, 0.2, 1]}", "shape: rectangle, velocity: [0, -1, 0]",
                  "shape: rectangle, position: [0, 0.005, 0], each_step: 'position += [0, -0.01, 0]'"}) {
                const Frame frame = last_of(2, fmt::format("cover: {{{}}}, {}", cover, ground),
                                            fmt::format("a: {{burst: 200, {}}}", emitter), "");
                EXPECT_EQ(count_below(frame, 0), 0) << ground << cover << emitter;
            }
        }
    }
}

TEST(Depenetration, APillarLetsNewbornsOutUnderTheCeiling) {
    for (const std::string ceiling :
         {floor_mesh, "ceiling: {shape: {type: box, size: [9, 0.02, 9]}, position: [0, 0.01, 0]}"}) {
        const Frame frame =
            last_of(1, ceiling + ", pillar: {shape: {type: box, size: [1, 3, 1]}, position: [0, -1.5, 0]}",
                    "a: {burst: 200, shape: {type: box, size: [0.8, 0.1, 0.8]}, position: [0, -0.06, 0]}", "");
        EXPECT_EQ(count_below(frame, 0), 200) << ceiling;
        EXPECT_EQ(count_where(frame, [](const Vec3f& p) { return max(std::abs(p.x), std::abs(p.z)) < 0.5F; }), 0)
            << ceiling;
    }
}

TEST(Depenetration, ASheetThatReadsTheRadiusPushesNothingThroughAnother) {
    const Frame frame =
        last_of(2,
                std::string("ramp: {shape: {type: mesh, file: square.obj}, rotation: [0, 0, 20], contact: radius}, ") +
                    floor_mesh,
                "a: {burst: 400, radius: 0.1, shape: {type: rectangle, size: [0.5, 0.5]}, position: [0.3, 0, 0]}");
    EXPECT_EQ(count_below(frame, 0), 0);
}

TEST(Depenetration, AChildsShapeStaysOnItsParentsSide) {
    for (const std::string floor : {floor_mesh, "floor: {shape: {type: box, size: [20, 0.01, 20]}}",
                                    "floor: {shape: {type: circle, radius: 9}}"}) {
        const auto count_under = [&](double offset) {
            const Frame frame = last_of(8, floor,
                                        fmt::format("a: {{burst: 20, shape: box, position: [0, 0.6, 0], velocity: [0, "
                                                    "-5, 0], on_collision: {{emit: b, count: 20}}}}, "
                                                    "b: {{shape: {{type: sphere, radius: 0.1}}, position: [0, {}, 0]}}",
                                                    offset));
            EXPECT_EQ(frame.count, 420U) << floor;
            return count_below(frame, 0);
        };
        EXPECT_EQ(count_under(0), 0) << floor;
        EXPECT_EQ(count_under(-0.05), 0) << floor;
        EXPECT_EQ(count_under(-0.2), 400) << floor;
    }
}

TEST(Depenetration, AChildsShapeReachesRoundASmallObstacle) {
    const Frame frame = last_of(
        0, "ball: {shape: {type: sphere, radius: 0.2}, position: [0.3, 0, 0]}",
        "a: {burst: 1, on_birth: {emit: b, count: 500}}, b: {shape: {type: sphere, radius: 3}, emit_from: surface}",
        "");
    EXPECT_EQ(count_beyond(frame, {}, 2.999), 500);
}

TEST(Depenetration, NoChildIsBornBehindAThinSolidThatKills) {
    const Frame frame = last_of(0, "floor: {shape: {type: box, size: [9, 0.01, 9]}, response: kill}",
                                "a: {burst: 1, position: [0, 0.02, 0], on_birth: {emit: b, count: 500}}, b: {shape: "
                                "{type: sphere, radius: 0.2}}",
                                "");
    EXPECT_GT(frame.count, 250U);
    EXPECT_EQ(count_below(frame, 0), 0);
}

TEST(Depenetration, NoChildPassesUnderAWallThatStandsOnABoundary) {
    const Frame frame = last_of(
        3, "tank: {shape: box, inside: true}, wall: {shape: rectangle, rotation: [0, 0, 90]}",
        "a: {burst: 50, shape: {type: rectangle, size: [0.08, 0.6]}, position: [-0.05, -0.2, 0], velocity: [0, -5, 0], "
        "on_collision: {emit: b, count: 20}}, b: {shape: {type: sphere, radius: 0.1}}");
    EXPECT_EQ(count_where(frame, [](const Vec3f& p) { return p.x < 0; }), 1050);
}

TEST(Depenetration, AFlatShapeThatIsLiftedALittleStaysInItsParentsTank) {
    for (const char* shape : {"{type: circle, radius: 0.1}", "{type: rectangle, size: [0.2, 0.2]}"}) {
        const Frame frame =
            last_of(4, "tank: {shape: {type: mesh, file: cube.obj}}",
                    fmt::format("a: {{burst: 100, direction: random, speed: 5, on_collision: {{emit: b, "
                                "count: 10}}}}, b: {{shape: {}, position: [0.01, 0.01, 0]}}",
                                shape));
        EXPECT_GT(frame.count, 1000U) << shape;
        EXPECT_EQ(count_where(frame, [](const Vec3f& p) { return max_component(abs(p)) > 0.5F; }), 0) << shape;
    }
}

/// Returns the bounds of the last `count` particles of a frame.
Bounds bounds_of_last(const Frame& frame, std::size_t count) {
    Bounds bounds;
    for (const Vec3f& p : std::span(frame.position).last(count)) bounds.add(p.as<double>());
    return bounds;
}

TEST(Depenetration, AChildOfJellyIsMovedWholeOntoItsParentsSide) {
    const std::string corner = "tank: {shape: {type: mesh, file: cube.obj}, position: [0.45, 0.5, 0.45]}";
    const std::string plank =
        "plank: {shape: {type: mesh, file: cube.obj}, scale: [0.15, 1, 3], position: [0, -0.5, 0]}";
    for (const std::string& obstacle : {std::string(floor_mesh), corner, plank}) {
        const Frame frame = last_of(0, obstacle,
                                    "a: {burst: 1, position: [0, 0.02, 0], on_birth: {emit: b, count: 2000}}, "
                                    "b: {shape: {type: box, size: [0.2, 0.2, 0.2]}, matter: elastic}",
                                    "");
        ASSERT_EQ(frame.count, 2001U);
        const Bounds bounds = bounds_of_last(frame, 2000);
        EXPECT_GT(min_component(bounds.size()), 0.195) << obstacle;
        EXPECT_GE(bounds.low.y, 0) << obstacle;
        EXPECT_LT(bounds.low.y, 0.05) << obstacle;
        EXPECT_GE(min(bounds.low.x, bounds.low.z), obstacle == corner ? -0.05 : -0.101) << obstacle;
    }
}

TEST(Depenetration, JellyIsLiftedWholeOutOfACrateAndStaysOnTheFloor) {
    const char* const jelly = "shape: {type: box, size: [0.2, 0.2, 0.2]}, fill: {spacing: 0.025}, matter: elastic";
    for (const std::string floor : {floor_mesh, "room: {shape: box, inside: true, scale: 8, position: [0, 4, 0]}"}) {
        for (const double x : {0.0, 0.4, 0.5, 0.55}) {
            const Frame frame = last_of(0, "crate: {shape: box, position: [0, 0.5, 0]}, " + floor,
                                        fmt::format("a: {{{}, position: [{}, 0.1, 0]}}", jelly, x), "");
            ASSERT_EQ(frame.count, 512U);
            const Bounds bounds = bounds_of_last(frame, 512);
            EXPECT_LT(max_component(abs(bounds.size() - Vec3::all(0.175))), 1e-4) << floor << x;
            EXPECT_NEAR(bounds.low.y, 0.0125, 0.0125) << floor << x;
            EXPECT_LT(bounds.overlap(Bounds::around({0, 0.5, 0}, Vec3::all(0.5))), 0) << floor << x;
        }
    }
}

}  // namespace
}  // namespace mote::test
