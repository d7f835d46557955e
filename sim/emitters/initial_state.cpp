// This file samples the positions and velocities with which an emitter's particles are born.

#include <algorithm>

#include "core/geometry/direction_sampling.hpp"
#include "core/simd/kernel.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {
namespace {

MOTE_KERNEL void sample_positions(RandomStream random, std::span<const std::uint64_t> keys, VolumeSampleBatch& batch) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const RandomSample random_sample = random.uniform(keys[i], RandomPurpose::position);
        for (std::size_t dimension = 0; dimension < 3; ++dimension)
            batch.random_sample[dimension][i] = random_sample[dimension];
    }
}

MOTE_KERNEL void sample_directions(RandomStream random, std::span<const std::uint64_t> keys, double cosine,
                                   Vec3Lanes& directions) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const RandomSample random_sample = random.uniform(keys[i], RandomPurpose::direction);
        directions.set(i, sample_spherical_cap(cosine, random_sample[0], random_sample[1]));
    }
}

MOTE_KERNEL void rotate_directions(Vec3 axis, std::size_t count, Vec3Lanes& directions) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < count; ++i) directions.set(i, from_local_frame(directions[i], axis));
}

/// Returns a point of Roberts' R2 sequence, with √2 for its third number. Births that follow it neither crowd nor leave
/// gaps, so a stream of liquid starts smooth.
RandomSample low_discrepancy_sample(std::uint64_t index, RandomSample others) {
    constexpr std::array<std::uint64_t, 3> increments{0xC13FA9A902A6328FU, 0x91E10DA5C79E7B1DU, 0x6A09E667F3BCC909U};
    for (std::size_t i = 0; i < increments.size(); ++i)
        others[i] = (static_cast<double>(index * increments[i] >> 12U) + 0.5) * 0x1p-52;
    return others;
}

/// The inputs that all births share when an emitter is not animated.
struct ConstantEmission {
    RandomStream random;
    Pose pose;
    UniformRange<Vec3> velocity;
    UniformRange<double> speed;
};

/// If `SamplesVelocity` or `SamplesSpeed` is false, the corresponding range is a single value and is not sampled.
template <bool SamplesVelocity, bool SamplesSpeed>
MOTE_KERNEL void emit_constant(ConstantEmission all, std::span<const std::uint64_t> keys, const Vec3Lanes& places,
                               const Vec3Lanes& headings, MotionState& motion) {
    const std::size_t count = keys.size();
    MOTE_IVDEP
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 own = all.pose.rotate(
            SamplesVelocity ? sample_uniform(all.velocity, all.random.uniform(keys[i], RandomPurpose::velocity))
                            : all.velocity.low);
        const double speed =
            SamplesSpeed ? sample_uniform(all.speed, all.random.uniform(keys[i], RandomPurpose::speed)) : all.speed.low;
        motion.position.set(i, all.pose.to_world(places[i]));
        const Vec3 sum = own + speed * headings[i];
        motion.velocity.set(i, {speed != 0 ? sum.x : own.x, speed != 0 ? sum.y : own.y, speed != 0 ? sum.z : own.z});
    }
}

}  // namespace

/// The random samples for a block's initial states that can always be computed in vectorised loops.
struct Emitter::BlockSamples {
    /// The first rejection-sampling attempt at each position. None is accepted unless the emitter samples a volume that
    /// does not deform.
    VolumeSampleBatch batch;
    /// Directions about +Z; set only if `has_directions`, which needs a random direction or a constant spread above 0.
    Vec3Lanes directions;
    bool has_directions = false;
};

Vec3 Emitter::birth_velocity(const ParticleSeed& particle_seed) const {
    if (settings_.velocity) return sample(*settings_.velocity, particle_seed, RandomPurpose::velocity);
    const Vec3f* const kept = cached(&Frame::velocity, particle_seed);
    return kept != nullptr ? kept->as<double>() * settings_.cache_scale : Vec3{};
}

