#include "sim/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "sim/forecast.hpp"
#include "sim/snapshot.hpp"

namespace mote {
namespace {

Physics forces_on(std::size_t emitter, const World& world) {
    Physics physics;
    physics.use_integrator(world.integrator);
    for (const auto& [name, force, region, emitters] : world.forces) {
        if (!emitters.has(emitter)) continue;
        const ForceNeeds needs = force->needs() | (region ? region->needs() : ForceNeeds{});
        physics.forces.push_back({force.get(), region ? &*region : nullptr, needs, named_seed(world.seed, name)});
        physics.needs = physics.needs | needs;
    }
    physics.uniform_pull = find_uniform_pull(physics);
    return physics;
}

/// None unless the emitter respawns or is in a cycle of events, and no cap holds that back.
std::optional<RunawayWatch> watch_for(std::size_t emitter, const World& world, const EventGraph& graph) {
    double last_generation = infinity;
    for (const std::size_t member : graph.cycle_of(emitter)) {
        const EmitterSettings& settings = world.emitters[member].settings;
        if (settings.timing.max_particles) return std::nullopt;
        if (settings.events.max_generations)
            last_generation = lesser<double>(last_generation, *settings.events.max_generations);
    }
    if (!graph.is_in_cycle(emitter) && !world.emitters[emitter].settings.timing.respawn) return std::nullopt;
    return RunawayWatch(last_generation);
}

Error endless_respawning(const Emitter& emitter) {
    return {
        "the particles of emitter '{}' die and are born again without end within one frame; check 'respawn', their "
        "'lifetime' and what kills them",
        emitter.name()};
}

/// Each emitter's, in the order that they come in.
std::vector<std::vector<const Litter*>> sorted_by_emitter(std::span<const Population::Litters> litters,
                                                          std::size_t emitters) {
    std::vector<std::span<const Litter>> chunks;
    for (const Population::Litters& own : litters)
        std::ranges::copy_if(own, std::back_inserter(chunks), [](const auto& chunk) { return !chunk.empty(); });
    // For each chunk and emitter: first a count, and then a place.
    std::vector<std::size_t> places(chunks.size() * emitters);
    constexpr std::size_t chunks_per_task = 16;
    const auto for_each_litter = [&](auto visit) {
        parallel_chunks(chunks.size(), chunks_per_task, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                for (const Litter& litter : chunks[i]) visit(litter, places[i * emitters + litter.emitter]++);
            }
        });
    };
    for_each_litter([](const Litter& /*litter*/, std::size_t /*place*/) {});
    std::vector<std::vector<const Litter*>> sorted(emitters);
    for (std::size_t emitter = 0; emitter < emitters; ++emitter) {
        std::size_t count = 0;
        for (std::size_t i = emitter; i < places.size(); i += emitters) count += std::exchange(places[i], count);
        sorted[emitter].resize(count);
    }
    for_each_litter([&](const Litter& litter, std::size_t place) { sorted[litter.emitter][place] = &litter; });
    return sorted;
}

}  // namespace

Simulation::Simulation(const World& world) : clock_(world.clock), graph_(world.emitters) {
    std::map<const MeshSequence*, int> uses;
    for (const World::Barrier& barrier : world.barriers) ++uses[barrier.body.meshes()];
    std::vector<const EmitterSet*> stopped;  // By each obstacle.
    for (const World::Barrier& barrier : world.barriers) {
        add_obstacles(barrier.body, barrier.is_container, uses[barrier.body.meshes()] > 1, barrier.surface, obstacles_);
        stopped.resize(obstacles_.size(), &barrier.emitters);
    }

    double earliest = 0;
    for (std::size_t index = 0; index < world.emitters.size(); ++index) {
        Physics physics = forces_on(index, world);
        for (std::size_t i = 0; i < obstacles_.size(); ++i) {
            if (stopped[i]->has(index)) physics.obstacles.push_back(obstacles_[i].get());
        }
        if (std::ranges::any_of(physics.obstacles,
                                [](const Obstacle* obstacle) { return obstacle->surface().canvas.has_value(); }))
            physics.marks = marks_.get();
        physics.has_movers = std::ranges::any_of(physics.obstacles, &Obstacle::moves);
        physics.reads_radius = std::ranges::any_of(physics.obstacles, &Obstacle::reads_radius);
        const EmitterSettings& settings = world.emitters[index].settings;
        physics.is_coupled = settings.springs.has_value();
        physics.is_steered = !settings.matter && (physics.needs.carries || settings.space == Space::local ||
                                                  settings.ageing.final_velocity);
        Emitter emitter(index, world.emitters[index].name, settings, world.seed, clock_);
        emitter.set_count_setting(cycle_advice(index, world, graph_));
        earliest = std::min(earliest, emitter.schedule().start());
        const Population& population = populations_.emplace_back(std::move(emitter), std::move(physics));
        fresh_watches_.push_back(watch_for(index, world, graph_));
        // Springs and matter book all their own births before they step, so a cap sees kills and children only after.
        if ((settings.springs || settings.matter) && population.has_cap() &&
            (population.can_be_killed() || graph_.has_parents(index)))
            takes_substeps_as_frames_ = true;
    }
    for (Population& population : populations_) {
        add_springs(population, world);
        if (population.emitter().settings().matter && !matter_)
            matter_ = std::make_unique<MatterSolver>(world, populations_);
    }
    std::ranges::move(forecast_idleness(world, populations_), std::back_inserter(warnings_));
    first_frame_ = clock_.frames.first +
                   static_cast<std::int64_t>(std::floor((earliest + time_tolerance) * clock_.fps.per_second()));
    next_frame_ = first_frame_;
}

