#include "io/scenes/sample_times.hpp"

namespace mote {

SampleTimes::Bracket SampleTimes::around(double seconds) const {
    // Many files round their times to float32.
    constexpr double rounding = 2e-5;
    std::size_t after = 0;
    for (std::size_t end = count; after < end;) {
        const std::size_t middle = after + (end - after) / 2;
        time_of(middle) <= seconds ? after = middle + 1 : end = middle;
    }
    if (after == 0) return {0, 0, 0};
    const std::size_t before = after - 1;
    if (after == count) return {before, before, 0};
    const double gap = time_of(after) - time_of(before);
    const double fraction = (seconds - time_of(before)) / gap;
    const double slack = min(rounding / gap, 1e-3);
    if (fraction > 1 - slack) return {after, after, 0};
    return fraction >= slack ? Bracket{before, after, fraction} : Bracket{before, before, 0};
}

TimeRange SampleTimes::range() const {
    if (count == 0) return {};
    const double first = time_of(0);
    const double last = time_of(count - 1);
    return {first, last, last > first ? static_cast<double>(count - 1) / (last - first) : 0};
}

std::vector<Vec3> SampledVertices::at(double seconds, double faces_seconds) const {
    if (times.count < 2) return positions(times.nearest_time(seconds));
    const double anchor = times.nearest_time(faces_seconds);
    const SampleTimes::Bracket bracket = times.around(seconds);
    const double before = times.time_of(bracket.before);
    const double after = times.time_of(bracket.after);
    if (have_same_faces(before, anchor) && have_same_faces(after, anchor)) {
        std::vector<Vec3> vertices = positions(before);
        const std::vector<Vec3> later = bracket.fraction > 0 ? positions(after) : std::vector<Vec3>();
        for (std::size_t i = 0; i < min(later.size(), vertices.size()); ++i)
            vertices[i] = lerp(vertices[i], later[i], bracket.fraction);
        return vertices;
    }
    std::vector<Vec3> vertices = positions(anchor);
    const std::vector<Vec3> rates = velocities(anchor);
    const double elapsed = lerp(before, after, bracket.fraction) - anchor;
    for (std::size_t i = 0; i < vertices.size() && rates.size() == vertices.size(); ++i)
        vertices[i] += rates[i] * elapsed;
    return vertices;
}

}  // namespace mote
