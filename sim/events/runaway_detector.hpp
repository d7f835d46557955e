#pragma once

// Refusing events that multiply particles beyond every limit, before the memory has been filled to prove it.

#include <deque>

#include "sim/events/event_graph.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// What to change for fewer particles, if the emitter gets them from a cycle of events; otherwise empty.
std::string cycle_advice(std::size_t emitter, const World& world, const EventGraph& graph);

/// Reports a scene whose events are certain to pass the limit on births or on memory by a frame. It counts only those
/// that need no collision: on birth, on death and along trails.
void forecast_events(const World& world, std::span<const ParticlePool> pools, int last_frame, Diagnostics& diagnostics);

/// Follows one emitter's waves within a frame, for the events that cannot be foreseen.
class RunawayDetector {
public:
    /// `last_generation` is the lowest `max_generations` in the emitter's cycle.
    explicit RunawayDetector(double last_generation) : last_generation_(last_generation) {}

    /// Takes the next wave. Returns the births that will follow in this frame if the waves go on as the last few have;
    /// 0 until they have kept from shrinking through a million births.
    double project(std::span<const SpawnBatch> wave, double frame_end);

private:
    struct Wave {
        double count, time, generation;
    };

    double last_generation_;
    std::deque<Wave> waves_;
    double births_ = 0;
};

}  // namespace mote