void Simulation::add_springs(Population& population, const World& world) {
    std::unique_ptr<SpringSolver>& solver = springs_.emplace_back();
    const Emitter& emitter = population.emitter();
    if (!emitter.settings().springs) return;
    SpringNet net(emitter);
    const double seconds = greater(clock_.time_of(clock_.frames.last) - emitter.schedule().start(), time_tolerance);
    const auto [integrator, longest_step] = net.stepping_for(world.integrator, seconds);
    if (integrator != world.integrator)
        warnings_.push_back(
            {world.emitters[emitter.index()].where,
             fmt::format("the springs of emitter '{}' are too stiff for 'euler', so they get 'semi_implicit_euler'",
                         emitter.name())});
    // A contact is solved for velocities at the ends of steps, and semi-implicit Euler keeps them half a step earlier,
    // so each contact would gain energy. Velocity Verlet is the same method with its velocities at the ends.
    const bool needs_verlet =
        integrator == IntegratorType::semi_implicit_euler && !population.physics().obstacles.empty();
    population.physics().use_integrator(needs_verlet ? IntegratorType::velocity_verlet : integrator);
    solver = std::make_unique<SpringSolver>(std::move(net), longest_step, population);
}

std::uint64_t Simulation::divisions(std::size_t emitter) const {
    if (springs_[emitter]) return springs_[emitter]->divisions();
    return populations_[emitter].emitter().settings().matter ? matter_->divisions() : 1;
}

FrameSteps Simulation::steps_to_next_frame() const {
    // The first frame is reached by one step of no length, which gives birth to what starts on it.
    if (next_frame_ == first_frame_) return {std::vector(2, clock_.time_of(first_frame_, 0)), 0};
    FrameSteps steps{{}, clock_.step_length()};
    for (int step = 0; step <= clock_.substeps; ++step)
        steps.boundaries.push_back(clock_.time_of(next_frame_ - 1, step));
    return steps;
}

void Simulation::make_room(const Population& population, double births) {
    held_ += births * population.emitter().settings().weight();
    if (held_ * bytes_per_particle > memory_limit()) throw too_many_particles(population.emitter(), held_);
}

/// An emitter with a cap holds its litters until all that could come before them are known. A respawn has kept its
/// place.
std::span<const Batch> Simulation::book_round(std::size_t emitter, std::vector<const Litter*>& litters,
                                              const FrameSteps& steps) {
    Population& population = populations_[emitter];
    Nursery& nursery = population.nursery();
    if (population.has_cap()) {
        for (const Litter* litter : litters) {
            if (!litter->is_respawn) nursery.hold(population.emitter(), *litter);
        }
        std::erase_if(litters, [](const Litter* litter) { return !litter->is_respawn; });
    }
    const std::uint32_t before = nursery.booked();
    const std::span<const Batch> wave = nursery.book_children(population.emitter(), litters);
    const double births = nursery.booked() - before;
    const double to_come = watches_[emitter] ? watches_[emitter]->project(wave, steps.end()) : 0;
    if (to_come > 0 && (held_ + births + to_come) * bytes_per_particle > memory_limit())
        throw graph_.is_in_cycle(emitter) ? too_many_particles(population.emitter(), held_ + births + to_come)
                                          : endless_respawning(population.emitter());
    make_room(population, births);
    return wave;
}

/// Each emitter with a cap has its turn once those that lead to it are done. In a cycle, the earliest birth goes first.
void Simulation::advance_capped_births(const FrameSteps& steps) {
    for (;;) {
        std::optional<std::tuple<std::size_t, double, std::size_t>> first;
        for (std::size_t i = 0; i < populations_.size(); ++i) {
            if (!populations_[i].has_cap()) continue;
            const double time = populations_[i].nursery().next_request(populations_[i].emitter(), steps);
            if (time < infinity && (!first || std::tuple(graph_.depth(i), time, i) < *first))
                first = {graph_.depth(i), time, i};
        }
        if (!first) return;
        const std::size_t index = std::get<2>(*first);
        std::vector<Population::Litters> litters(1);
        litters[0] = populations_[index].advance_within_cap(
            steps, graph_.is_in_cycle(index), [&](double births) { make_room(populations_[index], births); });
        advance_children(std::move(litters), steps);
    }
}

