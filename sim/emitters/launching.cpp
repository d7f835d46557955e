// Where an emitter's particles are born, and at what velocity.

#include <algorithm>

#include "core/geometry/directions.hpp"
#include "core/kernel.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {
namespace {

MOTE_KERNEL void throw_dice(RandomStream random, std::span<const std::uint64_t> keys, Throws& throws) {
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const Dice dice = random.uniform(keys[i], Purpose::position);
        for (std::size_t die = 0; die < 3; ++die) throws.dice[die][i] = dice[die];
    }
}

MOTE_KERNEL void draw_aims(RandomStream random, std::span<const std::uint64_t> keys, double cosine, Vec3Lanes& aims) {
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const Dice dice = random.uniform(keys[i], Purpose::direction);
        aims.set(i, cap_direction(cosine, dice[0], dice[1]));
    }
}

MOTE_KERNEL void turn_aims(Vec3 axis, std::size_t count, Vec3Lanes& aims) {
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < count; ++i) aims.set(i, from_axis_frame(aims[i], axis));
}

/// All that is the same for every birth of an emitter that does not change.
struct SteadyLaunch {
    RandomStream random;
    Pose pose;
    Uniform<Vec3> velocity;
    Uniform<double> speed;
};

/// With `DrawsVelocity` or `DrawsSpeed` false, that range is a single value.
template <bool DrawsVelocity, bool DrawsSpeed>
MOTE_KERNEL void launch_steadily(SteadyLaunch all, std::span<const std::uint64_t> keys, const Vec3Lanes& places,
                                 const Vec3Lanes& headings, Motion& motion) {
    const std::size_t count = keys.size();
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 own = all.pose.turn(
            DrawsVelocity ? pick(all.velocity, all.random.uniform(keys[i], Purpose::velocity)) : all.velocity.low);
        const double speed = DrawsSpeed ? pick(all.speed, all.random.uniform(keys[i], Purpose::speed)) : all.speed.low;
        motion.position.set(i, all.pose.to_world(places[i]));
        const Vec3 sum = own + speed * headings[i];
        motion.velocity.set(i, {speed != 0 ? sum.x : own.x, speed != 0 ? sum.y : own.y, speed != 0 ? sum.z : own.z});
    }
}

}  // namespace

/// The part of launching a block's particles that always vectorises.
struct Emitter::Draws {
    Throws throws;   ///< The first attempt at each place. None lands unless it is in a still volume.
    Vec3Lanes aims;  ///< Directions about +Z, unless the spread is 0 or changes.
    bool has_aims = false;
};

Vec3 Emitter::birth_velocity(const Origin& origin) const {
    if (settings_.velocity) return draw(*settings_.velocity, origin, Purpose::velocity);
    const Vec3f* const kept = cached(&Frame::velocity, origin);
    return kept != nullptr ? kept->as<double>() : Vec3{};
}

void Emitter::draw_together(std::span<const std::uint64_t> keys, Draws& draws) const {
    const bool is_random = settings_.direction.heading == Heading::random;
    draws.has_aims = is_random || (!settings_.spread.varies() && spread_at(0) > 0);
    if (draws.has_aims)
        draw_aims(random_, keys, is_random ? -1 : portable::sin_cos_degrees(spread_at(0)).cos, draws.aims);

    Throws& throws = draws.throws;
    const Extent* const extent = settings_.shape->extent();
    throws.has_landed.fill(0);
    if (extent == nullptr || settings_.shape->deforms() || lattice_.size() > 0 || settings_.is_from_surface()) return;
    throws.count = keys.size();
    throw_dice(random_, keys, throws);
    extent->land(throws);
}

ShapePoint Emitter::place(const Origin& origin, const Vec3& scale, const Draws* draws, std::size_t lane) const {
    const ShapeAt shape(*settings_.shape, origin.birth);
    const Extent* const extent = shape.extent();
    if (extent == nullptr) {
        const std::span<const Vec3> points = settings_.shape->points();
        return {points[origin.key % points.size()], unit_y};
    }
    const auto inside = [&](const Vec3& position) {
        return ShapePoint{position,
                          settings_.direction.heading == Heading::normal ? extent->normal_near(position) : unit_y,
                          {},
                          extent->velocity_near(position)};
    };
    if (draws != nullptr && draws->throws.has_landed[lane] != 0) return inside(draws->throws.position[lane]);
    if (lattice_.size() > 0) {
        const Vec3 reach = lattice_.pitch() * settings_.fill->jitter;
        return inside(lattice_.point(origin.key % lattice_.size()) +
                      pick(Uniform<Vec3>{-reach, reach}, random_.uniform(origin.key, Purpose::position)));
    }

    // A shape so thin that no throw lands in it is all surface anyway.
    constexpr std::uint32_t most_attempts = 4096;
    for (std::uint32_t attempt = 0; attempt < most_attempts; ++attempt) {
        const Dice dice = random_.uniform(origin.key, Purpose::position, attempt);
        if (settings_.is_from_surface()) {
            // An uneven scale stretches some of the surface more than the rest; keeping draws in
            // proportion to that stretch makes the result even by area.
            const ShapePoint point = extent->on_surface(dice);
            if (dice[3] <= point.stretch(scale)) return point;
        } else if (const std::optional<Vec3> position = extent->in_volume(dice)) {
            return inside(*position);
        }
    }
    return extent->on_surface(random_.uniform(origin.key, Purpose::position));
}

