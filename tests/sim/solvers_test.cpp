// The interface that all solvers share.

#include "shot/scene/scene.hpp"
#include "sim/simulation.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// Owns no emitter, feels every other solver, and notes the time at the end of each substep.
class ProbeSolver : public Solver {
public:
    explicit ProbeSolver(std::vector<double>& times) : times_(times) {}

    std::string_view subject() const override { return "probe"; }
    bool owns(std::size_t /*emitter*/) const override { return false; }
    bool feels(const Solver& /*other*/) const override { return true; }
    void begin_frame(const FrameSteps& /*steps*/) override {}
    void substep(const FrameSteps& steps, std::size_t index) override { times_.push_back(steps.boundaries[index + 1]); }
    SpawnEvents end_frame(const FrameSteps& /*steps*/) override { return {}; }

private:
    std::vector<double>& times_;
};

TEST(Solvers, GiveTheSameParticlesWhenTheyShareSubsteps) {
    const TempFolder folder;
    const Scene scene = load_scene(folder.write("shot.yaml", clock(12, 3) + gravity + R"(planes: {floor: {}}
emitters:
  drops: {shape: sphere, position: [0, 1.2, 0], rate: 2000, lifetime: 0.4, on_collision: {emit: spray}}
  spray: {direction: normal, speed: 1, lifetime: 0.1}
  rope: {shape: {type: line, from: [0, 1, 0], to: [1, 1, 0], count: 6}, springs: {stiffness: 300, pin: [0]}}
  jelly: {shape: box, scale: 0.1, position: [0, 0.2, 0], fill: {spacing: 0.025}, matter: elastic})"));
    std::vector<double> times;
    Simulation apart(scene.world);
    Simulation together(scene.world, [&](const SolverContext& context) {
        Solvers solvers = make_solvers(context);
        solvers.push_back(std::make_unique<ProbeSolver>(times));
        EXPECT_EQ(group_solvers(solvers).size(), 1U);
        return solvers;
    });
    for (int frame = 0; frame <= 12; ++frame) {
        apart.advance();
        together.advance();
    }
    ASSERT_EQ(times.size(), 1U + 12 * 3);
    EXPECT_NEAR(times[4], 4.0 / 72, 1e-12);

    const Frame expected = apart.snapshot(AttributeSet::all());
    const Frame found = together.snapshot(AttributeSet::all());
    for (const int emitter : {0, 1, 2, 3}) EXPECT_GT(std::ranges::count(expected.emitter, emitter), 0) << emitter;
    EXPECT_EQ(found.id, expected.id);
    EXPECT_EQ(found.position, expected.position);
    EXPECT_EQ(found.velocity, expected.velocity);
}

}  // namespace
}  // namespace mote::test
