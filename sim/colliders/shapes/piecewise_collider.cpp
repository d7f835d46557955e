#include "sim/colliders/shapes/piecewise_collider.hpp"

#include <algorithm>

namespace mote {
namespace {

/// How far, in radians, a body may turn during one sweep segment.
constexpr double max_body_rotation = 0.1;

/// The first s above 0 at which `height` + `slope`·s + `curve`·s²/2 falls to 0. `height` must not be negative.
double first_zero(double height, double slope, double curve) {
    const double discriminant = square(slope) - 2 * curve * height;
    if (slope < 0) return discriminant >= 0 ? 2 * height / (std::sqrt(discriminant) - slope) : no_hit;
    return curve < 0 ? -(slope + std::sqrt(discriminant)) / curve : no_hit;
}

/// True if `edge` is an edge or a corner that does not rise above the plane of a flat `face`, and so cannot support a
/// particle that lies on that face.
bool is_edge_under(const ClosestPoint& edge, const ClosestPoint& face) {
    return edge.radius == 0 && face.radius == infinity &&
           face.distance - edge.distance * dot(edge.normal, face.normal) < min_skin * rounding_fraction;
}

}  // namespace

/// Finds the time of impact by second-order conservative advancement (Mirtich 1996, "Impulse-based dynamic simulation
/// of rigid body systems"). A convex piece stays behind the tangent plane at its nearest point, however it is then
/// turned and stretched, so the arc is free while it is over that plane. All derivatives are with respect to the arc's
/// u.
class PiecewiseCollider::ConservativeAdvancement {
public:
    ConservativeAdvancement(const PiecewiseCollider& collider, const SweepSegment& segment)
        : collider_(collider),
          segment_(segment),
          first_(collider.posed(segment.start)),
          derivative_bounds_(collider.trajectory_.derivative_bounds(
              segment.start.time, segment.start.time + segment.duration, segment.start.side)),
          time_bend_(2 * (segment.duration - 2 * segment.control_time)),
          max_time_slope_(2 * max(segment.control_time, segment.duration - segment.control_time)) {
        const auto& [start, control, end] = segment.arc;
        arc_bend_ = 2 * ((end - control) - (control - start));
        max_arc_slope_ = 2 * std::sqrt(max(length_squared(control - start), length_squared(end - control)));
    }

    void sweep(std::uint32_t piece, SweepHit& hit) const {
        constexpr int max_iterations = 200;
        double first_distance = 0;  // A particle that starts in too deep is stopped there.
        double u = 0;
        for (int step = 0; step < max_iterations; ++step) {
            const Vec3 point = segment_.arc.at(u);
            const PosedBody body = step == 0 ? first_ : collider_.posed(segment_.at(u));
            const PieceDistance gap = collider_.gap(piece, closest_feature, point, body);
            const double distance = gap.distance - body.now.radius;
            if (step == 0) first_distance = distance;
            const double skin = stopping_skin(gap, distance);
            const double tolerance = skin * rounding_fraction;
            const double height = distance - min(first_distance, skin * stopping_fraction());

            const double left = min(hit.u, 1.0) - u;
            const auto [slope, curve, fastest] = bound(gap, point, body, u, left);
            if (fastest == 0) return;  // Neither of them moves.
            const double free_way = max(first_zero(max(height + tolerance, 0.0), slope, curve), height / fastest);
            if (free_way >= left) return;
            if (height < -tolerance / 2 || (height <= tolerance && slope < -1e-9 * max_arc_slope_)) {
                hit = {u, {&collider_, piece * feature_count + gap.feature}};
                return;
            }
            // Aim at the level itself, or each bounce would end a little lower than the last.
            const bool is_clear = height > tolerance || square(slope) > 2 * std::abs(curve) * tolerance;
            const double to_level = max(first_zero(max(height, 0.0), slope, curve), height / fastest);
            u += is_clear && to_level > 0 ? min(to_level, free_way) : free_way;
        }
        hit = {u, {}};
    }

private:
    /// A lower bound on the distance ahead: it stays above the parabola of `slope` and `curve`, and never falls faster
    /// than `fastest`.
    struct DistanceBound {
        double slope, curve, fastest;
    };

    double stopping_fraction() const { return segment_.allows_deeper_skin ? stopping_level / 2 : stopping_level; }

    /// An edge or a corner lets a particle nearer than any face does. Otherwise one that skims a face would strike the
    /// edges that the face shares, along their slanted normals. From farther off, the arc is advanced as towards a
    /// face, since it may land on one.
    double stopping_skin(const PieceDistance& gap, double distance) const {
        const double skin = skin_at(segment_.arc.start, gap.normal);
        const bool is_near_edge = gap.radius == 0 && distance < 1.1 * skin * stopping_fraction();
        return is_near_edge ? 0.75 * min_skin : skin;
    }

