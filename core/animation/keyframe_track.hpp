#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace mote {

/// The curve that interpolates between two keyframes.
enum class Ease { linear, step, smooth, spline, ease_in, ease_out, exponential, inverse_exponential };

constexpr auto choice_names(Ease /*tag*/) {
    return std::to_array<std::string_view>(
        {"linear", "step", "smooth", "spline", "ease_in", "ease_out", "exponential", "inverse_exponential"});
}

/// An interpolation curve between keyframes, with its power or exponent, `rate`.
struct Easing {
    Ease ease = Ease::linear;
    double rate = 2;

    bool takes_rate() const { return ease >= Ease::ease_in; }
    /// Returns the interpolation weight at `u`; both run from 0 to 1. KeyframeTrack adds a spline's slope terms.
    double share(double u) const;
    /// The integral of `share` from 0 to `u`.
    double area(double u) const;
};

/// Keyframes of one or more numbers, constant before the first key and after the last. No ease overshoots its keys, so
/// a value that is in range at every key is in range at all times.
class KeyframeTrack {
public:
    /// `times` rise strictly; `values` holds an equally long row for each.
    KeyframeTrack(std::vector<double> times, std::vector<double> values, Easing easing);

    void sample(double time, std::span<double> row) const;
    /// The integral of the first column, from the first key to `time`.
    double integral(double time) const;
    bool jumps() const { return easing_.ease == Ease::step; }
    /// True if the track is a polynomial of at most the third degree between keys.
    bool is_cubic() const {
        const bool is_power = easing_.ease == Ease::ease_in || easing_.ease == Ease::ease_out;
        return !easing_.takes_rate() || (is_power && (easing_.rate == 1 || easing_.rate == 2 || easing_.rate == 3));
    }
    std::span<const double> times() const { return times_; }

private:
    std::size_t segment_at(double time) const;
    double value(std::size_t key, std::size_t column) const { return values_[key * width_ + column]; }
    double spline_slope(std::size_t key, std::size_t column) const;
    double segment_integral(std::size_t key, double u) const;

    std::vector<double> times_;
    std::vector<double> values_;
    Easing easing_;
    std::size_t width_;
    std::vector<double> slopes_;     // Per second, laid out as values_; zero unless a spline.
    std::vector<double> integrals_;  // The first column's integral up to each key.
};

}  // namespace mote
