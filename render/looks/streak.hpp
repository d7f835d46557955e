#pragma once

#include "render/camera.hpp"
#include "render/looks/disc.hpp"

namespace mote {

struct PixelRect {
    double left, top, right, bottom;
};

/// A particle's straight way through camera space, over part of the shutter: s runs from 0 to 1.
class Streak {
public:
    struct Interval {
        double from = 0;
        double to = 1;

        bool is_empty() const { return !(from < to); }
    };

    Streak(const View& first_view, const Vec3& first, const View& last_view, const Vec3& last, double radius)
        : first_(first_view.project(first)),
          last_(last_view.project(last)),
          first_radius_(radius * first_view.focal),
          last_radius_(radius * last_view.focal),
          centre_x_(0.5 * first_view.width),
          centre_y_(0.5 * first_view.height) {}

    bool is_still() const { return first_ == last_; }

    Disc at(double s) const {
        const Vec3 point = mix(first_, last_, s);
        const double scale = 1 / point.z;
        return {centre_x_ + point.x * scale, centre_y_ + point.y * scale, mix(first_radius_, last_radius_, s) * scale,
                point.z};
    }

    /// When the filtered disc is in front of the lens and may touch a rectangle. Before the
    /// division by depth, each of those conditions is linear in s.
    Interval within(const PixelRect& rect) const {
        Interval interval;
        const auto require = [&](auto margin) {
            const double at_first = margin(first_, first_radius_);
            const double at_last = margin(last_, last_radius_);
            if (at_first < 0) interval.from = at_last < 0 ? 1 : greater(interval.from, at_first / (at_first - at_last));
            if (at_last < 0) interval.to = at_first < 0 ? 0 : lesser(interval.to, at_first / (at_first - at_last));
        };
        require([&](const Vec3& p, double /*r*/) { return p.z - near_distance; });
        require([&](const Vec3& p, double r) { return r + p.x + p.z * (centre_x_ - rect.left + filter_radius); });
        require([&](const Vec3& p, double r) { return r - p.x + p.z * (rect.right - centre_x_ + filter_radius); });
        require([&](const Vec3& p, double r) { return r + p.y + p.z * (centre_y_ - rect.top + filter_radius); });
        require([&](const Vec3& p, double r) { return r - p.y + p.z * (rect.bottom - centre_y_ + filter_radius); });
        return interval;
    }

private:
    Vec3 first_, last_;
    double first_radius_, last_radius_;  // In pixels at unit depth.
    double centre_x_, centre_y_;
};

}  // namespace mote