    DistanceBound bound(const PieceDistance& gap, const Vec3& point, const PosedBody& body, double u,
                        double left) const {
        const Vec3 surface = gap.velocity + body.now.growth * gap.normal;
        const Vec3 velocity = 2 * (segment_.arc.control - segment_.arc.start) + u * arc_bend_ -
                              surface * (2 * segment_.control_time + u * time_bend_);
        const Vec3 acceleration = arc_bend_ - surface * time_bend_;
        const double distance = std::abs(gap.distance);
        const double arm = length(point - body.pose.position) + distance;
        const double fastest =
            max_arc_slope_ + max_time_slope_ * (1.2 * derivative_bounds_.speed_at(arm + 2 * max_arc_slope_) +
                                                gap.deformation_speed + std::abs(body.now.growth));
        if (!(gap.concave_radius > 0) || !(gap.strain_rate < infinity))
            return {dot(gap.normal, velocity), -1e100, fastest};

        const double time_squared = square(max_time_slope_);
        const double strain_rate =
            gap.strain_rate * (1 + 2 * gap.strain_rate * max_time_slope_ * left);  // It grows as a piece shrinks.
        const double turn = (derivative_bounds_.turn + strain_rate) * max_time_slope_;
        const double angular_rate_change =
            (derivative_bounds_.angular_rate_change + 3 * strain_rate * (strain_rate + 2 * derivative_bounds_.turn)) *
                time_squared +
            (derivative_bounds_.turn + strain_rate) * std::abs(time_bend_);
        const double swerve =
            (derivative_bounds_.acceleration_at(arm) + 2 * derivative_bounds_.turn * gap.deformation_speed) *
            time_squared;
        const double speed = length(velocity) + (length(acceleration) + swerve) * left;
        const double error_bound = swerve + turn * (length(acceleration) * left + 2 * speed) +
                                   angular_rate_change * (distance + speed * left) + square(speed) / gap.concave_radius;
        return {dot(gap.normal, velocity), dot(gap.normal, acceleration) - error_bound, fastest};
    }

    const PiecewiseCollider& collider_;
    const SweepSegment& segment_;
    PosedBody first_;
    TrajectoryBounds derivative_bounds_;
    double time_bend_, max_time_slope_;
    Vec3 arc_bend_{};
    double max_arc_slope_ = 0;
};

void PiecewiseCollider::sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const {
    std::optional<ConservativeAdvancement> approach;
    for (const std::uint32_t piece : candidates(segment)) {
        const auto is_of_piece = [&](const ColliderFace& face) {
            return face.collider == this && face.index / feature_count == piece;
        };
        if (!(hit.u > 0) || std::ranges::any_of(ignored, is_of_piece)) continue;
        if (!approach) approach.emplace(*this, segment);
        approach->sweep(piece, hit);
    }
}

ContactPoint PiecewiseCollider::contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                                              const SweepInstant& now) const {
    const PosedBody body = posed(now);
    const PieceDistance here = gap(face / feature_count, face % feature_count, position, body);
    const double skin = skin_at(position, here.normal);
    const double skin_offset = -clearance(here, position, body);
    ContactPoint contact_point{
        .normal = here.normal,
        .radius = max(skin, here.radius + (here.concave_radius == infinity ? here.distance : -here.distance)),
        .skin_offset = std::abs(skin_offset) > 1e-3 * skin ? skin_offset : 0,
        .moves = moves() || body.now.growth != 0,
        .velocity = here.velocity + body.now.growth * here.normal,
        .is_too_narrow = body.now.radius < with_contact_radius(now).radius};
    if (contact_point.is_flat_and_still()) return contact_point;

    // One small step ahead gives curvature, turning, stretching and their cross terms together.
    const Vec3 sliding = velocity - contact_point.velocity;
    const double step = min(1e-6, 1e-5 * contact_point.radius / length(sliding));
    const PieceDistance next =
        gap(face / feature_count, face % feature_count, position + velocity * step, posed(now.after(step)));
    contact_point.acceleration = (next.velocity + body.now.growth * next.normal - contact_point.velocity) / step;
    contact_point.curvature_acceleration =
        dot(next.normal, contact_point.acceleration) - dot(next.normal - here.normal, sliding) / step;
    return contact_point;
}

void PiecewiseCollider::find_resting_faces(const Vec3& position, const SweepInstant& now,
                                           std::vector<ColliderFace>& faces) const {
    const PosedBody body = posed(now);
    thread_local std::vector<std::pair<std::uint32_t, ClosestPoint>> touched;
    touched.clear();
    for (const std::uint32_t piece : candidates(SweepSegment::jump(position, position, now))) {
        const PieceDistance here = gap(piece, closest_feature, position, body);
        if (clearance(here, position, body) < skin_at(position, here.normal) / 8) touched.emplace_back(piece, here);
    }
    for (const auto& [piece, nearest] : touched) {
        const auto hides = [&here = nearest](const auto& other) { return is_edge_under(here, other.second); };
        if (std::ranges::none_of(touched, hides)) faces.push_back({this, piece * feature_count + nearest.feature});
    }
}

