// Births under `max_particles`, and events that would multiply without bound.

#include "shot/scene/scene.hpp"
#include "sim/emitters/forecast.hpp"
#include "sim/simulation.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// The births of each emitter in one second.
std::vector<std::uint64_t> births_at(int fps, const std::string& scene, int substeps = 1) {
    const TempFolder folder;
    const World world = load_scene(folder.write("shot.yaml", clock(fps, substeps, fps) + scene)).world;
    Simulation simulation(world);
    while (simulation.next_frame() <= fps) {
        simulation.advance();
        for (const ParticlePool& pool : simulation.pools()) {
            EXPECT_LE(pool.alive(), pool.emitter().settings().timing.max_particles.value_or(1e9));
        }
    }
    std::vector<std::uint64_t> births;
    for (const ParticlePool& pool : simulation.pools()) births.push_back(pool.born());
    return births;
}

const std::string killing_floor = "\nplanes: {floor: {response: kill}}";

TEST(Caps, AKillFreesItsPlaceAtOnce) {
    // Each lives 19.5 ms and a birth is due every 1 ms, so ten are born in every 20 ms.
    const std::string falling = "max_particles: 10, position: [0, 0.195, 0], velocity: [0, -10, 0]";
    const std::string by_rate = "emitters: {a: {rate: 1000, " + falling + "}}" + killing_floor;
    const std::string by_trail =
        "emitters: {a: {burst: 1, position: [0, 1e-5, 0], trail: {emit: b, rate: 1000}}, b: {" + falling + "}}" +
        killing_floor;
    for (const int fps : {1, 12, 24, 60}) {
        EXPECT_EQ(births_at(fps, by_rate)[0], 500U) << fps;
        EXPECT_EQ(births_at(fps, by_trail)[1], 500U) << fps;
    }
}

TEST(Caps, NoMixOfBirthsDependsOnTheFrameRate) {
    const std::array scenes{// Its own births vie with children from two depths.
                            R"(emitters:
  a: {rate: 37, position: [0, 9, 0], lifetime: 0.0713, on_death: [{emit: b, count: 2}, {emit: c, count: 3}]}
  c: {rate: 311, max_particles: 20, position: [0, 1, 0], lifetime: {min: 0.01, max: 0.1}, on_death: {emit: d}}
  b: {lifetime: 0.0031, on_death: {emit: c}}
  d: {max_particles: 3, lifetime: 0.0177})",
                            // A cycle that only its cap holds back.
                            R"(emitters:
  a: {burst: 1, position: [0, 1e-3, 0], lifetime: {min: 0.003, max: 0.03}, on_death: {emit: a, count: 2},
      max_particles: 15, max_generations: 1000})",
                            // A cycle through an emitter without a cap, with kills.
                            R"(emitters:
  a: {burst: 3, position: [0, 0.1, 0], velocity: {min: [0, -9, 0], max: [0, -3, 0]}, on_death: {emit: b}, max_particles: 6}
  b: {position: [0, 0.01, 0], lifetime: {min: 0.001, max: 0.02}, on_death: {emit: a, count: 2}, max_generations: 1000})"};
    for (const char* scene : scenes) {
        const std::vector<std::uint64_t> births = births_at(1, scene + killing_floor);
        EXPECT_GT(std::ranges::max(births), 200U) << scene;
        for (const int fps : {12, 25, 60}) EXPECT_EQ(births_at(fps, scene + killing_floor), births) << fps << scene;
    }
}

TEST(Caps, ForMatterOnlyTheSubstepCounts) {
    const std::string scene =
        "emitters: {a: {rate: 1000, max_particles: 10, shape: circle, position: [0, 0.195, 0], velocity: [0, -10, 0], "
        "matter: water}}" +
        killing_floor;
    EXPECT_EQ(births_at(12, scene, 20), births_at(60, scene, 4));
    EXPECT_NEAR(static_cast<double>(births_at(12, scene, 20)[0]), 470, 30);
}

std::string forecast_of(const std::string& emitters) {
    const TempFolder folder;
    const World world = load_scene(folder.write("shot.yaml", clock(48) + "emitters: " + emitters)).world;
    Diagnostics faults;
    forecast_size(world, Simulation(world).pools(), 48, faults);
    return error_of([&] { faults.throw_if_any(); });
}

const char* const cycle_advice_text = "lower 'max_generations' on emitter 'a'";

TEST(Runaways, AreForeseenWhereNoCollisionIsNeeded) {
    for (const char* event : {"on_birth: {emit: a, count: 2}", "lifetime: 0.02, on_death: {emit: a, count: 2}",
                              "lifetime: 0.1, trail: {emit: a, rate: 200}"}) {
        const auto with = [&](const char* limit) {
            return forecast_of(fmt::format("{{a: {{burst: 1, {}, {}}}}}", event, limit));
        };
        EXPECT_TRUE(contains(with("max_generations: 100"), cycle_advice_text)) << event;
        EXPECT_EQ(with("max_generations: 4"), "") << event;
        EXPECT_EQ(with("max_generations: 100, max_particles: 1000"), "") << event;
    }
    // Only twenty generations fit into the shot.
    EXPECT_EQ(forecast_of("{a: {burst: 1, lifetime: 0.1, on_death: {emit: a, count: 2}, max_generations: 100}}"), "");
}

TEST(Runaways, OthersAreStoppedSoonAfterAMillionBirths) {
    const auto failure = [](const std::string& emitter) {
        return error_of([&] { last_frame(clock(2) + "emitters: {a: {" + emitter + "}}" + killing_floor); });
    };
    EXPECT_TRUE(contains(failure("burst: 1, position: [0, 1e-4, 0], velocity: [0, -1, 0], "
                                 "on_collision: {emit: a, count: 3}, max_generations: 99"),
                         cycle_advice_text));
    EXPECT_TRUE(contains(failure("burst: 100000, position: [0, -1, 0], respawn: true"), "check 'respawn'"));
}

}  // namespace
}  // namespace mote::test
