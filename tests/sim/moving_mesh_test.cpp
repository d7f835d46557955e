#include "sim/colliders/contact/contact_solver.hpp"
#include "tests/support/lumpy_ball.hpp"

namespace mote::test {
namespace {

FileMap lumpy_balls() {
    FileMap files{{"still.obj", lumpy_ball(0, 0)}};
    for (int frame = 0; frame <= 48; ++frame) files[fmt::format("b.{:02}.obj", frame)] = lumpy_ball(frame / 24.0, 0.08);
    return files;
}

TEST(MovingMeshes, InSteadyMotionActAsStillOnes) {
    // A still mesh has a solver of its own, in closed form. Particles bounce, land, and slide across many edges.
    for (const std::string surface : {"restitution: 0.5, friction: 0", "restitution: 0, friction: 0.1"}) {
        const auto frame_at = [&](double speed) {
            return last_frame(
                clock(18, 8) + gravity +
                    fmt::format(
                        "emitters: {{a: {{burst: 400, shape: {{type: sphere, radius: 0.7}}, velocity: [{}, 0, 0], "
                        "on_collision: {{emit: b, min_speed: 1}}}}, b: {{}}}}\n"
                        "colliders: {{c: {{shape: {{type: mesh, file: still.obj}}, emitters: [a], {}{}}}}}\n",
                        speed, surface, speed == 0 ? "" : ", position: {keys: {0: [0, 0, 0], 1: [2, 0, 0]}}"),
                {{"still.obj", lumpy_ball(0, 0)}});
        };
        const Frame still = frame_at(0);
        const Frame moving = frame_at(2);
        EXPECT_GT(still.count, 700U);
        EXPECT_NEAR(static_cast<double>(moving.count), static_cast<double>(still.count), 2) << surface;
        const double near = mean(400, [&](std::size_t i) {
            return length(moving.position[i] - still.position[i] - Vec3f{1.5, 0, 0}) < 2e-3F ? 1 : 0;
        });
        EXPECT_GT(near, 0.98) << surface;
    }
}

TEST(MovingMeshes, ASplashStaysOnItsParentsSide) {
    const FileMap files = lumpy_balls();
    for (const std::string collider :
         {"shape: {type: mesh, file: still.obj}", "shape: {type: mesh, file: 'b.##.obj'}",
          "shape: {type: mesh, file: still.obj}, rotation: {keys: {0: [0, 0, 0], 2: [40, 20, 10]}}"}) {
        const Frame frame = last_frame(
            clock(30, 4) + gravity + fmt::format("colliders: {{c: {{{}, restitution: 0}}}}\n", collider) +
                "emitters: {a: {burst: 600, shape: {type: sphere, radius: 0.4}, on_collision: {emit: b, min_speed: "
                "0.5}}, b: {direction: random, speed: 1}}\n",
            files);
        EXPECT_GT(frame.count, 1500U);
        EXPECT_EQ(count_beyond(frame, {}, 1.23), 0) << collider;
    }

    const Frame on_lift = last_frame(
        clock(24, 4) + gravity +
        "colliders: {c: {shape: {type: circle, radius: 20}, position: {keys: {0: [0, -1, 0], 1: [0, 0, 0]}}}}\n"
        "emitters: {a: {burst: 200, shape: sphere, on_collision: {emit: b}}, b: {direction: random, speed: 3}}\n");
    EXPECT_GT(on_lift.count, 400U);
    for (const Vec3f& position : on_lift.position) ASSERT_GT(position.y, 0);
}

TEST(MovingMeshes, WhatIsStuckToOneSpawnsOnItsOwnSide) {
    const std::string ball = "shape: {type: mesh, file: 'b.##.obj'}";
    const Frame frame = last_frame(
        clock(40, 2) + gravity +
            fmt::format("colliders: {{c: {{{0}, emitters: [a], response: stick}}, d: {{{0}, emitters: [b]}}}}\n",
                        ball) +
            "emitters: {a: {burst: 300, direction: random, speed: 4, lifetime: {min: 0.5, max: 1}, on_death: {emit: "
            "b}}, b: {}}\n",
        lumpy_balls());
    EXPECT_EQ(frame.count, 300U);
    EXPECT_EQ(count_beyond(frame, {}, 1.23), 0);
}

TEST(MovingMeshes, ALongSlideDoesNotPassUnderAValley) {
    const Frame frame = last_frame(
        clock(26, 1) + "forces: {gravity: {}}\n" +
            "colliders: {c: {shape: {type: mesh, file: 'b.##.obj'}, restitution: 0}}\n"
            "emitters: {a: {burst: 5000, shape: {type: sphere, radius: 0.4}, on_collision: {emit: b, min_speed: 0.5}}, "
            "b: {}}\n",
        lumpy_balls());
    EXPECT_EQ(count_beyond(frame, {}, 1.23), 0);
}

TEST(MovingMeshes, ARemeshedBallFarFromTheOriginKeepsEverything) {
    FileMap files;
    for (int frame = 0; frame <= 36; ++frame)
        files[fmt::format("t.{:02}.obj", frame)] =
            lumpy_ball(frame / 24.0, 0.08, 12 + frame / 5 % 2, 24 + frame / 5 % 3);
    const Frame frame = last_frame(
        clock(36, 2) + gravity +
            "colliders: {c: {shape: {type: mesh, file: 't.##.obj'}, position: [2000, 2000, 0], friction: 0.6}}\n"
            "emitters: {a: {burst: 3000, position: [2000, 2000, 0], shape: {type: sphere, radius: 0.4}, direction: "
            "random, speed: 1}}\n",
        files);
    EXPECT_EQ(count_beyond(frame, {2000, 2000, 0}, 1.23), 0);
}

TEST(MovingMeshes, AFastDrumFarFromTheOriginKeepsEverything) {
    const Frame frame = last_frame(
        clock(34, 2) + "forces: {gravity: {}, noise: {strength: 5}}\n" +
            "colliders: {c: {shape: {type: mesh, file: 'b.##.obj'}, friction: 0.7, restitution: 0.3, roughness: 0.3, "
            "scale: [1, 1.3, 0.8], position: {keys: {0: [500, 500, 0], 2: [502, 500, 0]}}, rotation: {keys: {0: [0, 0, "
            "0], 2: [1500, 500, 750]}, ease: ease_in}}}\n"
            "emitters: {a: {burst: 3000, position: [500, 500, 0], shape: {type: sphere, radius: 0.4}, direction: "
            "random, speed: 3}}\n",
        lumpy_balls());
    EXPECT_EQ(count_beyond(frame, {500 + 34.0 / 24, 500, 0}, 1.6), 0);
}

TEST(MovingMeshes, ASlideThatComesToRestOnAnEdgeDoesNotSwingRoundIt) {
    // These particles slide round a vertex of the drum, and friction all but stops them on a ridge there.
    const Frame frame = last_frame(
        clock(36, 1) + "forces: {gravity: {}}\n" +
            "colliders: {c: {shape: {type: mesh, file: 'b.##.obj'}, friction: 0.7, restitution: 0, scale: [1, 1.3, "
            "0.8], "
            "position: {keys: {0: [0, 0, 0], 2: [2, 0, 0]}}, rotation: {keys: {0: [0, 0, 0], 2: [1500, 500, 750]}}}}\n"
            "emitters: {a: {burst: 40, start: 1.375, position: [2.012580706, 0.706156278, 0.992201038], "
            "shape: {type: sphere, radius: 2e-7}, velocity: [-4.890143021, 19.780798270, -9.947752533]}}\n",
        lumpy_balls());
    EXPECT_EQ(frame.count, 40U);
    EXPECT_EQ(count_beyond(frame, {1.5, 0, 0}, 1.6), 0);
}

TEST(MovingMeshes, WhatIsFlungIntoTheCornersOfADrumStaysInside) {
    struct Drum {
        double x, friction;
        int rings, count;
    };
    // The coarse drum gathers particles at its vertices. The fine one has 32 slivers round each pole to slide across.
    for (const auto& [x, friction, rings, count] : {Drum{0, 0.2, 7, 20}, Drum{30, 0, 16, 100}}) {
        const Frame frame = last_frame(
            clock(48, 1) + "forces: {gravity: {}}\n" +
                fmt::format(
                    "colliders: {{c: {{shape: {{type: mesh, file: drum.obj}}, position: [{0}, {0}, 0], scale: [1, 1.3, "
                    "0.8], "
                    "friction: {1}, restitution: 0, rotation: {{keys: {{0: [0, 0, 0], 2: [3000, 1000, 1500]}}}}}}}}\n"
                    "emitters: {{a: {{burst: {2}, position: [{0}, {0}, 0], shape: {{type: sphere, radius: 0.4}}}}}}\n",
                    x, friction, count),
            {{"drum.obj", lumpy_ball(0, 0, rings, 2 * rings)}});
        EXPECT_EQ(count_beyond(frame, {x, x, 0}, 1.6), 0) << x << ' ' << rings;
    }
}

TEST(MovingMeshes, AVertexWithMoreFacesThanAParticleHasContactsHoldsIt) {
    const Frame frame = last_frame(
        clock(48, 1) + "forces: {gravity: {}}\n" +
            "colliders: {c: {shape: {type: mesh, file: drum.obj}, friction: 0.2, restitution: 0.3, scale: [1, 1.3, "
            "0.8], "
            "position: {keys: {0: [30, 30, 0], 2: [32, 30, 0]}}, rotation: {keys: {0: [0, 0, 0], 2: [1500, 500, "
            "750]}}}}\n"
            "emitters: {a: {burst: 30, position: [30, 30, 0], shape: {type: sphere, radius: 0.4}, direction: random, "
            "speed: 3, on_collision: {emit: b, min_speed: 0.5}}, b: {}}\n",
        {{"drum.obj", lumpy_ball(0, 0)}});
    EXPECT_GT(frame.count, 300U);
    EXPECT_EQ(count_beyond(frame, {32, 30, 0}, 1.6), 0);
}

/// A floor that rises at 1 m/s from y = 0, and allows only sweeps of a microsecond.
class SlowlySweptFloor : public Collider {
public:
    SlowlySweptFloor() : Collider({}, ColliderKind::sheet) {}