Vec3 Emitter::heading(const Origin& origin, const Pose& pose, const ShapePoint& point, const Parent* parent,
                      const Draws* draws, std::size_t lane) const {
    const std::optional<Heading> word = settings_.direction.heading;
    Vec3 axis{};
    if (!word) axis = normalized(pose.turn(settings_.direction.vector.at(origin.birth).unit));
    if (word == Heading::outward) axis = normalized(pose.turn(point.position * pose.scale));
    if (word == Heading::normal)
        axis = parent != nullptr && parent->normal != Vec3{} ? parent->normal : pose.normal_to_world(point.normal);

    const double spread = spread_at(origin.birth);
    const bool has_axis = axis != Vec3{};  // At the very centre, every way is outward.
    if (has_axis && spread == 0) return axis;
    if (draws != nullptr && draws->has_aims && (has_axis || word == Heading::random))
        return has_axis ? from_axis_frame(draws->aims[lane], axis) : draws->aims[lane];
    const Dice dice = random_.uniform(origin.key, Purpose::direction);
    return has_axis ? cone_direction(axis, portable::sin_cos_degrees(spread).cos, dice[0], dice[1])
                    : sphere_direction(dice[0], dice[1]);
}

[[gnu::flatten]] Emitter::Launch Emitter::launch(const Origin& origin, const Parent* parent, const Draws* draws,
                                                 std::size_t lane) const {
    const Pose pose = settings_.transform.varies() ? settings_.transform.at(origin.birth) : fixed_pose_;
    const ShapePoint point = place(origin, pose.scale, draws, lane);
    Launch launch{pose.to_world(point.position), pose.turn(birth_velocity(origin))};
    const double speed = draw(settings_.speed, origin, Purpose::speed);
    if (speed != 0) launch.velocity += speed * heading(origin, pose, point, parent, draws, lane);

    const double inherited = draw(settings_.inherit_velocity, origin, Purpose::inherit_velocity);
    if (parent != nullptr) return launch.from(*parent, inherited);
    if (inherited != 0)
        launch.velocity +=
            inherited * (settings_.transform.velocity_of(point.position, origin.birth, Transform::Side::after) +
                         pose.turn(point.velocity * pose.scale));
    return launch;
}

bool Emitter::launches_steadily() const {
    const std::optional<Heading> word = settings_.direction.heading;
    return !settings_.transform.varies() && !settings_.shape->deforms() && !settings_.speed.varies() &&
           (settings_.velocity ? !settings_.velocity->varies() : settings_.shape->cache() == nullptr) &&
           (word ? word == Heading::random : !settings_.direction.vector.varies() && !settings_.spread.varies());
}

void Emitter::launch_all(std::span<const std::uint64_t> keys, const Lanes<double>& births,
                         const Lanes<const Parent*>& parents, Motion& motion) const {
    const std::size_t count = keys.size();
    Draws draws;
    draw_together(keys, draws);
    const auto set = [&](std::size_t lane, const Launch& launch) {
        motion.position.set(lane, launch.position);
        motion.velocity.set(lane, launch.velocity);
    };
    if (!launches_steadily()) {
        for (std::size_t i = 0; i < count; ++i) set(i, launch({keys[i], births[i]}, parents[i], &draws, i));
        return;
    }

    for (std::size_t i = 0; i < count; ++i) {
        if (draws.throws.has_landed[i] == 0)
            draws.throws.position.set(i, place({keys[i], births[i]}, fixed_pose_.scale, nullptr, 0).position);
    }
    if (!settings_.direction.heading) {
        const Vec3 axis = normalized(fixed_pose_.turn(settings_.direction.vector.at(0).unit));
        if (draws.has_aims) turn_aims(axis, count, draws.aims);
        for (std::size_t i = 0; i < count && !draws.has_aims; ++i) draws.aims.set(i, axis);
    }
    const SteadyLaunch all{random_, fixed_pose_, settings_.velocity ? settings_.velocity->at(0) : Uniform<Vec3>{},
                           settings_.speed.at(0)};
    const auto kernel = all.velocity.is_random()
                            ? (all.speed.is_random() ? launch_steadily<true, true> : launch_steadily<true, false>)
                            : (all.speed.is_random() ? launch_steadily<false, true> : launch_steadily<false, false>);
    kernel(all, keys, draws.throws.position, draws.aims, motion);

    for (std::size_t i = 0; i < count; ++i) {
        const Origin origin{keys[i], births[i]};
        const double inherited = draw(settings_.inherit_velocity, origin, Purpose::inherit_velocity);
        if (parents[i] != nullptr) {
            set(i, Launch{motion.position[i], motion.velocity[i]}.from(*parents[i], inherited));
        } else if (inherited != 0) {
            set(i, launch(origin, nullptr));
        }
    }
}

}  // namespace mote
