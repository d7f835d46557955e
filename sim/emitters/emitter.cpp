#include "sim/emitters/emitter.hpp"

#include <algorithm>
#include <utility>

#include "core/decay.hpp"

namespace mote {
namespace {

Vec3 factor_of(double number) { return Vec3::all(number); }
Vec3 factor_of(const Color& color) { return color.rgb; }

template <class T>
bool is_one_value(const BirthValue<T>& value) {
    return !value.varies() && !value.at(0).is_random();
}

}  // namespace

Emitter::Emitter(std::size_t index, std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock)
    : index_(index),
      name_(std::move(name)),
      settings_(std::move(settings)),
      seed_(named_seed(seed, name_)),
      random_(seed_),
      fixed_pose_(settings_.transform.at(0)),
      lattice_(make_lattice(settings_.timing.start_time(clock))),
      schedule_(make_schedule(clock)) {}

std::string_view Emitter::count_setting() const {
    if (!count_setting_.empty()) return count_setting_;
    if (settings_.fill) return "raise its 'fill.spacing'";
    if (settings_.timing.rate) return "lower its 'rate'";
    if (settings_.timing.burst) return "lower its 'burst'";
    return settings_.has_own_births() ? "give its 'shape' fewer points"
                                      : "set its 'max_particles', or lower the counts of the events that start it";
}

Lattice Emitter::make_lattice(double start) const {
    if (!settings_.fill) return {};
    return {*ShapeAt(*settings_.shape, start).solid(), settings_.transform.at(start).scale, settings_.fill->spacing};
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

double Emitter::birth_radius(const Origin& origin) const {
    if (settings_.radius) return draw(*settings_.radius, origin, Purpose::radius);
    if (const float* const kept = cached(&Frame::radius, origin)) return *kept;
    return settings_.default_radius();
}

Vec3 Emitter::birth_color(const Origin& origin) const {
    if (settings_.color) return draw(*settings_.color, origin, Purpose::color).rgb;
    const Vec3f* const kept = cached(&Frame::color, origin);
    return kept != nullptr ? kept->as<double>() : Vec3::all(1);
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

bool Emitter::radius_varies() const {
    const Ageing& ageing = settings_.ageing;
    const auto shapes_radius = [](const auto& curves) { return curves && curves->radius.varies(); };
    const Uniform<double> growth = ageing.growth.at(0);
    return ageing.growth.varies() || growth.low != 0 || growth.high != 0 || shapes_radius(ageing.over_life) ||
           shapes_radius(ageing.by_speed);
}

AttributeSet Emitter::shared_attributes() const {
    const Ageing& ageing = settings_.ageing;
    const auto is_flat = [&](auto Modulation::*curve) {
        return !(ageing.over_life && ((*ageing.over_life).*curve).varies()) &&
               !(ageing.by_speed && ((*ageing.by_speed).*curve).varies());
    };
    const auto is_given_once = [&](const auto& value) {
        return value ? is_one_value(*value) : settings_.shape->cache() == nullptr;
    };
    AttributeSet shared{Attribute::emitter};
    if (is_given_once(settings_.radius) && !radius_varies()) shared.add(Attribute::radius);
    if (is_given_once(settings_.color) && is_flat(&Modulation::color)) shared.add(Attribute::color);
    if (is_one_value(settings_.opacity) && is_flat(&Modulation::opacity)) shared.add(Attribute::opacity);
    if (is_given_once(settings_.lifetime)) shared.add(Attribute::life);
    if (settings_.matter ? is_given_once(settings_.radius) : is_one_value(settings_.mass)) shared.add(Attribute::mass);
    if (is_one_value(ageing.angle) && is_one_value(ageing.spin) && ageing.spin.at(0).low == 0)
        shared.add(Attribute::angle);
    return shared;
}

double Emitter::radius(const Living& particle) const {
    const Origin& origin = particle.origin;
    double grown = draw(settings_.ageing.growth, origin, Purpose::growth);
    if (grown != 0)
        grown *= Decay::over(particle.age, draw(settings_.ageing.growth_damping, origin, Purpose::growth_damping)).phi1;
    return greater(0.0, birth_radius(origin) + grown) * modulation(&Modulation::radius, particle).x;
}

Vec3 Emitter::color(const Living& particle) const {
    return birth_color(particle.origin) * modulation(&Modulation::color, particle);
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
