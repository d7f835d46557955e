#include "sim/scripts/flocks.hpp"

#include "core/geometry/direction_sampling.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "sim/particles/particle_list.hpp"

namespace mote {
namespace {

Buffer<ParticleRef> list_members(std::span<const ParticlePool> pools, const EmitterSet& emitters,
                                 bool lists_copies = false) {
    return list_particles(pools, [&](const Emitter& emitter) {
        return emitters.has(emitter.index()) && emitter.settings().original.has_value() == lists_copies;
    });
}

/// Returns where a member will be after `seconds`, if it keeps its velocity.
Vec3 place_after(const ParticleRef& member, double seconds) {
    return member.block->motion.position[member.lane] + member.block->motion.velocity[member.lane] * seconds;
}

NeighbourGrid grid_of(const Buffer<ParticleRef>& members, double seconds, double cell_size) {
    return {parallel_map(members.size(), [&](std::size_t i) { return place_after(members[i], seconds); }), cell_size};
}

/// Returns a direction from one member to another that is in the very same place. The two get opposite ones.
Vec3 tie_break(std::size_t own, std::size_t other) {
    const RandomSample sample = RandomStream(min(own, other)).uniform(max(own, other), RandomPurpose::direction);
    return sample_uniform_sphere(sample[0], sample[1]) * (own < other ? 1.0 : -1.0);
}

}  // namespace

NeighbourGrid grid_of_all(std::span<const ParticlePool> pools, double cell_size) {
    return grid_of(list_members(pools, {}), 0, cell_size);
}

// The steering is that of the middle of the substep, which makes the step a leapfrog's: cohesion then adds no energy.
void steer_flock(const World::NamedForce& force, std::span<const ParticlePool> pools, double begin, double end) {
    const std::optional<FlockRules> rules = force.force->flock_rules((begin + end) / 2);
    if (!rules) return;
    std::vector<std::size_t> columns;
    for (const ParticlePool& pool : pools)
        columns.push_back(pool.emitter().stored().column_of(flock_steering(force.name)[0].name).value_or(0));
    const Buffer<ParticleRef> members = list_members(pools, force.emitters);
    const NeighbourGrid grid = grid_of(members, (end - begin) / 2, rules->radius);
    const Buffer<Vec3> velocities = parallel_map(grid.size(), [&](std::size_t rank) {
        const ParticleRef& member = members[grid.source_of(rank)];
        return member.block->motion.velocity[member.lane];
    });
    const auto steer = [&](const ParticleRef& member, const Vec3& place, std::size_t own_rank) {
        Vec3 offsets{};
        Vec3 velocity{};
        Vec3 push{};
        double count = 0;
        grid.for_each_within(place, rules->radius, [&](std::size_t other) {
            if (other == own_rank) return;
            const Vec3 offset = grid.point(other) - place;
            const double distance = length(offset);
            offsets += offset;
            velocity += velocities[other];
            push -= distance > 0 ? offset * (1 / distance - 1 / rules->radius) : tie_break(own_rank, other);
            ++count;
        });
        const Vec3 steering =
            (rules->cohesion * offsets + rules->alignment * velocity) / max(count, 1.0) + rules->separation * push;
        const auto& [block, lane, pool] = member;
        const std::size_t column = columns[pool];
        for (int axis = 0; axis < 3; ++axis) block->stored[column + axis][lane] = steering[axis];
        block->stored[column + 3][lane] = count > 0 ? rules->alignment : 0;
    };
    parallel_chunks(grid.size(), 1024, [&](std::size_t first, std::size_t last) {
        for (std::size_t rank = first; rank < last; ++rank)
            steer(members[grid.source_of(rank)], grid.point(rank), rank);
    });
    const Buffer<ParticleRef> copies = list_members(pools, force.emitters, true);
    parallel_chunks(copies.size(), 1024, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i)
            steer(copies[i], place_after(copies[i], (end - begin) / 2), grid.size() + i);
    });
}

}  // namespace mote
