// What must hold for any scene, tried on random ones. The seed is fixed, so a failure repeats.

#include <rapidcheck.h>

#include <cmath>

#include "core/geometry/transform.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

template <class Property>
void expect_holds(int tries, Property property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20260101;
    parameters.maxSuccess = tries;
    parameters.disableShrinking = true;
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

int whole(int low, int high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)); }
double between(double low, double high) { return lerp(low, high, whole(0, 1000) / 1000.0); }
Vec3 vector_between(double low, double high) { return {between(low, high), between(low, high), between(low, high)}; }
std::string yaml(const Vec3& v) { return Codec<Vec3>::show(v); }

template <class T>
T one_of(std::initializer_list<T> choices) {
    return *(choices.begin() + whole(0, static_cast<int>(choices.size()) - 1));
}

/// The corners of a regular tetrahedron: all its wedges are acute.
const std::string tetrahedron_obj = "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n";
const FileMap container_meshes{{"cube.obj", cube_obj}, {"tetrahedron.obj", tetrahedron_obj}};

struct Container {
    const char* settings;
    /// Up to 1 inside, in the shape's own coordinates.
    double (*extent)(const Vec3&);
};

double cube_extent(const Vec3& p) { return 2 * max_component(abs(p)); }
double tetrahedron_extent(const Vec3& p) {
    return max(max(-p.x - p.y - p.z, p.x + p.y - p.z), max(p.x - p.y + p.z, p.y + p.z - p.x));
}

/// A skewed container with a solid poking into it, and a spray inside.
struct Rattle {
    Container container = one_of<Container>({{"shape: box, inside: true", cube_extent},
                                             {"shape: sphere, inside: true", length<double>},
                                             {"shape: {type: mesh, file: cube.obj}", cube_extent},
                                             {"shape: {type: mesh, file: tetrahedron.obj}", tetrahedron_extent}});
    Vec3 rotation = one_of({Vec3{}, vector_between(-180, 180)});
    Vec3 scale = one_of({Vec3::all(1), vector_between(0.5, 2.5)});
    Vec3 centre = one_of({Vec3{}, vector_between(-100, 100)});
    Pose pose = make_pose(centre, rotation, {scale});

    std::vector<Frame> run(const std::string& integrator, const std::string& forces) const {
        const std::string surface =
            fmt::format("restitution: {}, friction: {}, friction_model: {}, contact: {}", one_of({0.0, 0.3, 0.9, 1.0}),
                        one_of({0.0, 0.1, 0.9}), one_of({"coulomb", "scale"}), one_of({"center", "radius"}));
        const std::string scene = fmt::format(
            "seed: {}\nintegrator: {}\n{}forces: {{{}}}\n"
            "emitters: {{a: {{burst: 40, position: {}, direction: random, speed: {{min: 0, max: {}}}}}}}\n"
            "colliders:\n  walls: {{{}, position: {}, rotation: {}, scale: {}, {}}}\n"
            "  lump: {{shape: {}, scale: 0.2, position: {}, {}}}\n",
            whole(0, 999), integrator, clock(48, one_of({1, 3})), forces, yaml(centre), one_of({1, 10, 100}),
            container.settings, yaml(centre), yaml(rotation), yaml(scale), surface,
            one_of({"sphere", "box", "cylinder", "capsule", "circle"}), yaml(centre + Vec3{0.05, -0.4, 0}), surface);
        RC_LOG(scene);
        std::vector<Frame> frames = simulate(scene, container_meshes);
        RC_ASSERT(frames.size() == 49U);
        for (const Frame& frame : frames) RC_ASSERT(frame.count == 40U);
        return frames;
    }
};

TEST(Properties, NothingLeavesAClosedContainer) {
    expect_holds(150, [] {
        const Rattle rattle;
        const auto frames = rattle.run(one_of({"euler", "semi_implicit_euler", "verlet", "velocity_verlet", "rk4"}),
                                       one_of({"", "gravity: {}", "gravity: {}, drag: {rate: 9}",
                                               "gravity: {}, curl_noise: {strength: 30, evolution: 1}"}));
        double farthest = 0;
        for (const Frame& frame : frames) {
            for (const Vec3f& position : frame.position)
                farthest = max(farthest, rattle.container.extent(rattle.pose.to_local(position.as<double>())));
        }
        RC_ASSERT(farthest < 1.0001);
    });
}

/// Three keys about a value.
std::string wandering(const Vec3& middle, double reach) {
    const auto key = [&] { return yaml(middle + vector_between(-reach, reach)); };
    return fmt::format("{{keys: {{0: {}, {}: {}, 1: {}}}, ease: {}}}", yaml(middle), between(0.1, 0.9), key(), key(),
                       one_of({"linear", "smooth", "spline", "exponential"}));
}

/// A probe that rides on the container, from which its pose can be read: the origin and the three axes.
const std::string axes = "shape: {type: points, positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}, space: local";

/// Returns how many particles are outside a container in a frame whose first four particles are the probe.
int count_outside(const Container& container, const Frame& frame) {
    const auto from_origin = [&](std::size_t i) {
        return frame.position[i].as<double>() - frame.position[0].as<double>();
    };
    int outside = 0;
    for (std::size_t i = 4; i < frame.count; ++i) {
        const auto along = [&](std::size_t axis) {
            return dot(from_origin(i), from_origin(axis)) / length_squared(from_origin(axis));
        };
        outside += container.extent({along(1), along(2), along(3)}) < 1.001 ? 0 : 1;
    }
    return outside;
}