void Emitter::sample_block(std::span<const std::uint64_t> keys, BlockSamples& samples) const {
    const bool is_random = settings_.direction.heading == DirectionMode::random;
    samples.has_directions = is_random || (!settings_.spread.varies() && spread_at(0) > 0);
    if (samples.has_directions)
        sample_directions(random_, keys, is_random ? -1 : portable::sin_cos_degrees(spread_at(0)).cos,
                          samples.directions);

    VolumeSampleBatch& batch = samples.batch;
    const ShapeSampler* const sampler = settings_.shape->sampler();
    batch.is_accepted.fill(0);
    if (sampler == nullptr || settings_.shape->deforms() || lattice_.size() > 0 || settings_.is_from_surface() ||
        settings_.liquid)
        return;
    batch.count = keys.size();
    sample_positions(random_, keys, batch);
    sampler->sample_volume_batch(batch);
}

ShapeSample Emitter::place(const ParticleSeed& particle_seed, const Vec3& scale, const BlockSamples* samples,
                           std::size_t lane) const {
    const ShapeAtTime shape(*settings_.shape, particle_seed.birth);
    const ShapeSampler* const sampler = shape.sampler();
    if (sampler == nullptr) return settings_.shape->point_at(particle_seed.key, particle_seed.birth);
    const auto inside = [&](const Vec3& position) {
        return ShapeSample{
            position,
            settings_.direction.heading == DirectionMode::normal ? sampler->normal_near(position) : unit_y,
            {},
            sampler->velocity_near(position)};
    };
    if (samples != nullptr && samples->batch.is_accepted[lane] != 0) return inside(samples->batch.position[lane]);
    if (lattice_.size() > 0) {
        const Vec3 reach = lattice_.pitch() * settings_.fill->jitter;
        return inside(lattice_.point(particle_seed.key % lattice_.size()) +
                      sample_uniform(UniformRange<Vec3>{-reach, reach},
                                     random_.uniform(particle_seed.key, RandomPurpose::position)));
    }

    const ShapeSample point = sample_evenly(*sampler, settings_.is_from_surface(), scale, [&](std::uint32_t attempt) {
        const RandomSample drawn = random_.uniform(particle_seed.key, RandomPurpose::position, attempt);
        return settings_.liquid && attempt == 0 ? low_discrepancy_sample(particle_seed.key + seed_, drawn) : drawn;
    });
    return settings_.is_from_surface() || point.normal != Vec3{} ? point : inside(point.position);
}

Emitter::BirthSurface Emitter::birth_surface(const ParticleSeed& particle_seed) const {
    const Pose pose = settings_.transform.at(particle_seed.birth);
    ShapeSample point = place(particle_seed, pose.scale, nullptr, 0);
    const ShapeAtTime shape(*settings_.shape, particle_seed.birth);
    if (shape.sampler() != nullptr && !settings_.is_from_surface())
        point.normal = shape.sampler()->normal_near(point.position);
    return {pose.normal_to_world(point.normal), {point.uv[0], point.uv[1], 0}, point.face};
}

Vec3 Emitter::heading(const ParticleSeed& particle_seed, const Pose& pose, const ShapeSample& point,
                      const ParentState* parent, const BlockSamples* samples, std::size_t lane) const {
    const std::optional<DirectionMode> word = settings_.direction.heading;
    Vec3 axis{};
    if (!word) axis = normalized(pose.rotate(settings_.direction.vector.at(particle_seed.birth).unit));
    if (word == DirectionMode::outward) axis = normalized(pose.rotate(point.position * pose.scale));
    if (word == DirectionMode::normal)
        axis = parent != nullptr && parent->normal != Vec3{} ? parent->normal : pose.normal_to_world(point.normal);

    const double spread = spread_at(particle_seed.birth);
    const bool has_axis = axis != Vec3{};  // At the exact centre, every direction is outward.
    if (has_axis && spread == 0) return axis;
    if (samples != nullptr && samples->has_directions && (has_axis || word == DirectionMode::random))
        return has_axis ? from_local_frame(samples->directions[lane], axis) : samples->directions[lane];
    const RandomSample random_sample = random_.uniform(particle_seed.key, RandomPurpose::direction);
    return has_axis
               ? sample_uniform_cone(axis, portable::sin_cos_degrees(spread).cos, random_sample[0], random_sample[1])
               : sample_uniform_sphere(random_sample[0], random_sample[1]);
}

