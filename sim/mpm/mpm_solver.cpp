#include "sim/mpm/mpm_solver.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "sim/mpm/transfers.hpp"
#include "sim/particles/solver_limits.hpp"

namespace mote {
namespace {

/// The fraction of a cell that a particle may cross in a step.
constexpr double courant_number = 0.35;

bool is_on_grid(const World::NamedEmitter& emitter, std::size_t grid) {
    return emitter.settings.matter && emitter.mpm_grid == grid;
}

std::vector<float> densities_of(const World& world, std::size_t grid) {
    std::vector<float> densities;
    for (const World::NamedEmitter& emitter : world.emitters) {
        if (is_on_grid(emitter, grid)) densities.push_back(static_cast<float>(emitter.settings.matter->density));
    }
    return densities;
}

}  // namespace

double cell_size_of(const World& world, std::size_t grid) {
    double largest = 0;
    for (const World::NamedEmitter& emitter : world.emitters) {
        if (is_on_grid(emitter, grid)) largest = max(largest, emitter.settings.birth_radii().high);
    }
    return world.mpm_grids[grid].cell_size.value_or(4 * largest);
}

void check_mpm_emitter(const Emitter& emitter, double cell_size) {
    const EmitterSettings& settings = emitter.settings();
    const UniformRange<double> radii = settings.birth_radii();
    if (radii.low < 1e-4 * cell_size || radii.low == 0)
        throw SettingError(
            "radius", fmt::format("is too small for matter, whose mass comes from it; about {:.3g} suits the cells",
                                  cell_size / 4));
    const bool is_sparse_fill = settings.fill && settings.fill->spacing > cell_size * (1 + 1e-6);
    if (is_sparse_fill || 2 * radii.high > cell_size * (1 + 1e-6)) {
        const double spacing = is_sparse_fill ? settings.fill->spacing : 2 * radii.high;
        throw SettingError(is_sparse_fill || (settings.fill && !settings.radius) ? "fill" : "radius",
                           fmt::format("puts the particles {:.3g} apart, too sparse for an 'mpm.cell_size' of {:.3g}; "
                                       "make that {:.3g}, or the {} {:.3g}",
                                       spacing, cell_size, 2 * spacing, is_sparse_fill ? "'spacing'" : "'radius'",
                                       cell_size / (is_sparse_fill ? 2 : 4)));
    }
    const auto [for_sound, for_viscosity] = settings.matter->cfl_rate(cell_size);
    if (for_sound + for_viscosity > max_steps_per_second)
        throw SettingError("matter",
                           fmt::format("would need {:.2g} steps a second, and the limit is {:.2g}; lower its '{}', or "
                                       "raise its 'density' or 'mpm.cell_size'",
                                       for_sound + for_viscosity, max_steps_per_second,
                                       for_sound > for_viscosity ? settings.matter->stiffness_key() : "viscosity"));
}

MpmSolver::MpmSolver(const SolverContext& context, std::size_t grid)
    : grid_index_(grid),
      cell_size_(cell_size_of(context.world, grid)),
      boundary_(context.world, context.colliders, cell_size_),
      grid_(boundary_.sets().size(), densities_of(context.world, grid)) {
    for (ParticlePool& pool : context.pools) {
        if (!is_on_grid(context.world.emitters[pool.emitter().index()], grid)) continue;
        // A force that carries particles acts on matter as a change of its velocity on the grid.
        pool.physics().has_kinematic_motion = false;
        boundary_.add_body(*pool.emitter().settings().matter);
        mpm_bodies_.emplace_back(static_cast<std::uint32_t>(mpm_bodies_.size()), pool, boundary_, cell_size_);
    }
}

bool MpmSolver::owns(std::size_t emitter) const {
    return std::ranges::any_of(mpm_bodies_, [&](const MpmBody& body) { return body.emitter().index() == emitter; });
}

void MpmSolver::begin_frame(const FrameSteps& steps) {
    particle_steps_.assign(mpm_bodies_.size(), 0);
    for (MpmBody& mpm_body : mpm_bodies_) mpm_body.begin_frame(steps, grid_);
}

void MpmSolver::substep(const FrameSteps& steps, std::size_t index) {
    const double end = steps.boundaries[index + 1];
    const bool is_last = index + 1 == steps.count();
    std::uint64_t taken = 0;
    double time = take_substep(steps.boundaries[index], end, is_last, taken);
    while (time < end) time = take_substep(time, end, is_last, taken);
    divisions_ = max(divisions_, taken);
}

Solver::SpawnEvents MpmSolver::end_frame(const FrameSteps& steps) {
    SpawnEvents spawn_events;
    for (std::size_t i = 0; i < mpm_bodies_.size(); ++i)
        spawn_events.push_back(mpm_bodies_[i].end_frame(steps, particle_steps_[i]));
    return spawn_events;
}

double MpmSolver::take_substep(double begin, double end, bool is_last, std::uint64_t& taken) {
    // Stiff forces are evaluated more often, at even intervals.
    double longest = infinity;
    for (const MpmBody& mpm_body : mpm_bodies_) longest = min(longest, mpm_body.force_update_interval(begin, end));
    if (longest < infinity) end = begin + (end - begin) / std::ceil((end - begin) / longest);
    for (MpmBody& mpm_body : mpm_bodies_) mpm_body.begin_substep(begin, end, step_length_, grid_);
    const bool writes_back = is_last || std::ranges::any_of(mpm_bodies_, &MpmBody::needs_write_back);
    for (double time = begin; time < end; ++taken) {
        for (const MpmBody& mpm_body : mpm_bodies_) end = min(end, mpm_body.force_expiry());
        double next = end;
        if (grid_.bins().empty()) {
            for (const MpmBody& mpm_body : mpm_bodies_) next = min(next, mpm_body.next_birth());
        } else {
            boundary_.prepare(grid_, time, time == begin);
            // The steps that are left are made equal, since a short one among long ones would upset the solver.
            const double left = std::ceil((end - time) * steps_per_second());
            if (left > 1) next = time + (end - time) / left;
            step_length_ = next - time;
            take_step({time, step_length_, cell_size_, boundary_.max_travel_until(next), writes_back && next == end});
        }
        time = next;
        for (MpmBody& mpm_body : mpm_bodies_) mpm_body.insert_born_until(time, grid_);
    }
    boundary_.move_to(end);
    for (MpmBody& mpm_body : mpm_bodies_) mpm_body.end_substep(end, grid_);
    return end;
}

double MpmSolver::steps_per_second() const {
    std::vector<MpmMaterial::CflRate> cfl_rates;
    cfl_rates.reserve(mpm_bodies_.size());
    for (const MpmBody& mpm_body : mpm_bodies_) cfl_rates.push_back(mpm_body.matter().cfl_rate(cell_size_));
    double most = 0;
    for (const auto& bin : grid_.bins()) {
        const auto [for_sound, for_viscosity] = cfl_rates[bin->mpm_body];
        const double for_speed = max<double>(bin->max_speed, boundary_.max_speed()) / (courant_number * cell_size_);
        const double needed = std::sqrt(square(for_sound) * bin->stiffness_scale + square(for_speed)) + for_viscosity;
        if (!(needed < 10 * max_steps_per_second))
            throw Error(
                "the matter of emitter '{}' has become too fast or too stretched to solve; weaken the forces on it, or "
                "raise 'time.substeps'",
                mpm_bodies_[bin->mpm_body].emitter().name());
        most = max(most, needed);
    }
    return most;
}

void MpmSolver::take_step(const MpmStep& step) {
    const auto& blocks = grid_.blocks();
    parallel_chunks(blocks.size(), 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (i + 1 < end) prefetch_node_sums(*blocks[i + 1]);
            boundary_.update(*blocks[i], step.seconds);
        }
    });
    const auto& bins = grid_.bins();
    for (const auto& bin : bins) particle_steps_[bin->mpm_body] += bin->count;
    std::vector<MigrationBuffer> outgoing(bins.size());
    std::vector<std::vector<KilledPoint>> killed(bins.size());
    parallel_for(bins.size(), [&](std::size_t i) {
        step_bin(*bins[i], mpm_bodies_[bins[i]->mpm_body], step, outgoing[i], killed[i]);
    });
    for (std::size_t i = 0; i < killed.size(); ++i) {
        for (const auto& [slot, impact] : killed[i])
            mpm_bodies_[bins[i]->mpm_body].kill(slot, step.begin + impact.time, impact);
    }
    grid_.receive(outgoing);
    grid_.prune();
}

}  // namespace mote
