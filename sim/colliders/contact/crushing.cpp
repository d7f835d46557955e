#include "sim/colliders/contact/crushing.hpp"

#include <tuple>

#include "core/geometry/direction_sampling.hpp"

namespace mote {
namespace {

/// A wedge squirts a particle out at up to this many times the speed at which it closes.
constexpr double max_escape_speed_ratio = 8;

bool confines(const Collider& collider, const ContactState& particle) {
    return collider.collider_kind() == ColliderKind::boundary ||
           (collider.collider_kind() == ColliderKind::sheet && collider.encloses(particle.position, particle.now));
}

auto priority_key(const ContactState& particle) {
    return [&](const Contact& contact) {
        const Collider& collider = *contact.face.collider;
        return std::tuple(collider.collider_kind() == ColliderKind::boundary, confines(collider, particle),
                          !collider.moves(), collider.collider_kind());
    };
}

/// Searches 12 directions in the tangent plane of the contact of highest priority for the nearest position that stays
/// clear of the crushing faces. The distance grows geometrically and is then bisected.
class EscapeSearch {
public:
    EscapeSearch(ColliderSpan colliders, const ContactState& particle, double seconds, const Collider* passed = nullptr)
        : colliders_(colliders),
          passed_(passed),
          particle_(particle),
          ground_(highest_priority_contact(particle)),
          seconds_(seconds) {}

    std::optional<Vec3> run() const {
        constexpr int way_count = 12;
        const Vec3 normal = ground_.contact_point.normal;
        const Vec3 opening = lowest_priority_contact(particle_).contact_point.normal;
        const Vec3 ahead = opening - dot(opening, normal) * normal;
        const Vec3 first = length(ahead) > 1e-6 ? normalized(ahead) : from_local_frame({1, 0, 0}, normal);

        double shortest = 1e3;
        std::optional<Vec3> escape_position;
        for (int i = 0; i < way_count; ++i) {
            const auto [sin, cos] = portable::sin_cos_turns(static_cast<double>(i) / way_count);
            const Vec3 way = first * cos + cross(normal, first) * sin;
            const double distance = distance_along(way, shortest);
            if (distance >= shortest) continue;
            shortest = distance;
            escape_position = particle_.position + way * distance;
        }
        return escape_position;
    }

private:
    /// The distance to a clear position along `way`; infinite if the way is blocked or longer than `limit`.
    double distance_along(const Vec3& way, double limit) const {
        const auto at = [&](double distance) { return particle_.position + way * distance; };
        double low = 0;
        double high = 16 * max_skin_at(particle_.position);
        while (true) {
            SweepSegment sideways = SweepSegment::jump(at(low), at(high), particle_.now);
            sideways.allows_deeper_skin = true;
            const double u = first_hit(colliders_, sideways).u;
            high = lerp(low, high, min(u, 1.0));
            if (stays_clear(at(high))) break;
            if (u != no_hit || high >= limit) return infinity;
            low = high;
            high = min(4 * high, limit);
        }
        for (int halving = 0; halving < 10; ++halving)
            (stays_clear(at((low + high) / 2)) ? high : low) = (low + high) / 2;
        return high;
    }

    bool stays_clear(const Vec3& place) const {
        const SweepSegment waiting{BezierArc::straight(place, place + ground_.contact_point.velocity * seconds_),
                                   particle_.now, seconds_ / 2, seconds_};
        SweepHit hit;
        for (const Contact& contact : particle_.contacts.all())
            contact.face.collider->sweep(waiting, {&ground_.face, 1}, hit);
        return hit.u == no_hit && (passed_ == nullptr || !passed_->encloses(place, particle_.now));
    }

    ColliderSpan colliders_;
    const Collider* passed_;  // A collider that the search may pass through, or null. It is not in `colliders_`.
    const ContactState& particle_;
    const Contact& ground_;
    double seconds_;
};

}  // namespace

const Contact& highest_priority_contact(const ContactState& particle) {
    return *std::ranges::max_element(particle.contacts.all(), {}, priority_key(particle));
}
const Contact& lowest_priority_contact(const ContactState& particle) {
    return *std::ranges::min_element(particle.contacts.all(), {}, priority_key(particle));
}

bool is_crushed(const ContactState& particle) {
    if (particle.contacts.count < 2 || !particle.touches_moving_collider()) return false;
    const Vec3 reference = particle.contacts.items[0].contact_point.velocity;
    StaticVector<ContactConstraint> constraints;
    double closing = 0;
    for (const Contact& contact : particle.contacts.all()) {
        constraints.add({contact.contact_point.normal,
                         dot(contact.contact_point.normal, contact.contact_point.velocity - reference)});
        closing = max(closing, constraints.all().back().min_normal);
    }
    if (closing < 1e-7) return false;
    const Vec3 escape = solve_constraints({}, constraints.all()).vector;
    const auto is_broken = [&](const ContactConstraint& constraint) {
        return dot(constraint.normal, escape) < constraint.min_normal - 1e-3 * closing;
    };
    return length(escape) > max_escape_speed_ratio * closing || std::ranges::any_of(constraints.all(), is_broken);
}

std::optional<Vec3> find_escape(ColliderSpan colliders, const ContactState& particle, double seconds) {
    const std::optional<Vec3> escape_position = EscapeSearch(colliders, particle, seconds).run();
    const Collider* const yielding = lowest_priority_contact(particle).face.collider;
    if (escape_position || !yielding->moves() || confines(*yielding, particle)) return escape_position;
    std::vector<const Collider*> others(colliders.begin(), colliders.end());
    std::erase(others, yielding);
    return EscapeSearch(others, particle, seconds, yielding).run();
}

}  // namespace mote
