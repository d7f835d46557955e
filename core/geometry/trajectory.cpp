#include "core/geometry/trajectory.hpp"

#include <algorithm>
#include <atomic>

#include "core/geometry/direction_sampling.hpp"

namespace mote {
namespace {

constexpr double radians_per_degree = pi / 180;

/// The number of cubics between two keys of a non-polynomial ease; they follow it to about a millionth.
constexpr int pieces_per_ease = 32;

std::atomic<std::uint64_t> last_span_serial = 0;

void add_breaks(const KeyframeTrack* track, std::vector<double>& breaks) {
    if (track == nullptr) return;
    const std::span<const double> times = track->times();
    const int pieces = track->is_cubic() ? 1 : pieces_per_ease;
    for (std::size_t key = 0; key + 1 < times.size(); ++key) {
        for (int piece = 0; piece < pieces; ++piece)
            breaks.push_back(lerp(times[key], times[key + 1], static_cast<double>(piece) / pieces));
    }
    breaks.push_back(times.back());
}

double sum_of(const Vec3& v) { return v.x + v.y + v.z; }

}  // namespace

Trajectory::Trajectory(const Transform& transform)
    : orientation_is_normal_(false),
      position_parent_(of_system(transform.position.system)),
      orientation_parent_(transform.rotation.system == transform.position.system
                              ? position_parent_
                              : of_system(transform.rotation.system)) {
    fit(transform.position.local, transform.rotation.local, transform.scale);
}

std::shared_ptr<const Trajectory> Trajectory::of_system(const CoordinateSystemPtr& system) {
    return system ? std::make_shared<const Trajectory>(Transform{system->origin(), system->rotation()}) : nullptr;
}

Trajectory::Trajectory(const Animated<Vec3>& point, const Animated<Direction>& normal) : orientation_is_normal_(true) {
    fit(point, normal, Scale{{1, 1, 1}});
}

template <class T>
Trajectory::Cubic Trajectory::fit_one(const Animated<T>& value, double begin, double end) {
    const auto at = [&](double time) { return std::bit_cast<Vec3>(value.at(time)); };
    if (begin == -infinity || end == infinity) return {{at(begin == -infinity ? begin : end)}};
    if (value.jumps()) return {{at((begin + end) / 2)}};

    // Newton's forward differences through four even samples.
    const double h = (end - begin) / 3;
    const std::array y{at(begin), at(begin + h), at(end - h), at(end)};
    const Vec3 first = y[1] - y[0];
    const Vec3 second = (y[2] - y[1]) - first;
    const Vec3 third = ((y[3] - y[2]) - (y[2] - y[1])) - second;
    return {{y[0], (first - second / 2 + third / 3) / h, (second - third) / (2 * h * h), third / (6 * h * h * h)}};
}

template <class Rotation>
void Trajectory::fit(const Animated<Vec3>& position, const Animated<Rotation>& orientation,
                     const Animated<Scale>& scale) {
    std::vector<double> breaks{-infinity, infinity};
    for (const KeyframeTrack* track : {position.track(), orientation.track(), scale.track()}) add_breaks(track, breaks);
    for (const Trajectory* parent : {position_parent_.get(), orientation_parent_.get()}) {
        for (std::size_t i = 1; parent != nullptr && i < parent->spans_.size(); ++i)
            breaks.push_back(parent->spans_[i].begin);
    }
    std::ranges::sort(breaks);
    const auto are_one = [](double a, double b) { return b - a <= 4 * time_tolerance; };
    breaks.erase(std::unique(breaks.begin(), breaks.end(), are_one), breaks.end());

    for (std::size_t i = 0; i + 1 < breaks.size(); ++i) {
        const double begin = breaks[i];
        const double end = breaks[i + 1];
        Span span{begin,
                  end,
                  i == 0 ? 0 : begin,
                  fit_one(position, begin, end),
                  fit_one(orientation, begin, end),
                  fit_one(scale, begin, end)};
        const auto teleports = [&](bool is_stepped, Cubic Span::*part) {
            return is_stepped && i > 0 && (span.*part).c[0] != (spans_.back().*part).c[0];
        };
        span.teleports = teleports(position.jumps(), &Span::position) ||
                         teleports(orientation.jumps(), &Span::orientation) || teleports(scale.jumps(), &Span::scale);
        for (const Trajectory* parent : {position_parent_.get(), orientation_parent_.get()}) {
            if (parent != nullptr && parent->teleports(span.middle()) &&
                are_one(parent->span_begin(span.middle()), begin))
                span.teleports = true;
        }
        span.serial = ++last_span_serial;
        spans_.push_back(span);
    }
    fixed_ = evaluate(spans_.front(), 0);
}

const Trajectory::Span& Trajectory::span_at(double side) const {
    return *std::ranges::upper_bound(spans_, side, {}, &Span::end);
}

KinematicState Trajectory::at(double time, double side) const {
    if (!moves()) return fixed_;
    // All the particles of a step ask for its two ends, and each asks for the moments of its own path many times.
    struct CacheEntry {
        std::uint64_t span = 0;
        double time = 0;
        KinematicState state;
    };
    thread_local std::array<CacheEntry, 32> cache;
    const Span& span = span_at(side);
    CacheEntry& slot = cache[((std::bit_cast<std::uint64_t>(time) + span.serial) * 0x9E3779B97F4A7C15U) >> 59U];
    if (slot.span != span.serial || slot.time != time) slot = {span.serial, time, evaluate(span, time)};
    return slot.state;
}

KinematicState Trajectory::evaluate(const Span& span, double time) const {
    KinematicState now = evaluate_local(span, time);
    KinematicState parent;
    if (position_parent_) {
        parent = position_parent_->at(time, span.middle());
        now.pose.position = parent.pose.to_world(now.pose.position);
        now.velocity = parent.velocity_at(now.pose.position) + parent.pose.rotate(now.velocity);
    }
    if (orientation_parent_) {
        if (orientation_parent_ != position_parent_) parent = orientation_parent_->at(time, span.middle());
        for (Vec3* axis : {&now.pose.x_axis, &now.pose.y_axis, &now.pose.z_axis}) *axis = parent.pose.rotate(*axis);
        now.spin = parent.spin + parent.pose.rotate(now.spin);
    }
    return now;
}

KinematicState Trajectory::evaluate_local(const Span& span, double time) const {
    const double s = time - span.origin;
    const Vec3 orientation = span.orientation.value(s);
    const Vec3 change = span.orientation.derivative(s);
    KinematicState now{.pose = {.position = span.position.value(s)}, .velocity = span.position.derivative(s)};
    if (orientation_is_normal_) {
        now.pose.y_axis = normalized(orientation);
        now.pose.x_axis = from_local_frame({1, 0, 0}, now.pose.y_axis);
        now.pose.z_axis = cross(now.pose.x_axis, now.pose.y_axis);
        now.spin = cross(orientation, change) / length_squared(orientation);
        return now;
    }
    // A cubic may overshoot a steep ease by a little, which must not turn a small scale negative.
    const Vec3 least = min(span.scale.c[0], span.scale.value(min(span.end - span.begin, 1e30))) / 2;
    now.pose = make_pose(now.pose.position, orientation, {max(span.scale.value(s), least)});
    now.stretch = span.scale.derivative(s) / now.pose.scale;
    if (change != Vec3{}) {
        const auto [sin, cos] = portable::sin_cos_degrees(orientation.z);
        now.spin = (now.pose.x_axis * change.x + Vec3{-sin * change.y, cos * change.y, change.z}) * radians_per_degree;
    }
    return now;
}

TrajectoryBounds Trajectory::derivative_bounds(double from, double to, double side) const {
    if (!moves()) return {};
    const Span& span = span_at(side);
    // A particle asks several times for each part of its path, and most ask for the whole step.
    struct CacheEntry {
        std::uint64_t span = 0;
        double from = 0, to = 0;
        TrajectoryBounds bounds;
    };
    thread_local std::array<CacheEntry, 8> cache;
    CacheEntry& slot = cache[span.serial % cache.size()];
    if (slot.span != span.serial || slot.from != from || slot.to != to)
        slot = {span.serial, from, to, bounds_within(span, from, to)};
    return slot.bounds;
}

TrajectoryBounds Trajectory::bounds_within(const Span& span, double from, double to) const {
    TrajectoryBounds most = local_bounds(span, from, to);
    TrajectoryBounds parent;
    if (position_parent_) {
        parent = position_parent_->derivative_bounds(from, to, span.middle());
        const double arm = length(span.position.value(from - span.origin)) + most.speed * (to - from);
        most.acceleration += parent.acceleration_at(arm) + 2 * parent.turn * most.speed;
        most.speed += parent.speed_at(arm);
    }
    if (orientation_parent_) {
        if (orientation_parent_ != position_parent_)
            parent = orientation_parent_->derivative_bounds(from, to, span.middle());
        most.angular_rate_change += parent.angular_rate_change + 2 * parent.turn * most.turn;
        most.turn += parent.turn;
    }
    return most;
}

TrajectoryBounds Trajectory::local_bounds(const Span& span, double from, double to) const {
    const double a = from - span.origin;
    const double b = to - span.origin;
    const Vec3 derivative = span.orientation.max_derivative(a, b);
    const Vec3 second_derivative = span.orientation.max_second_derivative(a, b);
    const double shortest_normal = max(0.01, length(span.orientation.value(a)) - length(derivative) * (b - a));
    const double unit = orientation_is_normal_ ? 1 / shortest_normal : radians_per_degree;
    const Vec3 smallest = max(min(span.scale.value(a), span.scale.value(b)), Vec3::all(1e-12));
    const double turn = unit * sum_of(derivative) + max_component(span.scale.max_derivative(a, b) / smallest);
    return {length(span.position.max_derivative(a, b)), length(span.position.max_second_derivative(a, b)), turn,
            unit * sum_of(second_derivative) + max_component(span.scale.max_second_derivative(a, b) / smallest) +
                3 * square(turn)};
}

double Trajectory::travel(double from, double to, double arm) const {
    double distance = 0;
    for (const Span* span = &span_at(from - time_tolerance);; ++span) {
        const double begin = max(from, span->begin);
        const double end = max(begin, min(to, span->end));
        const TrajectoryBounds most = derivative_bounds(begin, end, span->begin);
        distance += (end - begin) * most.speed_at(arm * portable::exp(min(most.turn * (end - begin), 30.0)));
        if (span->end >= to) return distance;
        if (span[1].teleports) return infinity;
    }
}

Vec3 Trajectory::move_attached(const Vec3& point, const Pose& from, const Pose& to) const {
    if (!orientation_is_normal_) return to.to_world(from.to_local(point));
    // A plane takes the shortest rotation between its normals, which is two reflections.
    const auto mirrored = [](const Vec3& v, const Vec3& normal) { return v - 2 * dot(v, normal) * normal; };
    return to.position + mirrored(mirrored(point - from.position, from.y_axis), normalized(from.y_axis + to.y_axis));
}

}  // namespace mote
