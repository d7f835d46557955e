#include "sim/sph/whitewater.hpp"

#include <bit>

#include "core/runtime/parallel_algorithms.hpp"
#include "sim/particles/particle_list.hpp"

namespace mote {
namespace {

/// How far the liquid is averaged, in spacings.
constexpr double averaging_spacings = 2;
/// The volume fraction at which foam rides, and the one under which it flies as spray.
constexpr double foam_fraction = 0.4;
constexpr double spray_fraction = 0.08;
/// Liquid traps no air below the first of these speeds of collision, in m/s, and its full share from the second.
constexpr double least_trapping_speed = 0.1;
constexpr double full_trapping_speed = 0.4;
/// Children for each spacing by which a particle at the surface closes on its neighbours.
constexpr double children_per_spacing = 0.5;
/// The grid of matter smooths its velocities, so its particles close on one another this many times more slowly.
constexpr double grid_smoothing = 2.5;

/// The liquids and the water of a scene at one moment.
class LiquidField {
public:
    /// The liquid round a point.
    struct Sample {
        double fraction = 0;  ///< The share of the space that it fills.
        Vec3 velocity{};
        double spacing = 0;
    };

    explicit LiquidField(std::span<const ParticlePool> pools)
        : particles_(list_particles(pools, [](const Emitter& emitter) { return emitter.settings().is_water(); })),
          grid_(parallel_map(particles_.size(), [&](std::size_t i) { return particles_[i].position(); }),
                reach_of(pools)),
          states_(parallel_map(grid_.size(), [&](std::size_t rank) {
              const auto& [block, lane, pool] = particle(rank);
              const Emitter& emitter = pools[pool].emitter();
              // A script may shrink how matter looks, which leaves its volume as it was.
              const double radius = emitter.settings().each_step.writes(ScriptVariable::Source::radius)
                                        ? emitter.settings().birth_radii().high
                                        : emitter.birth_radius(block->particle_seed(lane));
              return State{block->motion.velocity[lane].as<float>(), static_cast<float>(2 * radius)};
          })) {
        for (const State& state : states_) reach_ = max(reach_, averaging_spacings * state.spacing);
    }

    std::size_t size() const { return grid_.size(); }
    const ParticleRef& particle(std::size_t rank) const { return particles_[grid_.source_of(rank)]; }
    double spacing(std::size_t rank) const { return states_[rank].spacing; }
    Vec3 velocity(std::size_t rank) const { return states_[rank].velocity.as<double>(); }

    /// Calls `visit(rank, offset, weight)` for each particle near a point. Inside the liquid, the weights add up to 1.
    template <class Visit>
    void for_each_near(const Vec3& point, Visit visit) const {
        constexpr double scale = 315 / (64 * pi * averaging_spacings * square(averaging_spacings));
        grid_.for_each_within(point, reach_, [&](std::size_t rank) {
            const Vec3 offset = grid_.point(rank) - point;
            const double base = 1 - length_squared(offset) / square(averaging_spacings * spacing(rank));
            if (base > 0) visit(rank, offset, scale * base * square(base));
        });
    }

    Sample at(const Vec3& point) const {
        Sample sum;
        for_each_near(point, [&](std::size_t rank, const Vec3& /*offset*/, double weight) {
            sum = {sum.fraction + weight, sum.velocity + velocity(rank) * weight, sum.spacing + spacing(rank) * weight};
        });
        return sum.fraction > 0 ? Sample{sum.fraction, sum.velocity / sum.fraction, sum.spacing / sum.fraction} : sum;
    }

private:
    struct State {
        Vec3f velocity;
        float spacing;
    };

    static double reach_of(std::span<const ParticlePool> pools) {
        double radius = 0;
        for (const ParticlePool& pool : pools) {
            if (pool.emitter().settings().is_water())
                radius = max(radius, pool.emitter().settings().birth_radii().high);
        }
        return 2 * averaging_spacings * radius;
    }

