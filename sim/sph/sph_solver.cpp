#include "sim/sph/sph_solver.hpp"

#include "core/runtime/parallel_algorithms.hpp"
#include "sim/colliders/obstacle_lists.hpp"
#include "sim/particles/solver_limits.hpp"
#include "sim/sph/sph_step.hpp"

namespace mote {
namespace {

/// The spacings that a particle or an obstacle may cross in a step.
constexpr double max_crossing = 0.6;

constexpr double max_density_ratio = 20;

/// The longest step that follows the shortest capillary waves (Brackbill et al. 1992).
double capillary_step(const LiquidSettings& liquid, double spacing) {
    return 0.2 * std::sqrt(liquid.density * spacing * square(spacing) / liquid.surface_tension);
}

}  // namespace

void check_liquid_emitter(const Emitter& emitter, const World& world) {
    const EmitterSettings& settings = emitter.settings();
    for (const World::NamedEmitter& other : world.emitters) {
        if (other.settings.liquid && other.settings.liquid->density > max_density_ratio * settings.liquid->density)
            throw SettingError("liquid", fmt::format("has under 1/{} of the 'density' of emitter '{}', which the "
                                                     "solver cannot follow; for bubbles, use 'whitewater'",
                                                     max_density_ratio, other.name));
    }
    const UniformRange<double> radii = settings.birth_radii();
    if (!(radii.low > 0)) throw SettingError("radius", "must be above 0 for a liquid, whose volume comes from it");
    if (settings.fill && settings.fill->spacing < radii.high)
        throw SettingError("radius", fmt::format("is too large for the 'fill': the particles of a liquid lie two radii "
                                                 "apart, so make it {:.3g}, or leave it out",
                                                 settings.fill->spacing / 2));
    if (const double steps = 1 / capillary_step(*settings.liquid, 2 * radii.low); steps > max_steps_per_second)
        throw SettingError("liquid", fmt::format("would need {:.2g} steps a second, and the limit is {:.2g}; lower its "
                                                 "'surface_tension', or raise the 'radius'",
                                                 steps, max_steps_per_second));
}

SphSolver::SphSolver(const SolverContext& context) {
    ObstacleLists lists = list_obstacles(context.world, context.colliders,
                                         [](const EmitterSettings& settings) { return settings.liquid.has_value(); });
    obstacles_ = std::move(lists.queries);
    for (ParticlePool& pool : context.pools) {
        if (!pool.emitter().settings().liquid) continue;
        pool.physics().use_integrator(IntegratorType::velocity_verlet);
        pool.physics().is_coupled = true;
        std::vector<std::uint16_t>& met = lists.by_emitter[pool.emitter().index()];
        std::erase_if(
            met, [&](std::uint16_t index) { return obstacles_[index].surface().response == CollisionResponse::kill; });
        bodies_.push_back({pool, context.world.emitters[pool.emitter().index()].where, met});
    }
}

bool SphSolver::owns(std::size_t emitter) const {
    return std::ranges::any_of(bodies_, [&](const LiquidBody& body) { return body.pool.emitter().index() == emitter; });
}

void SphSolver::begin_frame(const FrameSteps& steps) {
    for (LiquidBody& body : bodies_) {
        const std::size_t count = body.pool.open_frame(steps).size();
        const std::size_t first = blocks_.size();
        body.spawn_events.assign(count, {});
        blocks_.resize(first + count);
        parallel_for(count, [&](std::size_t i) { blocks_[first + i] = std::make_unique<LiquidBlock>(body, i); });
    }
}

double SphSolver::choose_step(std::span<const LiquidBlock::Extremes> extremes, const LiquidBlock::Extremes& whole,
                              double time, double end, double longest) const {
    if (whole.count == 0) return std::clamp(whole.next_birth, time, end);
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
        if (extremes[i].count == 0) continue;
        const LiquidBody& body = blocks_[i]->body();
        const double capillary = capillary_step(body.settings(), extremes[i].smallest);
        longest = std::min({longest, capillary, max_crossing / extremes[i].crossings});
        if (!(capillary * max_steps_per_second > 0.999))
            throw Error(
                "the liquid of emitter '{}' has a particle of radius {:.3g}, too small for its 'surface_tension'; keep "
                "'at_birth' from making the 'radius' so small",
                body.pool.emitter().name(), extremes[i].smallest / 2);
        if (!(extremes[i].crossings < max_crossing * max_steps_per_second))
            throw Error("the liquid of emitter '{}' has become too fast to solve; {}", body.pool.emitter().name(),
                        std::ranges::any_of(obstacles_, &ColliderDistance::moves)
                            ? "if obstacles squeeze it, leave it a way out, or else weaken the forces on it"
                            : "weaken the forces on it, or put a 'kill' plane under it");
    }
    for (const ColliderDistance& obstacle : obstacles_) {
        if (!obstacle.moves()) continue;
        const double radius = length(whole.bounds.size()) / 2;
        const double span = min(longest, end - time);
        const double travel = obstacle.travel(time, time + span, whole.bounds);
        const double allowed =
            max(max_crossing * whole.smallest, obstacle.clearance(whole.bounds.centre(), radius) - radius);
        if (travel > allowed) longest = max(span * allowed / travel, 1 / max_steps_per_second);
    }
    // The steps that are left are made equal, since a short one among long ones would upset the solver.
    const double left = std::ceil((end - time) / longest - 1e-6);
    return left > 1 ? time + (end - time) / left : end;
}

