#pragma once

#include "core/geometry/bounds.hpp"

namespace mote {

/// Accumulates the mean and the per-axis variance of weighted points.
class PointMoments {
public:
    void add(const Vec3& point, double weight) {
        sum_ += point * weight;
        squares_ += point * point * weight;
        total_ += weight;
    }
    void add(const PointMoments& other) {
        sum_ += other.sum_;
        squares_ += other.squares_;
        total_ += other.total_;
    }

    Vec3 mean() const { return sum_ / total_; }
    /// Returns the box that reaches this many standard deviations from the mean along each axis.
    Bounds within(double deviations) const {
        const Vec3 variance = max(squares_ / total_ - mean() * mean(), Vec3{});
        return Bounds::around(mean(),
                              deviations * Vec3{std::sqrt(variance.x), std::sqrt(variance.y), std::sqrt(variance.z)});
    }

private:
    Vec3 sum_{}, squares_{};
    double total_ = 0;
};

}  // namespace mote