    Buffer<ParticleRef> particles_;
    NeighbourGrid grid_;
    Buffer<State> states_;
    double reach_ = 0;
};

void spawn_from(const LiquidField& liquid, std::size_t rank, const Emitter& emitter, const FrameSteps& substep,
                std::vector<SpawnEvent>& spawn_events) {
    const ParticleRef& particle = liquid.particle(rank);
    const RandomStream random(emitter.seed() + std::bit_cast<std::uint64_t>(substep.end()));
    const RandomSample sample = random.uniform(particle.block->key[particle.lane], RandomPurpose::child);
    double fraction = 0;
    double closing = 0;  // Ihmsen's scaled velocity difference, in m/s.
    liquid.for_each_near(particle.position(), [&](std::size_t other, const Vec3& offset, double weight) {
        const Vec3 relative = liquid.velocity(rank) - liquid.velocity(other);
        fraction += weight;
        closing += weight * (length(relative) + dot(relative, normalized(offset)));
    });
    if (emitter.settings().matter) closing *= grid_smoothing;
    const double trapping_potential = std::clamp((closing / emitter.settings().effect_scale - least_trapping_speed) /
                                                     (full_trapping_speed - least_trapping_speed),
                                                 0.0, 1.0);
    // Air is dragged under too, so the inside of the liquid keeps a share.
    const double exposure = std::clamp(4 * (1.05 - fraction), 0.3, 1.0);
    const WhitewaterSettings& settings = *emitter.settings().whitewater;
    const double expected = settings.rate * children_per_spacing * trapping_potential * exposure * closing *
                            substep.length / liquid.spacing(rank);
    const auto count = static_cast<std::uint32_t>(min(expected, 1e4) + sample[0]);
    if (count == 0) return;

    // A child starts between its parent and two neighbours, which keeps it on the liquid's side of a wall.
    thread_local std::vector<std::pair<std::size_t, Vec3>> near;
    near.clear();
    liquid.for_each_near(particle.position(), [&](std::size_t other, const Vec3& offset, double /*weight*/) {
        near.emplace_back(other, offset);
    });
    EventRecorder events(emitter, *particle.block, spawn_events);
    for (std::uint32_t child = 0; child < count; ++child) {
        const RandomSample own = random.uniform(particle.block->key[particle.lane], RandomPurpose::position, child);
        ParentState parent{particle.position(), particle.velocity(), {}};
        for (std::size_t k = 0; k < 2; ++k) {
            const auto& [other, offset] = near[static_cast<std::size_t>(own[k] * static_cast<double>(near.size()))];
            parent.position += offset * (own[k + 2] / 2);
            parent.velocity += (liquid.velocity(other) - liquid.velocity(rank)) * (own[k + 2] / 2);
        }
        // The calls of a script are numbered below this.
        constexpr std::size_t first_call = 1U << 24U;
        events.record_emit(particle.lane, first_call + child, settings.emit.index, 1, substep.end(), parent);
    }
}

/// Returns how far along `up` the surface lies from a point, if that is within `farthest`, or else `farthest`.
double way_to_surface(const LiquidField& liquid, const Vec3& point, LiquidField::Sample sample, const Vec3& up,
                      double farthest) {
    constexpr int max_moves = 8;
    double way = 0;
    for (int move = 0; move < max_moves && way < farthest; ++move) {
        // A wall lowers the fraction as air does, so the surface is told by what lies above.
        const LiquidField::Sample above = liquid.at(point + up * (way + sample.spacing));
        // Across a flat surface, the fraction falls by 0.6 in a spacing.
        if (above.fraction < 0.7 * sample.fraction)
            return std::clamp(way + (sample.fraction - foam_fraction) / 0.6 * sample.spacing, -farthest, farthest);
        way += sample.spacing;
        sample = above;
    }
    return farthest;
}

void carry_block(const LiquidField& liquid, const ParticlePool& pool, ParticleBlock& block, const FrameSteps& substep) {
    Lanes<double>& is_afloat = block.stored[*pool.physics().afloat_column];
    is_afloat.fill(0);
    Lanes<double> lengths;
    lengths.fill(substep.length);
    ForceAccumulator storage;
    BlockForces forces(pool.physics(), pool.emitter(), block);
    const ForceAccumulator& pull = forces.evaluate(
        block.motion, {{0, block.count}, substep.boundaries.front(), substep.end(), nullptr, lengths}, 0, storage);
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        const Vec3 position = block.motion.position[lane];
        const LiquidField::Sample sample = liquid.at(position);
        if (sample.fraction < spray_fraction || block.support_state[lane] == asleep || block.is_held(lane)) continue;
        // A bubble of a millimetre or more rises at about 2 √(g r).
        const Vec3 weight = pull.total(lane, sample.velocity);
        const double rise_speed =
            2 * std::sqrt(length(weight) * pool.emitter().birth_radius(block.particle_seed(lane)));
        const Vec3 up = -normalized(weight);
        const double way = way_to_surface(liquid, position, sample, up, rise_speed * substep.length);
        block.motion.velocity.set(lane, sample.velocity + up * (way / substep.length));
        block.support_state[lane] = airborne;
        is_afloat[lane] = 1;
    }
}

}  // namespace

World with_whitewater(World world) {
    for (std::size_t i = 0; i < world.emitters.size(); ++i) {
        const std::optional<WhitewaterSettings>& whitewater = world.emitters[i].settings.whitewater;
        if (!whitewater) continue;
        EmitterSettings& children = world.emitters[whitewater->emit.index].settings;
        children.hidden_attributes.push_back({std::string(afloat_attribute)});
        if (!children.gives_inherit_velocity) children.inherit_velocity = UniformRange<double>::exactly(1);
    }
    return world;
}

ParticlePool::SpawnEventChunks spawn_whitewater(std::span<const ParticlePool> pools, const FrameSteps& substep) {
    const LiquidField liquid(pools);
    return parallel_map_chunks(liquid.size(), 1024, [&](std::size_t begin, std::size_t end) {
        std::vector<SpawnEvent> spawn_events;
        for (std::size_t rank = begin; rank < end; ++rank) {
            const Emitter& emitter = pools[liquid.particle(rank).pool].emitter();
            if (emitter.settings().whitewater) spawn_from(liquid, rank, emitter, substep, spawn_events);
        }
        return spawn_events;
    });
}

void carry_whitewater(std::span<const ParticlePool> pools, const FrameSteps& substep) {
    std::optional<LiquidField> liquid;
    for (const ParticlePool& pool : pools) {
        if (!pool.physics().afloat_column || pool.blocks().empty() || substep.length == 0) continue;
        if (!liquid) liquid.emplace(pools);
        parallel_for(pool.blocks().size(),
                     [&](std::size_t i) { carry_block(*liquid, pool, *pool.blocks()[i], substep); });
    }
}

}  // namespace mote
