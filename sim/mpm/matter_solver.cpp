#include "sim/mpm/matter_solver.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "sim/coupling.hpp"
#include "sim/mpm/transfers.hpp"

namespace mote {
namespace {

/// The share of a cell that a particle may cross in a step.
constexpr double courant_number = 0.35;

std::vector<float> densities_of(const World& world) {
    std::vector<float> densities;
    for (const World::NamedEmitter& emitter : world.emitters) {
        if (emitter.settings.matter) densities.push_back(static_cast<float>(emitter.settings.matter->density));
    }
    return densities;
}

}  // namespace

double cell_size_of(const World& world) {
    double largest = 0;
    for (const World::NamedEmitter& emitter : world.emitters) {
        if (emitter.settings.matter) largest = greater(largest, emitter.settings.birth_radii().high);
    }
    return world.mpm.cell_size.value_or(4 * largest);
}

void check_matter(const Emitter& emitter, double cell_size) {
    const EmitterSettings& settings = emitter.settings();
    const Uniform<double> radii = settings.birth_radii();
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
    const auto [for_sound, for_viscosity] = settings.matter->haste(cell_size);
    if (for_sound + for_viscosity > most_steps_a_second)
        throw SettingError("matter",
                           fmt::format("would need {:.2g} steps a second, and the limit is {:.2g}; lower its '{}', or "
                                       "raise its 'density' or 'mpm.cell_size'",
                                       for_sound + for_viscosity, most_steps_a_second,
                                       for_sound > for_viscosity ? settings.matter->stiffness_key() : "viscosity"));
}

MatterSolver::MatterSolver(const World& world, std::span<Population> populations)
    : cell_size_(cell_size_of(world)),
      boundary_(world, cell_size_),
      grid_(boundary_.sets().size(), densities_of(world)) {
    for (Population& population : populations) {
        if (population.emitter().settings().matter)
            substances_.emplace_back(static_cast<std::uint32_t>(substances_.size()), population, boundary_, cell_size_);
    }
}

std::vector<Population::Litters> MatterSolver::advance(const FrameSteps& steps) {
    particle_steps_.assign(substances_.size(), 0);
    for (Substance& substance : substances_) substance.begin_frame(steps, grid_);
    for (std::size_t i = 0; i < steps.count(); ++i) {
        const double end = steps.boundaries[i + 1];
        const bool is_last = i + 1 == steps.count();
        std::uint64_t taken = 0;
        double time = take_substep(steps.boundaries[i], end, is_last, taken);
        while (time < end) time = take_substep(time, end, is_last, taken);
        divisions_ = greater(divisions_, taken);
    }
    std::vector<Population::Litters> litters;
    for (std::size_t i = 0; i < substances_.size(); ++i)
        litters.push_back(substances_[i].end_frame(steps, particle_steps_[i]));
    return litters;
}

double MatterSolver::take_substep(double begin, double end, bool is_last, std::uint64_t& taken) {
    // Stiff forces are read more often, at even intervals.
    double longest = infinity;
    for (const Substance& substance : substances_) longest = lesser(longest, substance.longest_reading(begin, end));
    if (longest < infinity) end = begin + (end - begin) / std::ceil((end - begin) / longest);
    for (Substance& substance : substances_) substance.begin_substep(begin, end, step_length_, grid_);
    const bool reports = is_last || std::ranges::any_of(substances_, &Substance::needs_report);
    for (double time = begin; time < end; ++taken) {
        for (const Substance& substance : substances_) end = lesser(end, substance.forces_expire());
        double next = end;
        if (grid_.bins().empty()) {
            for (const Substance& substance : substances_) next = lesser(next, substance.next_birth());
        } else {
            boundary_.prepare(grid_, time, time == begin);
            // The steps that are left are made equal, since a short one among long ones would upset the solver.
            const double left = std::ceil((end - time) * steps_a_second());
            if (left > 1) next = time + (end - time) / left;
            step_length_ = next - time;
            take_step({time, step_length_, cell_size_, boundary_.set_out(next), reports && next == end});
        }
        time = next;
        for (Substance& substance : substances_) substance.admit_until(time, grid_);
    }
    boundary_.move_to(end);
    for (Substance& substance : substances_) substance.end_substep(end, grid_);
    return end;
}

double MatterSolver::steps_a_second() const {
    std::vector<Matter::Haste> hastes;
    hastes.reserve(substances_.size());
    for (const Substance& substance : substances_) hastes.push_back(substance.matter().haste(cell_size_));
    double most = 0;
    for (const auto& bin : grid_.bins()) {
        const auto [for_sound, for_viscosity] = hastes[bin->substance];
        const double for_speed = greater<double>(bin->top_speed, boundary_.top_speed()) / (courant_number * cell_size_);
        const double needed = std::sqrt(square(for_sound) * bin->stiffening + square(for_speed)) + for_viscosity;
        if (!(needed < 10 * most_steps_a_second))
            throw Error(
                "the matter of emitter '{}' has become too fast or too stretched to solve; weaken the forces on it, or "
                "raise 'time.substeps'",
                substances_[bin->substance].emitter().name());
        most = greater(most, needed);
    }
    return most;
}

void MatterSolver::take_step(const MpmStep& step) {
    const auto& blocks = grid_.blocks();
    parallel_chunks(blocks.size(), 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (i + 1 < end) prefetch_loads(*blocks[i + 1]);
            boundary_.update(*blocks[i], step.seconds);
        }
    });
    const auto& bins = grid_.bins();
    for (const auto& bin : bins) particle_steps_[bin->substance] += bin->count;
    std::vector<Convoy> leavers(bins.size());
    std::vector<std::vector<Casualty>> killed(bins.size());
    parallel_for(bins.size(), [&](std::size_t i) {
        step_bin(*bins[i], substances_[bins[i]->substance], step, leavers[i], killed[i]);
    });
    for (std::size_t i = 0; i < killed.size(); ++i) {
        for (const auto& [seat, impact] : killed[i])
            substances_[bins[i]->substance].kill(seat, step.begin + impact.time, impact);
    }
    grid_.receive(leavers);
    grid_.prune();
}

}  // namespace mote
