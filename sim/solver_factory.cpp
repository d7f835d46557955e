#include "sim/solver_factory.hpp"

#include <set>

#include "sim/mpm/mpm_solver.hpp"
#include "sim/particles/free_solver.hpp"
#include "sim/particles/solver_limits.hpp"
#include "sim/sph/sph_solver.hpp"
#include "sim/springs/spring_solver.hpp"

namespace mote {

Solvers make_solvers(const SolverContext& context) {
    Solvers solvers;
    std::set<std::size_t> mpm_grids;
    std::vector<ParticlePool*> colliding_cloths;
    bool has_liquid = false;
    for (ParticlePool& pool : context.pools) {
        const EmitterSettings& settings = pool.emitter().settings();
        if (settings.matter) {
            mpm_grids.insert(context.world.emitters[pool.emitter().index()].mpm_grid);
        } else if (settings.liquid) {
            has_liquid = true;
        } else if (settings.is_cloth() && settings.springs->self_collision) {
            colliding_cloths.push_back(&pool);
        } else if (settings.springs) {
            solvers.push_back(std::make_unique<SpringSolver>(std::array{&pool}, context));
        } else {
            solvers.push_back(std::make_unique<FreeSolver>(pool));
        }
    }
    if (!colliding_cloths.empty()) solvers.push_back(std::make_unique<SpringSolver>(colliding_cloths, context));
    if (has_liquid) solvers.push_back(std::make_unique<SphSolver>(context));
    for (const std::size_t grid : mpm_grids) solvers.push_back(std::make_unique<MpmSolver>(context, grid));
    return solvers;
}

std::optional<SolverFault> find_solver_fault(const World::NamedEmitter& emitter, const World& world) {
    const EmitterSettings& settings = emitter.settings;
    const auto made = [&] { return Emitter(0, emitter.name, settings, emitter.seed, world.clock); };
    try {
        if (settings.matter) check_mpm_emitter(made(), cell_size_of(world, emitter.mpm_grid));
        if (settings.liquid) check_liquid_emitter(made(), world);
        if (settings.whitewater && settings.whitewater->emit.index < world.emitters.size() &&
            world.emitters[settings.whitewater->emit.index].settings.is_coupled())
            return SolverFault{"whitewater", "emit",
                               "must name an emitter of free particles, with no springs, matter or liquid"};
        if (settings.springs) static_cast<void>(SpringNetwork(made()));
    } catch (const SettingError& error) {
        return SolverFault{settings.springs ? "springs" : "", error.key, error.what()};
    }
    return std::nullopt;
}

}  // namespace mote