void SphSolver::substep(const FrameSteps& steps, std::size_t index) {
    if (blocks_.empty()) return;
    double time = steps.boundaries[index];
    const double end = steps.boundaries[index + 1];
    const auto map_blocks = [&](auto work) {
        std::vector<decltype(work(*blocks_[0]))> results(blocks_.size());
        parallel_for(blocks_.size(), [&](std::size_t i) { results[i] = work(*blocks_[i]); });
        return results;
    };
    const double longest =
        std::ranges::min(map_blocks([&](LiquidBlock& block) { return block.begin_substep(time, end); }));
    pose_obstacles(obstacles_, time);
    std::uint64_t taken = 0;
    double travel = 0;
    do {
        const auto extremes = map_blocks([&](const LiquidBlock& block) { return block.find_extremes(time); });
        LiquidBlock::Extremes whole;
        for (const LiquidBlock::Extremes& own : extremes) whole.add(own);
        const double next = choose_step(extremes, whole, time, end, longest);
        if (whole.count > 0 && next - time > time_tolerance) {
            parallel_for(blocks_.size(),
                         [&](std::size_t i) { blocks_[i]->begin_step(time, next, obstacles_, travel); });
            solve_liquid_step(blocks_, extremes, whole, obstacles_, time, next, particles_);
            travel = 0;
            for (const ColliderDistance& obstacle : obstacles_)
                travel = max(travel, obstacle.travel(time, next, whole.bounds));
            for (std::size_t i = 0; i < blocks_.size(); ++i)
                bodies_[static_cast<std::size_t>(&blocks_[i]->body() - bodies_.data())].particle_steps +=
                    extremes[i].count;
            ++taken;
        }
        pose_obstacles(obstacles_, next);
        parallel_for(blocks_.size(), [&](std::size_t i) { blocks_[i]->end_step(time, next, obstacles_); });
        time = next;
    } while (time < end);
    divisions_ = max(divisions_, taken);
}

Solver::SpawnEvents SphSolver::end_frame(const FrameSteps& steps) {
    blocks_.clear();
    particles_ = {};
    SpawnEvents spawn_events;
    for (LiquidBody& body : bodies_) {
        body.pool.close_frame(steps, std::exchange(body.particle_steps, 0));
        spawn_events.push_back(std::exchange(body.spawn_events, {}));
    }
    return spawn_events;
}

void SphSolver::serialize(Archive& archive) {
    archive.section("liquid", 1, [&](std::uint32_t /*stored_version*/) {
        archive(divisions_);
        for (const LiquidBody& body : bodies_) {
            for (const std::unique_ptr<ParticleBlock>& block : body.pool.blocks()) {
                archive.items(SphColumns::of(*block).pressure.data(), block->count);
                archive.items(SphColumns::of(*block).is_touching.data(), block->count);
            }
        }
    });
}

}  // namespace mote
