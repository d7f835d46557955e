#include "sim/colliders/crushing.hpp"

#include <tuple>

#include "core/geometry/directions.hpp"

namespace mote {
namespace {

/// A wedge squirts a particle out at up to this many times the speed at which it closes.
constexpr double fastest_squirt = 8;

bool holds_in(const Obstacle& obstacle, const Touching& particle) {
    return obstacle.firmness() == Firmness::boundary ||
           (obstacle.firmness() == Firmness::sheet && obstacle.encloses(particle.position, particle.now));
}

auto firmness_for(const Touching& particle) {
    return [&](const Contact& contact) {
        const Obstacle& obstacle = *contact.face.obstacle;
        return std::tuple(obstacle.firmness() == Firmness::boundary, holds_in(obstacle, particle), !obstacle.moves(),
                          obstacle.firmness());
    };
}

class RefugeSearch {
public:
    RefugeSearch(ObstacleList obstacles, const Touching& particle, double seconds, const Obstacle* passed = nullptr)
        : obstacles_(obstacles), passed_(passed), particle_(particle), ground_(firmest(particle)), seconds_(seconds) {}

    std::optional<Vec3> run() const {
        constexpr int way_count = 12;
        const Vec3 normal = ground_.touch.normal;
        const Vec3 opening = softest(particle_).touch.normal;
        const Vec3 ahead = opening - dot(opening, normal) * normal;
        const Vec3 first = length(ahead) > 1e-6 ? normalized(ahead) : from_axis_frame({1, 0, 0}, normal);

        double shortest = 1e3;
        std::optional<Vec3> refuge;
        for (int i = 0; i < way_count; ++i) {
            const auto [sin, cos] = portable::sin_cos_turns(static_cast<double>(i) / way_count);
            const Vec3 way = first * cos + cross(normal, first) * sin;
            const double distance = distance_along(way, shortest);
            if (distance >= shortest) continue;
            shortest = distance;
            refuge = particle_.position + way * distance;
        }
        return refuge;
    }

private:
    /// Infinite if it is blocked, or longer than `limit`.
    double distance_along(const Vec3& way, double limit) const {
        const auto at = [&](double distance) { return particle_.position + way * distance; };
        double low = 0;
        double high = 16 * widest_skin_at(particle_.position);
        while (true) {
            Passage sideways = Passage::jump(at(low), at(high), particle_.now);
            sideways.squeezes = true;
            const double u = first_hit(obstacles_, sideways).u;
            high = mix(low, high, lesser(u, 1.0));
            if (is_spared(at(high))) break;
            if (u != never || high >= limit) return infinity;
            low = high;
            high = lesser(4 * high, limit);
        }
        for (int halving = 0; halving < 10; ++halving)
            (is_spared(at((low + high) / 2)) ? high : low) = (low + high) / 2;
        return high;
    }

    bool is_spared(const Vec3& place) const {
        const Passage waiting{Arc::straight(place, place + ground_.touch.velocity * seconds_), particle_.now,
                              seconds_ / 2, seconds_};
        Hit hit;
        for (const Contact& contact : particle_.contacts.all())
            contact.face.obstacle->sweep(waiting, {&ground_.face, 1}, hit);
        return hit.u == never && (passed_ == nullptr || !passed_->encloses(place, particle_.now));
    }

    ObstacleList obstacles_;
    const Obstacle* passed_;  // Not among them.
    const Touching& particle_;
    const Contact& ground_;
    double seconds_;
};

}  // namespace

const Contact& firmest(const Touching& particle) {
    return *std::ranges::max_element(particle.contacts.all(), {}, firmness_for(particle));
}
const Contact& softest(const Touching& particle) {
    return *std::ranges::min_element(particle.contacts.all(), {}, firmness_for(particle));
}

bool is_crushed(const Touching& particle) {
    if (particle.contacts.count < 2 || !particle.touches_mover()) return false;
    const Vec3 reference = particle.contacts.items[0].touch.velocity;
    Few<Constraint> constraints;
    double closing = 0;
    for (const Contact& contact : particle.contacts.all()) {
        constraints.add({contact.touch.normal, dot(contact.touch.normal, contact.touch.velocity - reference)});
        closing = greater(closing, constraints.all().back().least);
    }
    if (closing < 1e-7) return false;
    const Vec3 escape = constrain({}, constraints.all()).vector;
    const auto is_broken = [&](const Constraint& constraint) {
        return dot(constraint.normal, escape) < constraint.least - 1e-3 * closing;
    };
    return length(escape) > fastest_squirt * closing || std::ranges::any_of(constraints.all(), is_broken);
}

std::optional<Vec3> find_refuge(ObstacleList obstacles, const Touching& particle, double seconds) {
    const std::optional<Vec3> refuge = RefugeSearch(obstacles, particle, seconds).run();
    const Obstacle* const yielding = softest(particle).face.obstacle;
    if (refuge || !yielding->moves() || holds_in(*yielding, particle)) return refuge;
    std::vector<const Obstacle*> others(obstacles.begin(), obstacles.end());
    std::erase(others, yielding);
    return RefugeSearch(others, particle, seconds, yielding).run();
}

}  // namespace mote
