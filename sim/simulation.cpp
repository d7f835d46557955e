#include "sim/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "core/error.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "forces/force_script.hpp"
#include "sim/emitters/forecast.hpp"
#include "sim/particles/snapshot.hpp"
#include "sim/scripts/flocks.hpp"
#include "sim/scripts/particle_scripts.hpp"
#include "sim/sph/whitewater.hpp"

namespace mote {
namespace {

EmitterPhysics forces_on(std::size_t emitter, const World& world, const GasSet& gases) {
    EmitterPhysics physics;
    physics.use_integrator(world.emitters[emitter].integrator);
    physics.world = &world;
    physics.paths = gases.path_log(emitter);
    for (std::size_t i = 0; i < world.forces.size(); ++i) {
        if (!world.forces[i].emitters.has(emitter)) continue;
        ForceNeeds& needs = physics.forces.emplace_back(applied_force(world.forces[i], gases.force(i))).needs;
        // What a force reads of a particle may change at any step.
        if (world.emitters[emitter].settings.each_step && (needs.identity || needs.mass)) needs.time = true;
        physics.needs = physics.needs | needs;
    }
    physics.uniform_forces = find_uniform_forces(physics);
    return physics;
}

/// Returns a detector only if the emitter respawns or is in a cycle of events, and no emitter of that cycle has a cap.
std::optional<RunawayDetector> make_runaway_detector(std::size_t emitter, const World& world, const EventGraph& graph) {
    double last_generation = infinity;
    for (const std::size_t member : graph.cycle_of(emitter)) {
        const EmitterSettings& settings = world.emitters[member].settings;
        if (settings.timing.max_particles) return std::nullopt;
        if (settings.events.max_generations)
            last_generation = min<double>(last_generation, *settings.events.max_generations);
    }
    if (!graph.is_in_cycle(emitter) && !world.emitters[emitter].settings.timing.respawn) return std::nullopt;
    return RunawayDetector(last_generation);
}

}  // namespace

Simulation::Simulation(const World& world)
    : own_world_(std::make_shared<const World>(with_copies(with_whitewater(world)))),
      clock_(world.clock),
      graph_(world_.emitters) {
    std::map<const MeshSequence*, int> uses;
    for (const World::ColliderEntry& entry : world_.collider_entries) ++uses[entry.body.meshes()];
    for (const World::ColliderEntry& entry : world_.collider_entries)
        colliders_.emplace_back(entry, uses[entry.body.meshes()] > 1);

    double earliest = 0;
    for (std::size_t index = 0; index < world_.emitters.size(); ++index) {
        add_pool(index);
        earliest = std::min(earliest, pools_.back().emitter().schedule().start());
    }
    for (const World::NamedGas& gas : world_.gases) earliest = std::min(earliest, gas.settings.start);
    solvers_ = make_solvers({world_, pools_, colliders_, warnings_});
    assign_solvers();
    has_whitewater_ = std::ranges::any_of(
        world.emitters, [](const World::NamedEmitter& one) { return one.settings.whitewater.has_value(); });
    has_waiting_scripts_ =
        has_whitewater_ || std::ranges::any_of(world.emitters, waits_for_all_particles, &World::NamedEmitter::settings);
    const auto is_flock = [](const World::NamedForce& entry) { return entry.force->flock_rules(0).has_value(); };
    if (has_waiting_scripts_ || order_.has_late_children || gases_.is_coupled() ||
        std::ranges::any_of(world.forces, is_flock))
        takes_substeps_as_frames_ = true;
    std::ranges::move(warn_of_inactive_emitters(world, std::span(pools_).first(world.emitters.size())),
                      std::back_inserter(warnings_));
    first_frame_ = clock_.frames.first +
                   static_cast<std::int64_t>(std::floor((earliest + time_tolerance) * clock_.fps.per_second()));
    next_frame_ = first_frame_;
}

void Simulation::add_pool(std::size_t index) {
    EmitterPhysics physics = forces_on(index, world_, gases_);
    for (const SceneCollider& collider : colliders_) {
        if (!collider.stops(index)) continue;
        for (const auto& part : collider.parts()) physics.colliders.push_back(part.get());
    }
    if (std::ranges::any_of(physics.colliders,
                            [](const Collider* collider) { return collider->surface().canvas.has_value(); }))
        physics.marks = marks_.get();
    physics.has_moving_colliders = std::ranges::any_of(physics.colliders, &Collider::moves);
    physics.reads_radius = std::ranges::any_of(physics.colliders, &Collider::reads_radius);
    const EmitterSettings& settings = world_.emitters[index].settings;
    // What a script moves does not fall asleep at rest, so only what is stuck is asleep, and the script leaves that
    // alone.
    const bool is_moved = settings.each_step.writes(ScriptVariable::Source::position) ||
                          settings.each_step.writes(ScriptVariable::Source::velocity);
    if (is_moved && !physics.colliders.empty() && !settings.matter) physics.needs.time = true;
    physics.has_kinematic_motion =
        physics.needs.advects || settings.space == Space::local || settings.ageing.final_velocity;
    Emitter emitter(index, world_.emitters[index].name, settings, world_.emitters[index].seed, clock_);
    physics.afloat_column = emitter.stored().column_of(afloat_attribute);
    if (physics.afloat_column) {
        physics.needs.time = true;
        physics.uniform_forces = nullptr;
    }
    emitter.set_count_advice(cycle_advice(index, world_, graph_));
    pools_.emplace_back(std::move(emitter), std::move(physics));
    initial_runaway_detectors_.push_back(make_runaway_detector(index, world_, graph_));
}

void Simulation::assign_solvers() {
    order_ = SolverOrder(solvers_, world_, graph_);
    owners_.resize(pools_.size());
    has_deferred_births_.resize(pools_.size());
    for (const auto& solver : solvers_) {
        for (std::size_t i = 0; i < pools_.size(); ++i) {
            if (!solver->owns(i)) continue;
            owners_[i] = solver.get();
            if (!pools_[i].has_cap()) continue;
            has_deferred_births_[i] = owners_[i]->defers_capped_births();
            // A solver that admits births before it steps learns of kills and children only at the end of its steps.
            if (!has_deferred_births_[i] &&
                (pools_[i].can_be_killed() || graph_.has_parents(i) || pools_[i].emitter().settings().release))
                takes_substeps_as_frames_ = true;
        }
    }
}

void Simulation::serialize(Archive& archive) {
    archive.section("simulation", 1,
                    [&](std::uint32_t /*stored_version*/) { archive(next_frame_, next_id_, frame_start_time_); });
    for (std::size_t i = 0; archive.is_loading() && i < colliders_.size(); ++i)
        colliders_[i].begin_frame(frame_start_time_);
    if (!archive.has_sections()) return load_format_1(archive);
    if (has_copies(world_))
        archive.section("copies", 1, [&](std::uint32_t /*stored_version*/) { archive(next_copy_id_); });
    for (ParticlePool& pool : pools_) pool.serialize(archive);
    for (const auto& solver : solvers_) solver->serialize(archive);
    for (const auto& gas : gases()) gas->serialize(archive);
}

FrameSteps Simulation::steps_to_next_frame() const {
    // The first frame is reached by one step of zero length, which emits the particles that start on it.
    if (next_frame_ == first_frame_) return {std::vector(2, clock_.time_of(first_frame_, 0)), 0};
    FrameSteps steps{{}, clock_.step_length()};
    for (int step = 0; step <= clock_.substeps; ++step)
        steps.boundaries.push_back(clock_.time_of(next_frame_ - 1, step));
    return steps;
}

void Simulation::advance_steps(const FrameSteps& steps, bool ends_frame) {
    const std::size_t count = pools_.size();
    runaway_detectors_ = initial_runaway_detectors_;
    weighted_particles_ = 0;
    for (const ParticlePool& pool : pools_)
        weighted_particles_ += static_cast<double>(pool.alive()) * pool.emitter().settings().memory_weight();
    for (std::size_t i = 0; i < count; ++i) {
        const ParticlePool& pool = pools_[i];
        if (!has_deferred_births_[i])
            charge_memory_budget(pool, pool.spawn_scheduler().max_own_births(pool.emitter(), steps));
    }

    for (const World::NamedForce& force : world_.forces)
        steer_flock(force, pools_, steps.boundaries.front(), steps.end());

    if (has_whitewater_) carry_whitewater(pools_, steps);

    for (std::size_t stage = 0; stage < order_.stages.size(); ++stage) {
        const std::vector<Solver*>& solvers = order_.stages[stage_ = stage];
        std::vector<Solver::SpawnEvents> by_solver(solvers.size());
        parallel_for(solvers.size(), [&](std::size_t i) { by_solver[i] = solvers[i]->advance_frame(steps); });
        Solver::SpawnEvents spawn_events;
        for (Solver::SpawnEvents& own : by_solver) std::ranges::move(own, std::back_inserter(spawn_events));
        advance_births(std::move(spawn_events), steps);
    }
    finish_steps(steps, ends_frame && !has_waiting_scripts_);
    if (!has_waiting_scripts_) return;
    const FrameSteps instant{{steps.end(), steps.end()}, 0};
    advance_births(run_waiting_scripts(steps), instant);
    finish_steps(instant, ends_frame);
}

void Simulation::finish_steps(const FrameSteps& steps, bool ends_frame) {
    assign_ids(steps);
    parallel_for(pools_.size(), [&](std::size_t i) { pools_[i].end_frame(ends_frame); });
}

Solver::SpawnEvents Simulation::run_waiting_scripts(const FrameSteps& substep) {
    std::optional<double> radius;
    for (const World::NamedEmitter& emitter : world_.emitters) {
        const Script& script = emitter.settings.each_step;
        if (script.has(Op::neighbours))
            radius = max(radius.value_or(0), script.program->neighbour_radius * script.placement.scale);
    }
    const std::optional<NeighbourGrid> grid =
        radius && substep.length > 0 ? std::optional(grid_of_all(pools_, *radius)) : std::nullopt;
    Solver::SpawnEvents spawn_events;
    for (ParticlePool& pool : pools_) spawn_events.push_back(pool.run_waiting_script(substep, grid ? &*grid : nullptr));
    if (has_whitewater_ && substep.length > 0) spawn_events.push_back(spawn_whitewater(pools_, substep));
    return spawn_events;
}

void Simulation::advance(IdLog* newborn_ids) {
    id_log_ = newborn_ids;
    if (id_log_ != nullptr) id_log_->assign(pools_.size(), {});
    advance_through(steps_to_next_frame());
    for (std::size_t i = 0; id_log_ != nullptr && i < pools_.size(); ++i)
        std::ranges::sort((*id_log_)[i], {}, &IdRange::first_key);
    id_log_ = nullptr;
    ++next_frame_;
}

void Simulation::advance_partly(double time, const IdLog& newborn_ids) {
    const std::array first_new_ids{next_id_, next_copy_id_};
    FrameSteps steps = steps_to_next_frame();
    std::erase_if(steps.boundaries, [&](double boundary) { return boundary > time + time_tolerance; });
    if (steps.count() > 0) advance_through(steps);
    if (time > steps.end() + time_tolerance) advance_through({{steps.end(), time}, time - steps.end()});
    parallel_for(pools_.size(), [&](std::size_t i) {
        pools_[i].adopt_ids(first_new_ids[pools_[i].emitter().settings().original ? 1 : 0], newborn_ids[i]);
    });
}

void Simulation::advance_through(const FrameSteps& steps) {
    try {
        frame_start_time_ = clock_.time_of(max(next_frame_ - 1, first_frame_), 0);
        for (SceneCollider& collider : colliders_) collider.begin_frame(frame_start_time_);
        if (!takes_substeps_as_frames_) advance_steps(steps, true);
        for (std::size_t i = 0; i < steps.count(); ++i) {
            const double from = steps.boundaries[i];
            const double to = steps.boundaries[i + 1];
            gases_.begin_substep(pools_, from, to);
            if (takes_substeps_as_frames_) advance_steps({{from, to}, steps.length}, i + 1 == steps.count());
            gases_.end_substep(from, to);
        }
    } catch (const MemoryError& error) {
        throw MemoryError("frame {}: {}", next_frame_, error.what());
    } catch (const Error& error) {
        throw Error("frame {}: {}", next_frame_, error.what());
    } catch (const std::bad_alloc&) {
        if (pools_.empty()) throw;
        const auto size_of = [](const ParticlePool& pool) { return pool.blocks().size(); };
        const Emitter& largest = std::ranges::max_element(pools_, {}, size_of)->emitter();
        throw MemoryError("frame {}: emitter '{}' needs more than {}; {}", next_frame_, largest.name(),
                          describe_memory_limit(), largest.count_advice());
    }
}

std::uint64_t Simulation::alive() const {
    std::uint64_t count = 0;
    for (const ParticlePool& pool : pools_) count += pool.alive();
    return count;
}

Frame Simulation::snapshot(AttributeSet attributes, const EmitterSet& emitters, std::size_t window_rows) const {
    return snapshot_as(static_cast<int>(next_frame_ - 1), attributes, emitters, window_rows);
}

Frame Simulation::snapshot_as(int number, AttributeSet attributes, const EmitterSet& emitters,
                              std::size_t window_rows) const {
    Frame frame;
    frame.set_time(clock_, number);
    for (const World::NamedEmitter& emitter : world_.emitters) {
        if (!emitter.settings.original) frame.emitter_names.push_back(emitter.name);
    }
    take_snapshot({pools_, owners_, emitters, attributes,
                   attributes.has_custom() ? custom_columns(world_, emitters) : std::vector<CustomColumn>()},
                  window_rows, frame);
    for (std::size_t i = 0; attributes.has_gas() && i < gases().size(); ++i)
        frame.gases.push_back(std::make_shared<const GasGrids>(gases()[i]->snapshot(attributes)));
    return frame;
}

}  // namespace mote