    bool moves() const override { return true; }
    double max_sweep_duration(const SweepInstant& /*now*/, double longest) const override { return min(longest, 1e-6); }
    void flag_candidates(const BlockPaths& /*paths*/, LaneFlags& flags) const override { flags.fill(1); }
    void sweep(const SweepSegment& /*segment*/, std::span<const ColliderFace> /*ignored*/,
               SweepHit& /*hit*/) const override {}
    void find_resting_faces(const Vec3& /*position*/, const SweepInstant& /*now*/,
                            std::vector<ColliderFace>& faces) const override {
        faces.push_back({this, 0});
    }
    ContactPoint contact_point(std::uint32_t /*face*/, const Vec3& position, const Vec3& /*velocity*/,
                               const SweepInstant& now) const override {
        return {.normal = unit_y, .skin_offset = now.time + min_skin - position.y, .moves = true, .velocity = unit_y};
    }
    bool depenetrate(PenetratingParticle& /*particle*/, int /*attempt*/) const override { return false; }
    Vec3 move_attached(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& from,
                       const SweepInstant& to) const override {
        return position + unit_y * (to.time - from.time);
    }
};

TEST(MovingFaces, CarryAParticleThatRunsOutOfEvents) {
    static_assert(max_events * 1e-6 < 0.1);
    const SlowlySweptFloor floor;
    const std::array<const Collider*, 1> colliders{&floor};
    const Emitter emitter(0, "a", {}, 0, {});
    const ContactSolver::Outcome outcome = ContactSolver(colliders, {0, -10, 0}, 0, {emitter, {}, 0, true, false, {}})
                                               .advance({0, min_skin, 0}, unit_y, SweepInstant::leaving(0), 0.1);
    EXPECT_TRUE(is_near(outcome.position, {0, 0.1 + min_skin, 0}, 1e-7));
    EXPECT_TRUE(is_near(outcome.velocity, unit_y, 1e-9));
}

}  // namespace
}  // namespace mote::test