/// Children may have children within the same frame, so they come in rounds until none is left.
void Simulation::advance_children(std::vector<Population::Litters> litters, const FrameSteps& steps) {
    constexpr int most_rounds = 20000;
    for (int round = 0;; ++round) {
        std::vector<std::vector<const Litter*>> by_emitter = sorted_by_emitter(litters, populations_.size());
        const auto busy = std::ranges::find_if(by_emitter, [](const auto& waiting) { return !waiting.empty(); });
        if (busy == by_emitter.end()) return;
        if (round == most_rounds) throw endless_respawning(populations_[busy->front()->emitter].emitter());

        std::vector<std::span<const Batch>> waves(populations_.size());
        for (std::size_t i = 0; i < populations_.size(); ++i) {
            if (!by_emitter[i].empty()) waves[i] = book_round(i, by_emitter[i], steps);
        }
        std::vector<Population::Litters> next(populations_.size());
        parallel_for(populations_.size(),
                     [&](std::size_t i) { next[i] = populations_[i].advance_wave(waves[i], steps); });
        for (Population::Litters& chunks : litters)
            parallel_for(chunks.size(), [&](std::size_t i) { chunks[i] = std::vector<Litter>(); });
        litters = std::move(next);
    }
}

// Ids go by step, then emitter, then order of birth.
void Simulation::give_ids(const FrameSteps& steps) {
    for (std::size_t step = 1; step <= steps.count(); ++step) {
        for (Population& population : populations_) {
            population.nursery().number_until(steps.boundaries[step], next_id_);
            if (next_id_ > most_ids) throw too_many_births(population.emitter());
        }
    }
}

void Simulation::advance_steps(const FrameSteps& steps, bool ends_frame) {
    const std::size_t count = populations_.size();
    const auto books_later = [&](std::size_t i) {
        return populations_[i].has_cap() && !springs_[i] && !populations_[i].emitter().settings().matter;
    };
    watches_ = fresh_watches_;
    held_ = 0;
    for (const Population& population : populations_)
        held_ += static_cast<double>(population.alive()) * population.emitter().settings().weight();
    for (std::size_t i = 0; i < count; ++i) {
        const Population& population = populations_[i];
        if (!books_later(i)) make_room(population, population.nursery().most_own_births(population.emitter(), steps));
    }

    std::vector<Population::Litters> litters(2 * count);
    parallel_for(count, [&](std::size_t i) {
        Population& population = populations_[i];
        if (springs_[i]) litters[2 * i] = springs_[i]->advance(steps);
        if (springs_[i] || population.emitter().settings().matter) return;
        litters[2 * i] = population.advance_old(steps);
        if (books_later(i)) return;
        litters[2 * i + 1] = population.advance_wave(population.nursery().book_own(population.emitter(), steps), steps);
    });
    if (matter_) std::ranges::move(matter_->advance(steps), std::back_inserter(litters));
    advance_children(std::move(litters), steps);
    advance_capped_births(steps);
    give_ids(steps);
    parallel_for(count, [&](std::size_t i) { populations_[i].end_frame(ends_frame); });
}

void Simulation::advance() {
    const FrameSteps steps = steps_to_next_frame();
    try {
        frame_began_ = steps.boundaries.front();
        for (const auto& obstacle : obstacles_) obstacle->begin_frame(frame_began_);
        if (!takes_substeps_as_frames_) advance_steps(steps, true);
        for (std::size_t i = 0; takes_substeps_as_frames_ && i < steps.count(); ++i)
            advance_steps({{steps.boundaries[i], steps.boundaries[i + 1]}, steps.length}, i + 1 == steps.count());
    } catch (const Error& error) {
        throw Error("frame {}: {}", next_frame_, error.what());
    } catch (const std::bad_alloc&) {
        if (populations_.empty()) throw;
        const auto size_of = [](const Population& population) { return population.blocks().size(); };
        const Emitter& largest = std::ranges::max_element(populations_, {}, size_of)->emitter();
        throw Error("frame {}: emitter '{}' needs more than {}; {}", next_frame_, largest.name(),
                    describe_memory_limit(), largest.count_setting());
    }
    ++next_frame_;
}

std::uint64_t Simulation::alive() const {
    std::uint64_t count = 0;
    for (const Population& population : populations_) count += population.alive();
    return count;
}

Frame Simulation::snapshot(AttributeSet attributes, const EmitterSet& emitters) const {
    Frame frame;
    frame.number = static_cast<int>(next_frame_ - 1);
    frame.time = clock_.time_of(next_frame_ - 1, 0);
    frame.fps = clock_.fps;
    for (const Population& population : populations_) frame.emitter_names.push_back(population.emitter().name());
    take_snapshot(populations_, attributes, emitters, frame);
    return frame;
}

}  // namespace mote
