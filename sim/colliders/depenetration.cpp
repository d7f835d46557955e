#include "sim/colliders/depenetration.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

constexpr int max_push_rounds = 32;

/// No search goes beyond this many metres.
constexpr double search_range = 1e4;

/// Only a particle's centre decides which side of a collider it is on.
SweepInstant without_radius(const SweepInstant& now) { return {now.time, now.side}; }

/// Where a collider's face stops a jump.
struct Stop {
    const Collider* collider;
    HalfSpace face;
};

/// A solid lets out what it encloses. A collider that kills lets in what ends up buried in it.
bool lets_through(const Collider& collider, const SweepSegment& jump) {
    const bool kills = collider.surface().response == CollisionResponse::kill;
    if (collider.collider_kind() == ColliderKind::boundary) return kills;
    return collider.collider_kind() == ColliderKind::solid &&
           (collider.encloses(jump.arc.start, jump.start) || (kills && collider.encloses(jump.arc.end, jump.start)));
}

/// Finds the first stop among the colliders that count. `counts` is asked only about those that are in the way.
template <class Filter>
std::optional<Stop> find_stop(ColliderSpan colliders, const SweepSegment& jump, Filter counts) {
    SweepHit first;
    std::optional<Stop> stop;
    for (const Collider* collider : colliders) {
        SweepHit hit = first;
        collider->sweep(jump, {}, hit);
        if (hit.face.collider != collider || lets_through(*collider, jump)) continue;
        const Vec3 point = jump.arc.at(hit.u);
        const Stop found{collider, {point, collider->contact_point(hit.face.index, point, {}, jump.start).normal}};
        if (!counts(found)) continue;
        first = hit;
        stop = found;
    }
    return stop;
}

bool crosses(ColliderSpan colliders, ColliderKind kind, const SweepSegment& jump) {
    return find_stop(colliders, jump, [&](const Stop& stop) { return stop.collider->collider_kind() == kind; })
        .has_value();
}

bool is_buried(ColliderSpan colliders, const Vec3& point, const SweepInstant& now) {
    return std::ranges::any_of(colliders, [&](const Collider* collider) {
        return collider->collider_kind() == ColliderKind::solid && collider->encloses(point, now);
    });
}

/// Returns a distance along `way` at which a ray has just come out of the solids. The distance is doubled and then
/// bisected.
double distance_out(ColliderSpan colliders, const Vec3& from, const Vec3& way, const SweepInstant& now) {
    const double skin = max_skin_at(from);
    const auto is_short = [&](double distance) { return is_buried(colliders, from + way * distance, now); };
    double low = 0;
    double high = 1000 * skin;
    while (high < search_range && is_short(high)) low = std::exchange(high, 2 * high);
    while (high - low > skin) (is_short((low + high) / 2) ? low : high) = (low + high) / 2;
    return high + 2 * skin;
}

/// True if what stops a push out of a solid only lies on top of it, as a rug or a crate does on the ground. It is a
/// ceiling instead if it encloses the particle, or if it overhangs a solid that is more of a pillar than a slab.
bool lies_on_top(const Stop& stop, const Collider* solid, const Vec3& from, const SweepInstant& now) {
    constexpr double min_level_cosine = 0.7;
    constexpr double min_slab_ratio = 3;
    const Vec3 within = from - Vec3{0, max_skin_at(from), 0};  // The particle may be on the surface itself.
    if (stop.face.normal.y > -min_level_cosine || stop.collider->collider_kind() == ColliderKind::boundary ||
        !solid->encloses(within, now) || stop.collider->encloses(from, now))
        return false;
    const auto way_out = [&](const Vec3& start, const Vec3& way) {
        return start + way * distance_out({&solid, 1}, start, way, now);
    };
    const std::array sides{way_out(within, {1, 0, 0}), way_out(within, {-1, 0, 0}), way_out(within, {0, 0, 1}),
                           way_out(within, {0, 0, -1})};
    const Vec3 middle = (sides[0] + sides[1] + sides[2] + sides[3]) / 4;
    const double width = min(sides[0].x - sides[1].x, sides[2].z - sides[3].z);
    const double thickness = way_out(middle, {0, 1, 0}).y - way_out(middle, {0, -1, 0}).y;
    if (width > min_slab_ratio * thickness) return true;
    return std::ranges::none_of(sides, [&](const Vec3& side) {
        return first_hit({&stop.collider, 1}, SweepSegment::jump(side, side + Vec3{0, search_range, 0}, now))
                   .face.collider != nullptr;
    });
}

