#pragma once

// These checks refuse events that multiply particles beyond every limit, before the memory has actually filled.

#include <deque>

#include "sim/events/event_graph.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// Returns advice on how to get fewer particles if a cycle of events feeds the emitter, and otherwise an empty string.
std::string cycle_advice(std::size_t emitter, const World& world, const EventGraph& graph);

/// Reports a scene whose events are certain to exceed the limit on births or on memory by `last_frame`. It counts only
/// the events that need no collision: on birth, on death and along trails.
void forecast_events(const World& world, std::span<const ParticlePool> pools, int last_frame, Diagnostics& diagnostics);

/// Detects runaway births that `forecast_events` cannot foresee, by extrapolating the growth of one emitter's waves of
/// children within a frame.
class RunawayDetector {
public:
    /// `last_generation` is the lowest `max_generations` in the emitter's cycle.
    explicit RunawayDetector(double last_generation) : last_generation_(last_generation) {}

    /// Records the next wave, and returns the births that will follow in this frame if the waves go on as the last few
    /// have. Returns 0 before a million births, or if any of those waves shrank.
    double project(std::span<const SpawnBatch> wave, double frame_end);

private:
    /// A wave's number of births, and the time and generation of its middle batch.
    struct Wave {
        double count, time, generation;
    };

    double last_generation_;
    std::deque<Wave> waves_;
    double births_ = 0;
};

}  // namespace mote