// The particle leaves only once the nearest feature's distance differs from its own face's. Otherwise one that slides
// along a border would leave again and again.
std::optional<double> PiecewiseCollider::overshoot(std::uint32_t face, const Vec3& point, const PosedBody& body) const {
    const PieceDistance nearest = gap(face / feature_count, closest_feature, point, body);
    if (nearest.feature == face % feature_count) return std::nullopt;
    // Between its ends the arc may stray from the face, so the test is made at the face's level.
    const PieceDistance own = gap(face / feature_count, face % feature_count, point, body);
    const double stray = clearance(own, point, body);
    const double height = own.distance - stray;
    const double excess =
        std::abs(gap(face / feature_count, closest_feature, point - stray * own.normal, body).distance - height);
    const double threshold = skin_at(point, own.normal) / 16;
    if (!(excess > threshold)) return std::nullopt;
    // By Pythagoras this is the way gone past an edge, over that at the threshold. So it grows evenly along an arc.
    return std::sqrt(excess * (excess + 2 * std::abs(height)) / (threshold * (threshold + 2 * std::abs(height))));
}

// The secant through the last two points beyond the face finds its border in a few steps. Bisection guards it.
double PiecewiseCollider::find_face_exit(std::uint32_t face, const SweepSegment& segment) const {
    constexpr double resolution = 0x1p-24;
    constexpr double aimed_overshoot = 1.05;
    constexpr double accepted_overshoot = 1.1;
    constexpr int max_secant_steps = 8;
    const auto overshoot_at = [&](double u) { return overshoot(face, segment.arc.at(u), posed(segment.at(u))); };
    std::optional<double> beyond = overshoot_at(1);
    if (!beyond) return no_hit;
    double low = 0;
    double high = 1;
    double slope = 0;
    for (int secant_steps = 0; high - low > resolution && *beyond > accepted_overshoot;) {
        const bool takes_secant = slope > 0 && ++secant_steps <= max_secant_steps;
        const double u =
            takes_secant ? max(high - (*beyond - aimed_overshoot) / slope, low + resolution / 2) : (low + high) / 2;
        const std::optional<double> here = overshoot_at(u);
        slope = here ? (*beyond - *here) / (high - u) : 0;
        (here ? high : low) = u;
        if (here) beyond = here;
    }
    return high;
}

double PiecewiseCollider::max_sweep_duration(const SweepInstant& now, double longest) const {
    const double span = trajectory_.span_end(now.side) - now.time;
    if (span < longest - time_tolerance) longest = span;
    const double shortest = longest / 1024;
    while (longest > shortest &&
           trajectory_.derivative_bounds(now.time, now.time + longest, now.side).turn * longest > max_body_rotation)
        longest /= 2;
    return longest;
}

bool PiecewiseCollider::teleports(const SweepInstant& now) const {
    return trajectory_.teleports(now.side) && now.time <= trajectory_.span_begin(now.side) + time_tolerance;
}

double PiecewiseCollider::velocity_jump(std::uint32_t face, const Vec3& position, const SweepInstant& now) const {
    constexpr double at_once = 1e-3;  // These seconds are enough to cross the skin at a very low speed.
    const double key = trajectory_.span_begin(now.side);
    if (now.time > key + at_once) return 0;
    const PosedBody body = posed(now);
    const Vec3 change = body.velocity_at(position) - trajectory_.at(key, key - time_tolerance).velocity_at(position);
    const Vec3 normal = gap(face / feature_count, face % feature_count, position, body).normal;
    const double speed = dot(change, normal);
    return speed * (now.time - key) <= 2 * skin_at(position, normal) ? max(speed, 0.0) : 0;
}

Vec3 PiecewiseCollider::move_attached(std::uint32_t face, const Vec3& position, const SweepInstant& from,
                                      const SweepInstant& to) const {
    const std::uint32_t piece = face / feature_count;
    const PosedBody first = posed(from);
    const PosedBody last = posed(to);
    const Vec3 shaped = first.pose.to_world(deformed(piece, first.pose.to_local(position), from, to));
    const Vec3 carried = trajectory_.move_attached(shaped, first.pose, last.pose);
    // The particle's distance from the surface does not scale with the body.
    const PieceDistance after = gap(piece, face % feature_count, carried, last);
    return carried + after.normal * (gap(piece, face % feature_count, position, first).distance - after.distance);
}

double PiecewiseCollider::largest_radius(const BlockPaths& paths) const {
    return reads_radius() ? std::ranges::max(std::span(paths.radius).subspan(paths.lanes.begin, paths.lanes.size()))
                          : 0;
}

}  // namespace mote
