#include "sim/colliders/piecewise_obstacle.hpp"

#include <algorithm>

namespace mote {
namespace {

/// How far, in radians, a body may turn during one passage.
constexpr double largest_body_turn = 0.1;

/// The first s above 0 at which `height` + `slope`·s + `curve`·s²/2 comes down to 0; `height` is not below it.
double first_zero(double height, double slope, double curve) {
    const double discriminant = square(slope) - 2 * curve * height;
    if (slope < 0) return discriminant >= 0 ? 2 * height / (std::sqrt(discriminant) - slope) : never;
    return curve < 0 ? -(slope + std::sqrt(discriminant)) / curve : never;
}

}  // namespace

/// Conservative advancement (Mirtich 1996, "Impulse-based dynamic simulation of rigid body systems"),
/// of the second order. A convex piece stays behind the plane that touches its nearest point, however
/// it is then turned and stretched, so the arc is free while it is over that plane. All derivatives
/// are by the arc's u.
class PiecewiseObstacle::Approach {
public:
    Approach(const PiecewiseObstacle& obstacle, const Passage& passage)
        : obstacle_(obstacle),
          passage_(passage),
          first_(obstacle.posed(passage.start)),
          pace_(
              obstacle.trajectory_.pace(passage.start.time, passage.start.time + passage.duration, passage.start.side)),
          time_bend_(2 * (passage.duration - 2 * passage.lead)),
          most_time_slope_(2 * greater(passage.lead, passage.duration - passage.lead)) {
        const auto& [start, control, end] = passage.arc;
        arc_bend_ = 2 * ((end - control) - (control - start));
        most_arc_slope_ = 2 * std::sqrt(greater(length_squared(control - start), length_squared(end - control)));
    }

    void sweep(std::uint32_t piece, Hit& hit) const {
        constexpr int most_steps = 200;
        double level = 0;  // Below 0 for a particle that starts in too deep.
        double u = 0;
        for (int step = 0; step < most_steps; ++step) {
            const Vec3 point = passage_.arc.at(u);
            const Posed body = step == 0 ? first_ : obstacle_.posed(passage_.at(u));
            const Gap gap = obstacle_.gap(piece, nearest_feature, point, body);
            const double skin = skin_at(passage_.arc.start, gap.normal);
            const double tolerance = skin * rounding_share;
            const double over_skin = gap.distance - body.now.radius - skin / (passage_.squeezes ? 4 : 2);
            if (step == 0) level = lesser(over_skin, 0.0);
            const double height = over_skin - level;

            const double left = lesser(hit.u, 1.0) - u;
            const auto [slope, curve, fastest] = bound(gap, point, body, u, left);
            const double free_way =
                greater(first_zero(greater(height + tolerance, 0.0), slope, curve), height / fastest);
            if (free_way >= left) return;
            if (height < -tolerance / 2 || (height <= tolerance && slope < -1e-9 * most_arc_slope_)) {
                hit = {u, {&obstacle_, piece * feature_count + gap.feature}};
                return;
            }
            // Aim at the level itself, or each bounce would end a little lower than the last.
            const bool is_clear = height > tolerance || square(slope) > 2 * std::abs(curve) * tolerance;
            const double to_level = greater(first_zero(greater(height, 0.0), slope, curve), height / fastest);
            u += is_clear && to_level > 0 ? lesser(to_level, free_way) : free_way;
        }
        hit = {u, {}};
    }

private:
    /// The gap grows at least as a parabola does, and never falls faster than `fastest`.
    struct Bound {
        double slope, curve, fastest;
    };

    Bound bound(const Gap& gap, const Vec3& point, const Posed& body, double u, double left) const {
        const Vec3 surface = gap.velocity + body.now.growth * gap.normal;
        const Vec3 velocity = 2 * (passage_.arc.control - passage_.arc.start) + u * arc_bend_ -
                              surface * (2 * passage_.lead + u * time_bend_);
        const Vec3 acceleration = arc_bend_ - surface * time_bend_;
        const double distance = std::abs(gap.distance);
        const double arm = length(point - body.pose.position) + distance;
        const double fastest = most_arc_slope_ + most_time_slope_ * (1.2 * pace_.speed_at(arm + 2 * most_arc_slope_) +
                                                                     gap.flex_speed + std::abs(body.now.growth));
        if (!(gap.hollow > 0) || !(gap.flex < infinity)) return {dot(gap.normal, velocity), -1e100, fastest};

        const double time_squared = square(most_time_slope_);
        const double flex = gap.flex * (1 + 2 * gap.flex * most_time_slope_ * left);  // It grows as a piece shrinks.
        const double turn = (pace_.turn + flex) * most_time_slope_;
        const double turn_change = (pace_.turn_change + 3 * flex * (flex + 2 * pace_.turn)) * time_squared +
                                   (pace_.turn + flex) * std::abs(time_bend_);
        const double swerve = (pace_.acceleration_at(arm) + 2 * pace_.turn * gap.flex_speed) * time_squared;
        const double speed = length(velocity) + (length(acceleration) + swerve) * left;
        const double doubt = swerve + turn * (length(acceleration) * left + 2 * speed) +
                             turn_change * (distance + speed * left) + square(speed) / gap.hollow;
        return {dot(gap.normal, velocity), dot(gap.normal, acceleration) - doubt, fastest};
    }

