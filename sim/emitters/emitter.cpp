#include "sim/emitters/emitter.hpp"

#include <utility>

#include "core/geometry/directions.hpp"

namespace mote {
namespace {

BirthValue<double> radius_of(const EmitterSettings& settings) {
    return settings.radius.value_or(Uniform<double>::exactly(settings.fill ? settings.fill->spacing / 2 : 0.01));
}

}  // namespace

Emitter::Emitter(std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock)
    : name_(std::move(name)),
      settings_(std::move(settings)),
      seed_(named_seed(seed, name_)),
      random_(seed_),
      radius_(radius_of(settings_)),
      fixed_pose_(settings_.transform.at(0)),
      lattice_(make_lattice(settings_.start_time(clock))),
      schedule_(make_schedule(settings_.start_time(clock))) {}

std::string_view Emitter::count_setting() const {
    if (settings_.fill) return "raise its 'fill.spacing'";
    return settings_.rate ? "lower its 'rate'" : "lower its 'burst'";
}

Lattice Emitter::make_lattice(double start) const {
    if (!settings_.fill) return {};
    return {*settings_.shape->solid(), settings_.transform.at(start).scale, settings_.fill->spacing};
}

BirthSchedule Emitter::make_schedule(double start) const {
    std::uint64_t at_start = lattice_.size() + static_cast<std::uint64_t>(settings_.burst.value_or(0));
    if (!settings_.rate && !settings_.burst && settings_.shape->is_point_list())
        at_start = settings_.shape->points().size();
    return {start, settings_.duration.value_or(Duration{infinity}).seconds, at_start, settings_.rate.value_or(0.0)};
}

ShapePoint Emitter::place(const Origin& origin, const Vec3& scale) const {
    constexpr Vec3 up{0, 1, 0};
    const Solid* const solid = settings_.shape->solid();
    if (solid == nullptr) {
        const std::span<const Vec3> points = settings_.shape->points();
        return {points[origin.key % points.size()], up};
    }

    Dice dice = random_.uniform(origin.key, Purpose::position);
    if (settings_.fill) {
        const Vec3 reach = lattice_.pitch() * settings_.fill->jitter;
        const Vec3 position = lattice_.point(origin.key) + pick(Uniform<Vec3>{-reach, reach}, dice);
        return {position, solid->normal_near(position)};
    }
    if (settings_.emit_from == EmitFrom::volume) {
        const Vec3 position = solid->in_volume(dice);
        return {position, settings_.direction.heading == Heading::normal ? solid->normal_near(position) : up};
    }

    // An uneven scale stretches some of the surface more than the rest; keeping draws in
    // proportion to that stretch makes the result even by area.
    constexpr std::uint32_t most_attempts = 256;
    for (std::uint32_t attempt = 1;; ++attempt) {
        const ShapePoint point = solid->on_surface(dice);
        if (dice[3] <= length(point.normal / scale) * min_component(scale) || attempt == most_attempts) return point;
        dice = random_.uniform(origin.key, Purpose::position, attempt);
    }
}

Vec3 Emitter::heading(const Origin& origin, const Pose& pose, const ShapePoint& point) const {
    const std::optional<Heading> word = settings_.direction.heading;
    Vec3 axis{};
    if (!word) axis = normalized(pose.turn(settings_.direction.vector.at(origin.birth).unit));
    if (word == Heading::outward) axis = normalized(pose.turn(point.position * pose.scale));
    if (word == Heading::normal) axis = pose.normal_to_world(point.normal);

    const double spread = settings_.spread.at(origin.birth);
    const bool has_axis = axis != Vec3{};  // At the very centre, every way is outward.
    if (has_axis && spread == 0) return axis;
    const Dice dice = random_.uniform(origin.key, Purpose::direction);
    return has_axis ? cone_direction(axis, portable::sin_cos_degrees(spread).cos, dice[0], dice[1])
                    : sphere_direction(dice[0], dice[1]);
}

Emitter::Launch Emitter::launch(const Origin& origin) const {
    const Pose pose = settings_.transform.varies() ? settings_.transform.at(origin.birth) : fixed_pose_;
    const ShapePoint point = place(origin, pose.scale);
    Vec3 velocity = pose.turn(draw(settings_.velocity, origin, Purpose::velocity));
    const double speed = draw(settings_.speed, origin, Purpose::speed);
    if (speed != 0) velocity += speed * heading(origin, pose, point);
    return {pose.to_world(point.position), velocity};
}

}  // namespace mote
