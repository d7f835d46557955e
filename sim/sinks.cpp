#include "sim/sinks.hpp"

#include "sim/colliders/quartic.hpp"

namespace mote {
namespace {

/// When, from 0 to 1, a path that is given relative to a sink first comes within its radius.
double entry(const Arc& path, double first_radius, double last_radius) {
    const double near = greater(first_radius, last_radius) + length(path.end - path.start) + length(path.bulge());
    if (length_squared(path.start) > square(near)) return never;
    Quartic gap = squared_length(path);
    const Quartic radius = squared_length(Arc::straight({first_radius, 0, 0}, {last_radius, 0, 0}));
    for (std::size_t i = 0; i < gap.size(); ++i) gap[i] -= radius[i];
    return gap[0] < 0 ? 0 : first_fall(gap, 0);
}

}  // namespace

void drain_into_sinks(const Physics& physics, const Step& step, const Motion& from, const Motion& to, Block& block) {
    for (const Physics::AppliedForce& applied : physics.forces) {
        const std::optional<Sink> last = applied.force->sink(step.end);
        if (!last) continue;
        const Sink common_first = applied.force->sink(step.begin).value_or(*last);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
            const Sink first =
                step.begins != nullptr ? applied.force->sink(step.begin_of(i)).value_or(*last) : common_first;
            const Arc path{from.position[i], from.position[i] + step.length[i] / 2 * from.velocity[i], to.position[i]};
            const Arc relative{path.start - first.centre, path.control - (first.centre + last->centre) / 2,
                               path.end - last->centre};
            const double u = entry(relative, first.radius, last->radius);
            if (u == never) continue;
            const double time = mix(step.begin_of(i), step.end, u);
            if (applied.region == nullptr || applied.region->share_at(path.at(u), time) > 0) block.kill(i, time);
        }
    }
}

}  // namespace mote
