#pragma once

#include <array>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "core/animation/keyframe_track.hpp"

namespace mote {

/// The components of a struct of doubles, as an array that the struct can be bit_cast to.
template <class T>
using ComponentArray = std::array<double, sizeof(T) / alignof(double)>;

/// A constant or keyframed value. T is any plain struct of doubles; each component is interpolated by itself.
template <class T>
class Animated {
public:
    // Implicit, so that a setting's default reads as a plain value.
    Animated(const T& constant = {}) : constant_(constant) {}  // NOLINT(google-explicit-constructor)

    /// `keys` are in rising order of time.
    Animated(const std::vector<std::pair<double, T>>& keys, Easing easing) : constant_(keys.front().second) {
        std::vector<double> times;
        std::vector<double> values;
        for (const auto& [time, value] : keys) {
            times.push_back(time);
            for (const double number : std::bit_cast<Row>(value)) values.push_back(number);
        }
        if (keys.size() > 1)
            track_ = std::make_shared<const KeyframeTrack>(std::move(times), std::move(values), easing);
    }

    T at(double time) const {
        if (!track_) return constant_;
        Row row{};
        track_->sample(time, row);
        return std::bit_cast<T>(row);
    }

    /// Returns the keyframes, or null for a constant.
    const KeyframeTrack* track() const { return track_.get(); }
    bool varies() const { return track_ != nullptr; }
    bool jumps() const { return track_ && track_->jumps(); }

private:
    using Row = ComponentArray<T>;

    T constant_;
    std::shared_ptr<const KeyframeTrack> track_;
};

}  // namespace mote