TEST(Properties, NothingLeavesAContainerThatMoves) {
    constexpr int tries = 80;
    int escapes_without_colliders = 0;
    expect_holds(tries, [&] {
        const auto container =
            one_of<Container>({{"shape: box, inside: true", cube_extent},
                               {"shape: sphere, inside: true", length<double>},
                               {"shape: cylinder, inside: true",
                                [](const Vec3& p) { return max(std::hypot(p.x, p.z), 2 * std::abs(p.y)); }},
                               {"shape: capsule, inside: true",
                                [](const Vec3& p) {
                                    return length(p - Vec3{0, std::clamp(p.y, -0.5, 0.5), 0});
                                }},
                               {"shape: {type: mesh, file: cube.obj}", cube_extent},
                               {"shape: {type: mesh, file: tetrahedron.obj}", tetrahedron_extent}});
        const Vec3 centre = one_of({Vec3{}, vector_between(-50, 50)});
        const std::string transform =
            fmt::format("position: {}, rotation: {}, scale: {}", wandering(centre, one_of({0.0, 2.0})),
                        wandering({}, one_of({0.0, 30.0, 400.0})), wandering(Vec3::all(1), one_of({0.0, 0.5})));
        const std::string surface =
            fmt::format("restitution: {}, friction: {}, contact: {}, emitters: [a]", one_of({0.0, 0.4, 0.9}),
                        one_of({0.0, 0.2, 1.5}), one_of({"center", "radius"}));
        const std::string scene = fmt::format(
            "seed: {}\n{}forces: {{gravity: {{emitters: [a]}}, drag: {{rate: {}, emitters: [a]}}}}\n"
            "emitters:\n  probe: {{{}, {}}}\n"
            "  a: {{burst: 20, position: {}, direction: random, speed: {{min: 0, max: {}}}, radius: 0.03, growth: "
            "{}}}\n"
            "colliders:\n  walls: {{{}, {}, {}}}\n  lump: {{shape: {}, scale: 0.3, position: {}, {}}}\n",
            whole(0, 999), clock(30, one_of({1, 4})), one_of({0, 3}), axes, transform, yaml(centre), one_of({1, 30}),
            one_of({0.0, 0.05}), container.settings, transform, surface, one_of({"sphere", "box", "cylinder"}),
            wandering(centre + Vec3{0, -0.5, 0}, one_of({0.0, 1.0})), surface);
        RC_LOG(scene);
        const std::vector<Frame> frames = simulate(scene, container_meshes);
        RC_ASSERT(frames.size() == 31U);
        for (const Frame& frame : frames) {
            RC_ASSERT(frame.count == 24U);
            RC_ASSERT(count_outside(container, frame) == 0);
        }
        escapes_without_colliders += count_outside(container, last_frame(scene.substr(0, scene.find("colliders:"))));
    });
    // Most of the 20 particles of each scene leave if nothing stops them, so collisions are what kept them in.
    EXPECT_GT(escapes_without_colliders, 15 * tries);
}

TEST(Properties, NoCollisionAddsEnergy) {
    expect_holds(150, [] {
        const Rattle rattle;
        const auto frames =
            rattle.run(one_of({"verlet", "velocity_verlet", "rk4"}), "gravity: {acceleration: [0, -10, 0]}");
        double largest_gain = 0;
        int deflected = 0;
        for (std::size_t i = 0; i < frames[0].count; ++i) {
            const Vec3 after_free_fall = frames[0].velocity[i].as<double>() + Vec3{0, -20, 0};
            deflected += length(frames.back().velocity[i].as<double>() - after_free_fall) > 0.1 ? 1 : 0;
            double lowest = infinity;
            for (const Frame& frame : frames) {
                const double kinetic = length_squared(frame.velocity[i].as<double>()) / 2;
                const double energy = kinetic + 10.0 * frame.position[i].y;
                largest_gain = max(largest_gain, energy - lowest - 1e-6 * kinetic);
                lowest = min(lowest, energy);
            }
        }
        RC_ASSERT(deflected > 30);       // Free fall adds no energy either.
        RC_ASSERT(largest_gain < 1e-3);  // A float position 100 m out is off by 1e-4 J/kg.
    });
}

TEST(Properties, BirthsDoNotDependOnTheStep) {
    std::size_t births = 0;
    expect_holds(60, [&] {
        const std::string emitter = fmt::format(
            "emitters: {{a: {{rate: {{keys: {{0: {}, 0.4: 0, 0.9: {}}}, ease: {}}}, start: {}, duration: {}}}}}",
            between(0, 900), between(0, 900), one_of({"linear", "step", "spline", "ease_out"}), between(-0.5, 0.5),
            between(0, 2));
        const int fps = whole(1, 60);
        const Frame coarse = last_frame(clock(1, 1, 1) + emitter);
        const Frame fine = last_frame(clock(fps, whole(1, 9), fps) + emitter);
        RC_ASSERT(coarse.count == fine.count);
        for (std::size_t i = 0; i < fine.count; ++i) RC_ASSERT(std::abs(coarse.age[i] - fine.age[i]) < 1e-6F);
        births += fine.count;
    });
    EXPECT_GT(births, 1000U);
}

}  // namespace
}  // namespace mote::test
