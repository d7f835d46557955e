#include "core/animation/keyframe_track.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/portable_math.hpp"

namespace mote {
namespace {

/// The exponential eases are one curve, (e^(r·u) − 1) / (e^r − 1), with r of either sign.
double exponent_of(const Easing& easing) { return easing.ease == Ease::exponential ? easing.rate : -easing.rate; }

}  // namespace

double Easing::share(double u) const {
    switch (ease) {
        case Ease::linear: return u;
        case Ease::step: return u < 1 ? 0 : 1;
        case Ease::smooth:
        case Ease::spline: return smoothstep(u);
        case Ease::ease_in: return portable::pow(u, rate);
        case Ease::ease_out: return 1 - portable::pow(1 - u, rate);
        case Ease::exponential:
        case Ease::inverse_exponential: break;
    }
    const double r = exponent_of(*this);
    return (portable::exp(r * u) - 1) / (portable::exp(r) - 1);
}

double Easing::area(double u) const {
    switch (ease) {
        case Ease::linear: return u * u / 2;
        case Ease::step: return 0;
        case Ease::smooth:
        case Ease::spline: return u * u * u * (1 - u / 2);
        case Ease::ease_in: return portable::pow(u, rate + 1) / (rate + 1);
        case Ease::ease_out: return u - (1 - portable::pow(1 - u, rate + 1)) / (rate + 1);
        case Ease::exponential:
        case Ease::inverse_exponential: break;
    }
    const double r = exponent_of(*this);
    return ((portable::exp(r * u) - 1) / r - u) / (portable::exp(r) - 1);
}

KeyframeTrack::KeyframeTrack(std::vector<double> times, std::vector<double> values, Easing easing)
    : times_(std::move(times)),
      values_(std::move(values)),
      easing_(easing),
      width_(values_.size() / times_.size()),
      slopes_(values_.size(), 0.0),
      integrals_(times_.size(), 0.0) {
    if (easing_.ease == Ease::spline && times_.size() > 1) {
        for (std::size_t i = 0; i < slopes_.size(); ++i) slopes_[i] = spline_slope(i / width_, i % width_);
    }
    for (std::size_t key = 1; key < times_.size(); ++key)
        integrals_[key] = integrals_[key - 1] + segment_integral(key - 1, 1);
}

// The Catmull-Rom slope, limited so that each segment stays between its keys (Fritsch and Carlson
// 1980, "Monotone piecewise cubic interpolation").
double KeyframeTrack::spline_slope(std::size_t key, std::size_t column) const {
    const auto secant = [&](std::size_t from, std::size_t to) {
        return (value(to, column) - value(from, column)) / (times_[to] - times_[from]);
    };
    if (key == 0) return secant(0, 1);
    const double before = secant(key - 1, key);
    if (key + 1 == times_.size()) return before;
    const double after = secant(key, key + 1);
    if (before * after <= 0) return 0;
    const double limit = 3 * std::min(std::abs(before), std::abs(after));
    return std::clamp(secant(key - 1, key + 1), -limit, limit);
}

std::size_t KeyframeTrack::segment_at(double time) const {
    return static_cast<std::size_t>(std::upper_bound(times_.begin(), times_.end(), time) - times_.begin()) - 1;
}

void KeyframeTrack::sample(double time, std::span<double> row) const {
    if (time <= times_.front() || time >= times_.back()) {
        const std::size_t key = time <= times_.front() ? 0 : times_.size() - 1;
        for (std::size_t column = 0; column < width_; ++column) row[column] = value(key, column);
        return;
    }
    const std::size_t key = segment_at(time);
    const double span = times_[key + 1] - times_[key];
    const double u = (time - times_[key]) / span;
    const double share = easing_.share(u);
    for (std::size_t column = 0; column < width_; ++column) {
        const std::size_t at = key * width_ + column;
        const double hermite = span * u * (1 - u) * ((1 - u) * slopes_[at] - u * slopes_[at + width_]);
        row[column] = lerp(values_[at], values_[at + width_], share) + hermite;
    }
}

double KeyframeTrack::segment_integral(std::size_t key, double u) const {
    const double span = times_[key + 1] - times_[key];
    const double leaving = u * u * (0.5 - u * (2.0 / 3 - u / 4)) * slopes_[key * width_];
    const double arriving = u * u * u * (u / 4 - 1.0 / 3) * slopes_[(key + 1) * width_];
    return span *
           (value(key, 0) * u + (value(key + 1, 0) - value(key, 0)) * easing_.area(u) + span * (leaving + arriving));
}

double KeyframeTrack::integral(double time) const {
    if (time <= times_.front()) return value(0, 0) * (time - times_.front());
    if (time >= times_.back()) return integrals_.back() + value(times_.size() - 1, 0) * (time - times_.back());
    const std::size_t key = segment_at(time);
    return integrals_[key] + segment_integral(key, (time - times_[key]) / (times_[key + 1] - times_[key]));
}

}  // namespace mote