Emitter::InitialState Emitter::child_state(const ParentState& parent, InitialState own, double inherited,
                                           double time) const {
    // The parent is already where the effect has been placed.
    if (settings_.transform.position.system)
        own.position += settings_.child_offset.at(time) - settings_.transform.position.at(time);
    return {own.position + parent.position, own.velocity + inherited * parent.velocity};
}

Vec3 Emitter::child_origin(const ParentState& parent, double time) const {
    return child_state(parent, {settings_.transform.position.at(time), {}}, 0, time).position;
}

[[gnu::flatten]] Emitter::InitialState Emitter::initial_state(const ParticleSeed& particle_seed,
                                                              const ParentState* parent, const BlockSamples* samples,
                                                              std::size_t lane) const {
    const Pose pose = settings_.transform.varies() ? settings_.transform.at(particle_seed.birth) : fixed_pose_;
    const ShapeSample point = place(particle_seed, pose.scale, samples, lane);
    InitialState initial_state{pose.to_world(point.position), pose.rotate(birth_velocity(particle_seed))};
    const double speed = sample(settings_.speed, particle_seed, RandomPurpose::speed);
    if (speed != 0) initial_state.velocity += speed * heading(particle_seed, pose, point, parent, samples, lane);

    const double inherited = sample(settings_.inherit_velocity, particle_seed, RandomPurpose::inherit_velocity);
    if (parent != nullptr) return child_state(*parent, initial_state, inherited, particle_seed.birth);
    if (inherited != 0)
        initial_state.velocity +=
            inherited * (settings_.transform.velocity_of(point.position, particle_seed.birth, Transform::Side::after) +
                         pose.rotate(point.velocity * pose.scale));
    return initial_state;
}

bool Emitter::has_constant_emission() const {
    const std::optional<DirectionMode> word = settings_.direction.heading;
    return !settings_.transform.varies() && !settings_.shape->deforms() && !settings_.speed.varies() &&
           (settings_.velocity ? !settings_.velocity->varies() : settings_.shape->cache() == nullptr) &&
           (word ? word == DirectionMode::random : !settings_.direction.vector.varies() && !settings_.spread.varies());
}

void Emitter::initial_states(std::span<const std::uint64_t> keys, const Lanes<double>& births,
                             const Lanes<const ParentState*>& parents, MotionState& motion) const {
    const std::size_t count = keys.size();
    BlockSamples samples;
    sample_block(keys, samples);
    const auto set = [&](std::size_t lane, const InitialState& initial_state) {
        motion.position.set(lane, initial_state.position);
        motion.velocity.set(lane, initial_state.velocity);
    };
    if (!has_constant_emission()) {
        for (std::size_t i = 0; i < count; ++i) set(i, initial_state({keys[i], births[i]}, parents[i], &samples, i));
        return;
    }

    for (std::size_t i = 0; i < count; ++i) {
        if (samples.batch.is_accepted[i] == 0)
            samples.batch.position.set(i, place({keys[i], births[i]}, fixed_pose_.scale, nullptr, 0).position);
    }
    if (!settings_.direction.heading) {
        const Vec3 axis = normalized(fixed_pose_.rotate(settings_.direction.vector.at(0).unit));
        if (samples.has_directions) rotate_directions(axis, count, samples.directions);
        for (std::size_t i = 0; i < count && !samples.has_directions; ++i) samples.directions.set(i, axis);
    }
    const ConstantEmission all{random_, fixed_pose_,
                               settings_.velocity ? settings_.velocity->at(0) : UniformRange<Vec3>{},
                               settings_.speed.at(0)};
    const auto kernel = all.velocity.is_random()
                            ? (all.speed.is_random() ? emit_constant<true, true> : emit_constant<true, false>)
                            : (all.speed.is_random() ? emit_constant<false, true> : emit_constant<false, false>);
    kernel(all, keys, samples.batch.position, samples.directions, motion);

    for (std::size_t i = 0; i < count; ++i) {
        const ParticleSeed particle_seed{keys[i], births[i]};
        const double inherited = sample(settings_.inherit_velocity, particle_seed, RandomPurpose::inherit_velocity);
        if (parents[i] != nullptr) {
            set(i, child_state(*parents[i], {motion.position[i], motion.velocity[i]}, inherited, births[i]));
        } else if (inherited != 0) {
            set(i, initial_state(particle_seed, nullptr));
        }
    }
}

}  // namespace mote
