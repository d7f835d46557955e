#include "sim/particles/stepping/sinks.hpp"

#include "sim/colliders/quartic.hpp"

namespace mote {
namespace {

/// Returns the parameter, from 0 to 1, at which an arc first enters a sink that moves and grows linearly; or `no_hit`.
double sink_entry(const BezierArc& arc, const KillSphere& first, const KillSphere& last) {
    Quartic gap = squared_length(
        {arc.start - first.centre, arc.control - (first.centre + last.centre) / 2, arc.end - last.centre});
    const Quartic radius = squared_length(BezierArc::straight({first.radius, 0, 0}, {last.radius, 0, 0}));
    for (std::size_t i = 0; i < gap.size(); ++i) gap[i] -= radius[i];
    return gap[0] < 0 ? 0 : first_crossing(gap, 0);
}

void kill_lane_in_sink(const EmitterPhysics::AppliedForce& applied, const std::vector<PathSegment>& path, double begin,
                       std::size_t lane, ParticleBlock& block) {
    for (const PathSegment& path_segment : path) {
        const double u = sink_entry(path_segment.arc, *applied.force->kill_sphere(begin + path_segment.begin),
                                    *applied.force->kill_sphere(begin + path_segment.end));
        if (u == no_hit) continue;
        const double time = begin + lerp(path_segment.begin, path_segment.end, u);
        if (applied.region == nullptr || applied.region->weight_at(path_segment.arc.at(u), time) > 0)
            return block.kill(lane, time);
    }
}

}  // namespace

void kill_in_sinks(const EmitterPhysics& physics, const BlockForces& forces, const TrialStep& trial_step,
                   ParticleBlock& block, const std::function<std::vector<PathSegment>(std::size_t lane)>& path_of) {
    const auto& [step, step_forces, from, to] = trial_step;
    for (const EmitterPhysics::AppliedForce& applied : physics.forces) {
        if (!applied.needs.kills) continue;
        Lanes<double> weights;
        forces.find_weights(applied, to, step, weights);
        const KillSphere first = *applied.force->kill_sphere(step.begin);
        const KillSphere last = *applied.force->kill_sphere(step.end);
        const double sink_reach = max(first.radius, last.radius) + length(last.centre - first.centre);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
            const double h = step.length[i];
            const double travel = max(h * (length(from.velocity[i]) + h * length(step_forces.mean_acceleration(i))),
                                      length(to.position[i] - from.position[i]));
            if (length_squared(from.position[i] - first.centre) > square(sink_reach + travel) || weights[i] == 0 ||
                block.is_held(i))
                continue;
            kill_lane_in_sink(applied, path_of(i), step.begin_of(i), i, block);
        }
    }
}

}  // namespace mote
