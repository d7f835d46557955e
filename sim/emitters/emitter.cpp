#include "sim/emitters/emitter.hpp"

#include <algorithm>
#include <utility>

#include "core/decay.hpp"
#include "core/geometry/directions.hpp"

namespace mote {
namespace {

Vec3 factor_of(double number) { return Vec3::all(number); }
Vec3 factor_of(const Color& color) { return color.rgb; }

BirthValue<double> radius_of(const EmitterSettings& settings) {
    return settings.radius.value_or(Uniform<double>::exactly(settings.fill ? settings.fill->spacing / 2 : 0.01));
}

}  // namespace

Emitter::Emitter(std::size_t index, std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock)
    : index_(index),
      name_(std::move(name)),
      settings_(std::move(settings)),
      seed_(named_seed(seed, name_)),
      random_(seed_),
      radius_(radius_of(settings_)),
      fixed_pose_(settings_.transform.at(0)),
      lattice_(make_lattice(settings_.timing.start_time(clock))),
      schedule_(make_schedule(clock)) {}

std::string_view Emitter::count_setting() const {
    if (settings_.fill) return "raise its 'fill.spacing'";
    if (settings_.timing.rate) return "lower its 'rate'";
    return settings_.timing.burst ? "lower its 'burst'"
                                  : "set its 'max_particles', or lower the counts of the events that start it";
}

Lattice Emitter::make_lattice(double start) const {
    if (!settings_.fill) return {};
    return {*settings_.shape->solid(), settings_.transform.at(start).scale, settings_.fill->spacing};
}

BirthSchedule Emitter::make_schedule(const Clock& clock) const {
    const Timing& timing = settings_.timing;
    std::uint64_t burst_size = lattice_.size();
    if (timing.burst) burst_size = static_cast<std::uint64_t>(timing.burst->count);
    if (!timing.rate && !timing.burst && settings_.shape->is_point_list())
        burst_size = settings_.shape->points().size();
    return {timing, burst_size, timing.prewarm ? settings_.longest_lifetime() : 0, clock};
}

std::uint64_t Emitter::place_count() const {
    return std::max<std::uint64_t>({1, lattice_.size(), settings_.shape->points().size()});
}

ShapePoint Emitter::place(const Origin& origin, const Vec3& scale) const {
    constexpr Vec3 up{0, 1, 0};
    const Solid* const solid = settings_.shape->solid();
    if (solid == nullptr) {
        const std::span<const Vec3> points = settings_.shape->points();
        return {points[origin.key % points.size()], up};
    }

    Dice dice = random_.uniform(origin.key, Purpose::position);
    if (lattice_.size() > 0) {
        const Vec3 reach = lattice_.pitch() * settings_.fill->jitter;
        const Vec3 position = lattice_.point(origin.key % lattice_.size()) + pick(Uniform<Vec3>{-reach, reach}, dice);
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

Vec3 Emitter::heading(const Origin& origin, const Pose& pose, const ShapePoint& point, const Parent* parent) const {
    const std::optional<Heading> word = settings_.direction.heading;
    Vec3 axis{};
    if (!word) axis = normalized(pose.turn(settings_.direction.vector.at(origin.birth).unit));
    if (word == Heading::outward) axis = normalized(pose.turn(point.position * pose.scale));
    if (word == Heading::normal)
        axis = parent != nullptr && parent->normal != Vec3{} ? parent->normal : pose.normal_to_world(point.normal);

    const double spread = settings_.spread.at(origin.birth);
    const bool has_axis = axis != Vec3{};  // At the very centre, every way is outward.
    if (has_axis && spread == 0) return axis;
    const Dice dice = random_.uniform(origin.key, Purpose::direction);
    return has_axis ? cone_direction(axis, portable::sin_cos_degrees(spread).cos, dice[0], dice[1])
                    : sphere_direction(dice[0], dice[1]);
}

Emitter::Launch Emitter::launch(const Origin& origin, const Parent* parent) const {
    const Pose pose = settings_.transform.varies() ? settings_.transform.at(origin.birth) : fixed_pose_;
    const ShapePoint point = place(origin, pose.scale);
    Launch launch{pose.to_world(point.position), pose.turn(draw(settings_.velocity, origin, Purpose::velocity))};
    const double speed = draw(settings_.speed, origin, Purpose::speed);
    if (speed != 0) launch.velocity += speed * heading(origin, pose, point, parent);

    const double inherited = draw(settings_.inherit_velocity, origin, Purpose::inherit_velocity);
    if (parent != nullptr) return {launch.position + parent->position, launch.velocity + inherited * parent->velocity};
    if (inherited != 0)
        launch.velocity +=
            inherited * settings_.transform.velocity_of(point.position, origin.birth, Transform::Side::after);
    return launch;
}

double Emitter::death(const Origin& origin) const {
    const double natural = origin.birth + lifetime(origin);
    const std::optional<Moment>& kill_at = settings_.timing.kill_at;
    return kill_at && origin.birth <= kill_at->seconds + time_tolerance ? lesser(natural, kill_at->seconds) : natural;
}

Vec3 Emitter::final_velocity(const Origin& origin) const {
    return settings_.transform.at(origin.birth)
        .turn(draw(settings_.ageing.final_velocity->value, origin, Purpose::final_velocity));
}

template <class T>
Vec3 Emitter::modulation(Curve<T> Modulation::*curve, const Living& particle) const {
    const Ageing& ageing = settings_.ageing;
    Vec3 factor = Vec3::all(1);
    if (ageing.over_life)
        factor = factor * factor_of(((*ageing.over_life).*curve).at(particle.age / lifetime(particle.origin)));
    if (ageing.by_speed) factor = factor * factor_of(((*ageing.by_speed).*curve).at(particle.speed));
    return factor;
}

double Emitter::radius(const Living& particle) const {
    const Origin& origin = particle.origin;
    double grown = draw(settings_.ageing.growth, origin, Purpose::growth);
    if (grown != 0)
        grown *= Decay::over(particle.age, draw(settings_.ageing.growth_damping, origin, Purpose::growth_damping)).phi1;
    return greater(0.0, draw(radius_, origin, Purpose::radius) + grown) * modulation(&Modulation::radius, particle).x;
}

Vec3 Emitter::color(const Living& particle) const {
    return draw(settings_.color, particle.origin, Purpose::color).rgb * modulation(&Modulation::color, particle);
}

double Emitter::opacity(const Living& particle) const {
    return lesser(
        1.0, draw(settings_.opacity, particle.origin, Purpose::opacity) * modulation(&Modulation::opacity, particle).x);
}

double Emitter::angle(const Living& particle) const {
    const Origin& origin = particle.origin;
    double turned = draw(settings_.ageing.spin, origin, Purpose::spin);
    if (turned != 0)
        turned *= Decay::over(particle.age, draw(settings_.ageing.spin_damping, origin, Purpose::spin_damping)).phi1;
    return draw(settings_.ageing.angle, origin, Purpose::angle) + turned;
}

}  // namespace mote