/// Returns the particle's position, moved off the sheets that it lies on. A sweep from there knows its side of them.
Vec3 off_sheets(ColliderSpan colliders, PenetratingParticle particle) {
    // Only in its first attempt does a sheet whose faces change fetch a particle from afar.
    constexpr int later_attempt = 1;
    particle.now = without_radius(particle.now);
    for (const Collider* collider : colliders) {
        if (collider->collider_kind() == ColliderKind::sheet) collider->depenetrate(particle, later_attempt);
    }
    return particle.position;
}

/// Ends the move that a collider has given a particle at the first face in its way, which then blocks the next attempt.
void stop_push(ColliderSpan colliders, const Collider* pusher, const Vec3& from, PenetratingParticle& particle) {
    const SweepInstant now = without_radius(particle.now);
    const bool is_solid = pusher->collider_kind() == ColliderKind::solid;
    const std::optional<Stop> stop =
        find_stop(colliders, SweepSegment::jump(from, particle.position, now), [&](const Stop& found) {
            return found.collider != pusher && !(is_solid && lies_on_top(found, pusher, from, now));
        });
    if (!stop) return;
    particle.position = stop->face.point;
    particle.blocking_normal = stop->face.normal;
}

enum class PushOutcome { free, no_room, killed };

/// Lets each collider push the particle out in turn, until none does. Only a boundary pushes through everything.
PushOutcome push_out(ColliderSpan colliders, PenetratingParticle& particle) {
    for (int attempt = 0; attempt < max_push_rounds; ++attempt) {
        bool moved = false;
        for (const Collider* collider : colliders) {
            const Vec3 before = particle.position;
            if (!collider->depenetrate(particle, attempt)) continue;
            moved = true;
            const bool was_buried = !is_in_place(before, particle.position);
            if (was_buried && collider->surface().response == CollisionResponse::kill) {
                particle.position = before;
                return PushOutcome::killed;
            }
            const ColliderKind kind = collider->collider_kind();
            if (kind == ColliderKind::sheet && was_buried)
                particle.blocking_normal = normalized(particle.position - before);
            if (kind != ColliderKind::boundary && colliders.size() > 1)
                stop_push(colliders, collider, before, particle);
        }
        if (!moved) return PushOutcome::free;
    }
    // The particle at least stays on the free side of the boundaries.
    for (const Collider* collider : colliders) {
        if (collider->collider_kind() == ColliderKind::boundary) collider->depenetrate(particle, max_push_rounds);
    }
    return PushOutcome::no_room;
}

/// Searches along 26 rays for a way out of the solids. Any right-angled corner holds one of them. None may cross a
/// sheet or a boundary, and one that enters a further solid is the last resort.
std::optional<Vec3> search_for_exit(ColliderSpan colliders, const Vec3& from, const SweepInstant& now) {
    std::optional<Vec3> exit;
    std::pair best{true, search_range};
    const auto try_way = [&](const Vec3& way) {
        const double distance = distance_out(colliders, from, way, now);
        const auto jump = SweepSegment::jump(from, from + way * distance, now);
        if (distance >= search_range || crosses(colliders, ColliderKind::boundary, jump) ||
            crosses(colliders, ColliderKind::sheet, jump))
            return;
        const std::pair rank{crosses(colliders, ColliderKind::solid, jump), distance};
        if (rank >= best) return;
        best = rank;
        exit = jump.arc.end;
    };
    for (const double y : {1, 0, -1}) {
        for (const double x : {0, 1, -1}) {
            for (const double z : {0, 1, -1}) {
                if (x != 0 || y != 0 || z != 0) try_way(normalized(Vec3{x, y, z}));
            }
        }
    }
    return exit;
}

}  // namespace

