#include "sim/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "sim/snapshot.hpp"

namespace mote {
namespace {

Physics forces_on(std::size_t emitter, const World& world) {
    Physics physics;
    physics.integrator = make_integrator(world.integrator);
    for (const auto& [name, force, region, emitters] : world.forces) {
        if (!emitters.has(emitter)) continue;
        const ForceNeeds needs = force->needs() | (region ? region->needs() : ForceNeeds{});
        physics.forces.push_back({force.get(), region ? &*region : nullptr, needs, named_seed(world.seed, name)});
        physics.needs = physics.needs | needs;
    }
    return physics;
}

}  // namespace

Simulation::Simulation(const World& world) : clock_(world.clock) {
    std::vector<const EmitterSet*> stopped;  // By each obstacle.
    for (const World::Barrier& barrier : world.barriers) {
        std::visit([&](const auto& body) { add_obstacles(body, barrier.is_container, barrier.surface, obstacles_); },
                   barrier.body);
        stopped.resize(obstacles_.size(), &barrier.emitters);
    }

    double earliest = 0;
    for (std::size_t index = 0; index < world.emitters.size(); ++index) {
        Physics physics = forces_on(index, world);
        for (std::size_t i = 0; i < obstacles_.size(); ++i) {
            if (stopped[i]->has(index)) physics.obstacles.push_back(obstacles_[i].get());
        }
        Emitter emitter(world.emitters[index].name, world.emitters[index].settings, world.seed, clock_);
        earliest = std::min(earliest, emitter.schedule().start());
        populations_.emplace_back(std::move(emitter), std::move(physics));
    }
    first_frame_ = clock_.frames.first +
                   static_cast<std::int64_t>(std::floor((earliest + time_tolerance) * clock_.fps.per_second()));
    next_frame_ = first_frame_;
}

FrameSteps Simulation::steps_to_next_frame() const {
    // The first frame is reached by one step of no length, which gives birth to what starts on it.
    if (next_frame_ == first_frame_) return {std::vector(2, clock_.time_of(first_frame_, 0)), 0};
    FrameSteps steps{{}, clock_.step_length()};
    for (int step = 0; step <= clock_.substeps; ++step)
        steps.boundaries.push_back(clock_.time_of(next_frame_ - 1, step));
    return steps;
}

// Ids go by step, then emitter, then order of birth.
void Simulation::book_births(const FrameSteps& steps) {
    constexpr double most_ids = std::numeric_limits<std::int32_t>::max();
    const double room = machine_memory() / bytes_per_particle;
    auto held = static_cast<double>(alive());
    for (std::size_t step = 0; step < steps.count(); ++step) {
        for (Population& population : populations_) {
            const Emitter& emitter = population.emitter();
            const double count =
                emitter.schedule().count_until(steps.boundaries[step + 1]) - static_cast<double>(population.born());
            if (count <= 0) continue;
            held += count;
            if (held > room) {
                throw Error(
                    "emitter '{}' would bring the scene to {:.3g} particles, which need {} of this machine's {}; {}",
                    emitter.name(), held, describe_bytes(held * bytes_per_particle), describe_bytes(machine_memory()),
                    emitter.count_setting());
            }
            if (static_cast<double>(next_id_) + count > most_ids) {
                throw Error("emitter '{}' would take the scene past {} births, the most that an id can count; {}",
                            emitter.name(), most_ids, emitter.count_setting());
            }
            population.book_births(step, static_cast<std::uint64_t>(count), static_cast<std::int32_t>(next_id_));
            next_id_ += static_cast<std::uint64_t>(count);
        }
    }
}

void Simulation::advance() {
    const FrameSteps steps = steps_to_next_frame();
    try {
        book_births(steps);
        parallel_for(populations_.size(), [&](std::size_t index) { populations_[index].advance(steps); });
    } catch (const Error& error) {
        throw Error("frame {}: {}", next_frame_, error.what());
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