    const PiecewiseObstacle& obstacle_;
    const Passage& passage_;
    Posed first_;
    Pace pace_;
    double time_bend_, most_time_slope_;
    Vec3 arc_bend_{};
    double most_arc_slope_ = 0;
};

void PiecewiseObstacle::sweep(const Passage& passage, std::span<const Face> ignored, Hit& hit) const {
    const std::span<const std::uint32_t> pieces = candidates(passage);
    if (pieces.empty()) return;
    const Approach approach(*this, passage);
    for (const std::uint32_t piece : pieces) {
        const auto is_of_piece = [&](const Face& face) {
            return face.obstacle == this && face.index / feature_count == piece;
        };
        if (hit.u > 0 && std::ranges::none_of(ignored, is_of_piece)) approach.sweep(piece, hit);
    }
}

Touch PiecewiseObstacle::touch(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                               const Instant& now) const {
    const Posed body = posed(now);
    const Gap here = gap(face / feature_count, face % feature_count, position, body);
    const double skin = skin_at(position, here.normal);
    const double lift = -clearance(here, position, body);
    Touch touch{.normal = here.normal,
                .radius = greater(skin, here.radius + (here.hollow == infinity ? here.distance : -here.distance)),
                .lift = std::abs(lift) > 1e-3 * skin ? lift : 0,
                .moves = moves() || body.now.growth != 0,
                .velocity = here.velocity + body.now.growth * here.normal,
                .is_tight = body.now.radius < sized(now).radius};
    if (touch.radius == infinity && !touch.moves) return touch;

    // One small step ahead gives curvature, turning, stretching and their cross terms together.
    const Vec3 sliding = velocity - touch.velocity;
    const double step = lesser(1e-6, 1e-5 * touch.radius / length(sliding));
    const Gap next =
        gap(face / feature_count, face % feature_count, position + velocity * step, posed(now.after(step)));
    touch.acceleration = (next.velocity + body.now.growth * next.normal - touch.velocity) / step;
    touch.bend = dot(next.normal, touch.acceleration) - dot(next.normal - here.normal, sliding) / step;
    return touch;
}

void PiecewiseObstacle::find_footing(const Vec3& position, const Instant& now, std::vector<Face>& faces) const {
    const Posed body = posed(now);
    for (const std::uint32_t piece : candidates(Passage::jump(position, position, now))) {
        const Gap here = gap(piece, nearest_feature, position, body);
        if (clearance(here, position, body) < skin_at(position, here.normal) / 8)
            faces.push_back({this, piece * feature_count + here.feature});
    }
}

double PiecewiseObstacle::leaves(std::uint32_t face, const Passage& passage) const {
    // Only once it matters, or a particle that slides along a border would leave again and again.
    const auto has_left = [&](double u) {
        const Vec3 point = passage.arc.at(u);
        const Posed body = posed(passage.at(u));
        const Gap nearest = gap(face / feature_count, nearest_feature, point, body);
        if (nearest.feature == face % feature_count) return false;
        // Between its ends the arc may stray from the face, so the test is made at the face's level.
        const Gap own = gap(face / feature_count, face % feature_count, point, body);
        const double stray = clearance(own, point, body);
        const Gap level = gap(face / feature_count, nearest_feature, point - stray * own.normal, body);
        return std::abs(level.distance - (own.distance - stray)) > skin_at(point, own.normal) / 16;
    };
    if (!has_left(1)) return never;
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 24; ++halving) (has_left((low + high) / 2) ? high : low) = (low + high) / 2;
    return high;
}

double PiecewiseObstacle::calm_time(const Instant& now, double longest) const {
    const double span = trajectory_.span_end(now.side) - now.time;
    if (span < longest - time_tolerance) longest = span;
    const double shortest = longest / 1024;
    while (longest > shortest &&
           trajectory_.pace(now.time, now.time + longest, now.side).turn * longest > largest_body_turn)
        longest /= 2;
    return longest;
}

bool PiecewiseObstacle::leaps(const Instant& now) const {
    return trajectory_.leaps(now.side) && now.time <= trajectory_.span_begin(now.side) + time_tolerance;
}

double PiecewiseObstacle::jolt(std::uint32_t face, const Vec3& position, const Instant& now) const {
    constexpr double at_once = 1e-3;  // In seconds: long enough to close the skin at a creeping speed.
    const double key = trajectory_.span_begin(now.side);
    if (now.time > key + at_once) return 0;
    const Posed body = posed(now);
    const Vec3 change = body.velocity_at(position) - trajectory_.at(key, key - time_tolerance).velocity_at(position);
    const Vec3 normal = gap(face / feature_count, face % feature_count, position, body).normal;
    const double speed = dot(change, normal);
    return speed * (now.time - key) <= 2 * skin_at(position, normal) ? greater(speed, 0.0) : 0;
}

Vec3 PiecewiseObstacle::carry(std::uint32_t face, const Vec3& position, const Instant& from, const Instant& to) const {
    const std::uint32_t piece = face / feature_count;
    const Posed first = posed(from);
    const Posed last = posed(to);
    const Vec3 shaped = first.pose.to_world(deformed(piece, first.pose.to_local(position), from, to));
    const Vec3 carried = trajectory_.carry(shaped, first.pose, last.pose);
    // Its distance from the surface does not scale with the body.
    const Gap after = gap(piece, face % feature_count, carried, last);
    return carried + after.normal * (gap(piece, face % feature_count, position, first).distance - after.distance);
}

double PiecewiseObstacle::largest_radius(const Paths& paths) const {
    return reads_radius() ? std::ranges::max(std::span(paths.radius).subspan(paths.lanes.begin, paths.lanes.size()))
                          : 0;
}

}  // namespace mote
