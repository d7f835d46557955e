#pragma once

#include <functional>
#include <vector>

#include "core/math/portable_math.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// The seconds between which something in a file has samples.
struct TimeRange {
    double first = infinity, last = -infinity;
    double rate = 0;  ///< The most samples a second that any part of it has, on average.

    bool is_empty() const { return first > last; }
    bool varies() const { return first < last; }
    void add(const TimeRange& other) {
        *this = {min(first, other.first), max(last, other.last), max(rate, other.rate)};
    }
};

/// The times of one property's samples, in rising order. They are computed, because a file may declare billions.
struct SampleTimes {
    /// The two samples that a time lies between. They are one if it lies on a sample, or outside them all.
    struct Bracket {
        std::size_t before, after;
        double fraction;

        std::size_t nearest() const { return fraction < 0.5 ? before : after; }
    };

    std::size_t count = 0;
    std::function<double(std::size_t)> time_of{};

    Bracket around(double seconds) const;
    /// Returns an empty range if there are no samples.
    TimeRange range() const;
    /// Returns an empty range unless there are several.
    TimeRange motion() const { return count > 1 ? range() : TimeRange{}; }
    /// Returns the time of the sample that is nearest, or `seconds` if there is none.
    double nearest_time(double seconds) const { return count > 0 ? time_of(around(seconds).nearest()) : seconds; }
};

/// A mesh's vertices, as Alembic and USD sample them.
struct SampledVertices {
    SampleTimes times;
    /// These two take the time of a sample. The velocities are per second, and may be missing.
    std::function<std::vector<Vec3>(double)> positions, velocities;
    /// Whether the samples at two times have the same faces.
    std::function<bool(double, double)> have_same_faces;

    /// Returns where the vertices of the sample nearest to `faces_seconds` are at `seconds`. They go straight to the
    /// samples that share its faces, and otherwise along their velocities.
    std::vector<Vec3> at(double seconds, double faces_seconds) const;
};

}  // namespace mote
