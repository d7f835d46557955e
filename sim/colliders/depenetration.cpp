#include "sim/colliders/depenetration.hpp"

#include <algorithm>
#include <tuple>

namespace mote {
namespace {

constexpr int max_attempts = 32;

/// No free place, and no ground under one, is looked for beyond this many metres.
constexpr double search_range = 1e4;

/// Only a particle's centre decides which side of a collider it is on.
SweepInstant without_radius(const SweepInstant& now) { return {now.time, now.side}; }

/// Replaces `hit` if the collider stops a jump sooner. A solid lets out what it encloses, and a collider that kills
/// what is buried in it lets that in.
void sweep_jump(const Collider& collider, const SweepSegment& jump, SweepHit& hit) {
    const ColliderKind kind = collider.collider_kind();
    if (kind != ColliderKind::sheet && collider.surface().response == CollisionResponse::kill) return;
    SweepHit own = hit;
    collider.sweep(jump, {}, own);
    if (own.face.collider != &collider) return;
    if (kind != ColliderKind::solid || !collider.encloses(jump.arc.start, jump.start)) hit = own;
}

bool crosses(ColliderSpan colliders, ColliderKind kind, const SweepSegment& jump) {
    SweepHit hit;
    for (const Collider* collider : colliders) {
        if (collider->collider_kind() == kind) sweep_jump(*collider, jump, hit);
    }
    return hit.face.collider != nullptr;
}

/// Finds the face that stops a jump, with its point where the jump ends.
std::optional<HalfSpace> find_stop(ColliderSpan colliders, const SweepSegment& jump, const Collider* excepted) {
    SweepHit hit;
    for (const Collider* collider : colliders) {
        if (collider != excepted) sweep_jump(*collider, jump, hit);
    }
    if (hit.face.collider == nullptr) return std::nullopt;
    const Vec3 point = jump.arc.at(hit.u);
    return HalfSpace{point, hit.face.collider->contact_point(hit.face.index, point, {}, jump.start).normal};
}

/// Returns the particle's position, moved off the sheets that it lies on. A sweep from there knows its side of them.
Vec3 off_sheets(ColliderSpan colliders, PenetratingParticle particle) {
    particle.now = without_radius(particle.now);
    // After the first attempt, a sheet moves a centre no farther than its skin.
    for (const Collider* collider : colliders) {
        if (collider->collider_kind() == ColliderKind::sheet) collider->depenetrate(particle, 1);
    }
    return particle.position;
}

struct PushOutcome {
    bool lives = true;
    bool was_stopped = false;  ///< A collider was in the way of another's push.
    bool has_room = true;
};

/// Lets each collider push the particle out in turn, until none does. A push ends at the first face in its way, which
/// then blocks the next attempt. Only a boundary pushes through everything.
PushOutcome push_out(ColliderSpan colliders, PenetratingParticle& particle) {
    PushOutcome outcome{.has_room = false};
    for (int attempt = 0; !outcome.has_room && attempt < max_attempts; ++attempt) {
        outcome.has_room = true;
        for (const Collider* collider : colliders) {
            const Vec3 before = particle.position;
            if (!collider->depenetrate(particle, attempt)) continue;
            outcome.has_room = false;
            const bool was_buried = !is_in_place(before, particle.position);
            if (was_buried && collider->surface().response == CollisionResponse::kill) {
                particle.position = before;
                return {.lives = false};
            }
            const ColliderKind kind = collider->collider_kind();
            if (kind == ColliderKind::boundary) continue;
            if (kind == ColliderKind::sheet && was_buried)
                particle.blocking_normal = normalized(particle.position - before);
            const auto push = SweepSegment::jump(before, particle.position, without_radius(particle.now));
            if (const std::optional<HalfSpace> stop = find_stop(colliders, push, collider)) {
                particle.position = stop->point;
                particle.blocking_normal = stop->normal;
                outcome.was_stopped = true;
            }
        }
    }
    // If the colliders leave no room, the particle at least stays on the free side of the boundaries.
    for (const Collider* collider : colliders) {
        if (!outcome.has_room && collider->collider_kind() == ColliderKind::boundary)
            collider->depenetrate(particle, max_attempts);
    }
    return outcome;
}

/// Searches along 26 rays for a way out of the solids, where their own pushes have found none or a poor one. Any
/// right-angled corner holds one of the rays.
class ExitSearch {
public:
    /// `needs_ground` is for a newborn that falls, which should come out above a collider.
    ExitSearch(ColliderSpan colliders, const SweepInstant& now, bool needs_ground)
        : colliders_(colliders), now_(without_radius(now)), needs_ground_(needs_ground) {}