bool may_overlap(ColliderSpan colliders, const Vec3Lanes& positions, LaneRange lanes) {
    if (colliders.empty()) return false;
    Bounds bounds;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) bounds.add(positions[i]);
    return !std::ranges::all_of(colliders, [&](const Collider* collider) { return collider->is_clear_of(bounds); });
}

bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle) {
    const auto overlaps = [&](const Collider* collider) {
        PenetratingParticle trial = particle;
        return collider->depenetrate(trial, 0);
    };
    if (colliders.size() > 1) {
        if (std::ranges::none_of(colliders, overlaps)) return true;
        particle.position = off_sheets(colliders, particle);
        particle.has_side = true;
    }
    const PushOutcome outcome = push_out(colliders, particle);
    if (outcome != PushOutcome::no_room) return outcome == PushOutcome::free;

    const SweepInstant now = without_radius(particle.now);
    if (!is_buried(colliders, particle.position, now)) return true;
    const std::optional<Vec3> exit = search_for_exit(colliders, particle.position, now);
    if (!exit) return true;
    particle.position = *exit;
    particle.blocking_normal = {};
    return push_out(colliders, particle) != PushOutcome::killed;
}

Vec3 slide_to(ColliderSpan colliders, const Vec3& from, const Vec3& goal, const SweepInstant& now) {
    const auto stop_between = [&](const Vec3& start, const Vec3& end) {
        return find_stop(colliders, SweepSegment::jump(start, end, now), [](const Stop& /*stop*/) { return true; });
    };
    if (!stop_between(from, goal)) return goal;
    Vec3 reached = off_sheets(colliders, {from, goal - from, {}, now, {}, true});
    constexpr int max_slides = 6;
    for (int slide = 0;; ++slide) {
        const std::optional<Stop> stop = stop_between(reached, goal);
        if (!stop) return goal;
        const HalfSpace& face = stop->face;
        const Vec3 foot = goal - face.normal * face.signed_distance(goal);
        if (slide == max_slides || is_in_place(face.point, foot)) return face.point;
        const std::optional<Stop> next = stop_between(face.point, foot);
        reached = next ? next->face.point : foot;
    }
}

Vec3 whole_body_lift(ColliderSpan colliders, std::span<const Vec3> positions, double radius, const SweepInstant& now) {
    const auto free_place = [&](const Vec3& position) {
        PenetratingParticle particle{position, {}, {}, now};
        depenetrate_all(colliders, particle);
        return particle.position;
    };
    const auto longest = [&](auto move_of) {
        const Buffer<Vec3> moves = parallel_map(positions.size(), move_of);
        return std::ranges::max(moves, {}, [](const Vec3& move) { return length_squared(move); });
    };
    const auto way_out = [&](const Vec3& lift) {
        return longest([&](std::size_t i) { return free_place(positions[i] + lift) - (positions[i] + lift); });
    };
    Vec3 way = way_out({});
    if (is_negligible_move(way, radius)) return {};

    // A way out of a solid may lead down into the floor that it stands on, so each lift is corrected for that.
    std::vector<const Collider*> supports;
    std::ranges::copy_if(colliders, std::back_inserter(supports),
                         [](const Collider* collider) { return collider->collider_kind() != ColliderKind::solid; });
    const Buffer<Vec3> starts = parallel_map(positions.size(), [&](std::size_t i) { return free_place(positions[i]); });
    const auto way_back = [&](const Vec3& lift) {
        return longest([&](std::size_t i) {
            return slide_to(supports, starts[i], positions[i] + lift, now) - (positions[i] + lift);
        });
    };
    // A way out that does not shrink shows that the body is round an obstacle, or too large for its container.
    Vec3 lift{};
    for (double last = infinity; !is_negligible_move(way, radius); way = way_out(lift)) {
        if (length(way) >= 0.6 * last) return {};
        last = length(way);
        lift = shift_clear(lift + way * (1 + radius / last), radius, way_back);
    }
    return is_negligible_move(way_back(lift), radius) ? lift : Vec3{};
}

}  // namespace mote