    bool is_buried(const Vec3& point) const {
        return std::ranges::any_of(colliders_, [&](const Collider* collider) {
            return collider->collider_kind() == ColliderKind::solid && collider->encloses(point, now_);
        });
    }
    bool falls_away(const Vec3& point) const {
        const auto fall = SweepSegment::jump(point, point - Vec3{0, search_range, 0}, now_);
        return needs_ground_ && first_hit(colliders_, fall).face.collider == nullptr;
    }

    std::optional<Vec3> run(const Vec3& from) const {
        std::optional<Exit> best;
        bool has_exit_on_own_side = false;
        for (const double y : {1, 0, -1}) {
            for (const double x : {0, 1, -1}) {
                for (const double z : {0, 1, -1}) {
                    const std::optional<Exit> exit = exit_along(from, normalized(Vec3{x, y, z}));
                    if (!exit) continue;
                    has_exit_on_own_side = has_exit_on_own_side || !exit->crosses_sheet;
                    if (!best || exit->rank() < best->rank()) best = exit;
                }
            }
        }
        return best && has_exit_on_own_side ? std::optional(best->position) : std::nullopt;
    }

private:
    struct Exit {
        Vec3 position;
        bool falls_away, crosses_sheet, crosses_solid;
        double distance;

        std::tuple<bool, bool, bool, double> rank() const { return {falls_away, crosses_sheet, crosses_solid, distance}; }
    };

    std::optional<Exit> exit_along(const Vec3& from, const Vec3& way) const {
        if (way == Vec3{}) return std::nullopt;
        const double skin = max_skin_at(from);
        double low = 0;
        double high = 1000 * skin;
        while (is_buried(from + way * high)) {
            if (high > search_range) return std::nullopt;
            low = std::exchange(high, 2 * high);
        }
        while (high - low > skin) (is_buried(from + way * ((low + high) / 2)) ? low : high) = (low + high) / 2;
        const Vec3 position = from + way * (high + 2 * skin);
        const auto jump = SweepSegment::jump(from, position, now_);
        if (crosses(colliders_, ColliderKind::boundary, jump)) return std::nullopt;
        const Exit exit{position, falls_away(position), crosses_sheet(colliders_, jump),
                        crosses(colliders_, ColliderKind::solid, jump), high};
        if (exit.crosses_sheet && !(needs_ground_ && way.y > 0 && !exit.falls_away)) return std::nullopt;
        return exit;
    }

    ColliderSpan colliders_;
    SweepInstant now_;
    bool needs_ground_;
};

bool depenetrate(ColliderSpan colliders, PenetratingParticle& particle, bool needs_ground) {
    const auto overlaps = [&](const Collider* collider) {
        PenetratingParticle trial = particle;
        return collider->depenetrate(trial, 0);
    };
    if (colliders.size() > 1) {
        if (std::ranges::none_of(colliders, overlaps)) return true;
        particle.position = off_sheets(colliders, particle);
        particle.has_side = true;
    }
    const Vec3 start = particle.position;
    const PushOutcome outcome = push_out(colliders, particle);
    if (!outcome.lives || (outcome.has_room && !outcome.was_stopped)) return outcome.lives;

    const ExitSearch search(colliders, particle.now, needs_ground);
    const bool is_stuck = !outcome.has_room && search.is_buried(particle.position);
    if (!is_stuck && !(search.falls_away(particle.position) && search.is_buried(start))) return true;
    const std::optional<Vec3> exit = search.run(is_stuck ? particle.position : start);
    if (!exit) return true;
    particle.position = *exit;
    particle.blocking_normal = {};
    return push_out(colliders, particle).lives;
}

}  // namespace

bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle) {
    return depenetrate(colliders, particle, false);
}

bool depenetrate_newborn(ColliderSpan colliders, PenetratingParticle& particle) {
    return depenetrate(colliders, particle, particle.acceleration.y < 0);
}

Vec3 slide_to(ColliderSpan colliders, const Vec3& from, const Vec3& goal, const SweepInstant& now) {
    if (!find_stop(colliders, SweepSegment::jump(from, goal, now), nullptr)) return goal;
    Vec3 reached = off_sheets(colliders, {from, goal - from, {}, now, {}, true});
    Vec3 target = goal;
    constexpr int max_faces = 3;
    for (int face = 0; face < max_faces; ++face) {
        const std::optional<HalfSpace> stop = find_stop(colliders, SweepSegment::jump(reached, target, now), nullptr);
        if (!stop) return target;
        reached = stop->point;
        target -= stop->normal * stop->signed_distance(target);
    }
    return reached;
}

bool crosses_sheet(ColliderSpan colliders, const SweepSegment& segment) {
    return crosses(colliders, ColliderKind::sheet, segment);
}

}  // namespace mote
