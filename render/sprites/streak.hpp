#pragma once

#include "render/camera.hpp"
#include "render/sprites/disc.hpp"

namespace mote {

struct PixelRect {
    double left, top, right, bottom;
};

/// Part of the way from 0 to 1.
struct Interval {
    double from = 0;
    double to = 1;

    bool is_empty() const { return !(from < to); }
    double length() const { return to - from; }
    Interval within(const Interval& other) const { return {greater(from, other.from), lesser(to, other.to)}; }
    Interval part(int index, int count) const {
        return {mix(from, to, 1.0 * index / count), mix(from, to, (index + 1.0) / count)};
    }
};

/// A ball in front of the lens, at one moment.
inline Disc disc_of(const View& view, const Vec3& position, double radius) {
    const Vec3 point = view.project(position);
    const double scale = 1 / point.z;
    return {0.5 * view.width + point.x * scale, 0.5 * view.height + point.y * scale, radius * view.focal * scale,
            point.z, view.aperture > 0 ? view.confusion(point.z) * scale : 0};
}

/// How far from its centre a disc leaves anything.
inline double reach_of(const Disc& disc) {
    return disc.radius + confusion_reach * std::abs(disc.confusion) + filter_radius;
}

/// A particle's straight way through camera space, over part of the shutter: s runs from 0 to 1.
class Streak {
public:
    Streak(const View& first_view, const Vec3& first, const View& last_view, const Vec3& last, double radius)
        : first_(first_view, first, radius),
          last_(last_view, last, radius),
          centre_x_(0.5 * first_view.width),
          centre_y_(0.5 * first_view.height) {}

    Disc at(double s) const {
        const Vec3 point = mix(first_.point, last_.point, s);
        const double scale = 1 / point.z;
        return {centre_x_ + point.x * scale, centre_y_ + point.y * scale, mix(first_.radius, last_.radius, s) * scale,
                point.z, mix(first_.confusion, last_.confusion, s) * scale};
    }

    /// When the filtered disc is in front of the lens and may touch a rectangle. Before the
    /// division by depth, each of those conditions is linear in s.
    Interval within(const PixelRect& rect) const {
        Interval interval;
        const auto require = [&](auto margin) {
            const double at_first = margin(first_.point, first_.reach());
            const double at_last = margin(last_.point, last_.reach());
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
    /// In pixels at unit depth.
    struct End {
        Vec3 point;
        double radius, confusion;

        End(const View& view, const Vec3& position, double metres)
            : point(view.project(position)), radius(metres * view.focal), confusion(view.confusion(point.z)) {}
        double reach() const { return radius + confusion_reach * std::abs(confusion); }
    };

    End first_, last_;
    double centre_x_, centre_y_;
};

/// A particle's way over the whole shutter.
class Way {
public:
    Way(const Exposure& exposure, const Vec3& position, const Vec3& velocity, double radius)
        : exposure_(exposure), position_(position), velocity_(velocity), radius_(radius) {}

    Disc centre() const { return disc_of(exposure_.centre(), position_, radius_); }
    Disc opening() const { return disc_of(exposure_.views().front(), position_at(0), radius_); }
    Disc closing() const { return disc_of(exposure_.views().back(), position_at(1), radius_); }
    double depth_at(double share) const {
        const auto& views = exposure_.views();
        return views[static_cast<std::size_t>(std::lround(share * static_cast<double>(views.size() - 1)))]
            .project(position_at(share))
            .z;
    }

    /// In pixels; infinite if it passes the lens.
    double travel() const {
        if (exposure_.half_shutter() == 0) return 0;
        const Disc middle = centre();
        const auto to = [&](const Disc& end) {
            return end.depth < near_distance
                       ? infinity
                       : std::abs(end.x - middle.x) + std::abs(end.y - middle.y) + std::abs(end.radius - middle.radius);
        };
        return middle.depth < near_distance ? infinity : to(opening()) + to(closing());
    }

    /// Calls `visit(streak, the part of it within the shares, that streak's share of the shutter)`.
    template <class Visit>
    void for_each_streak(const Interval& shares, Visit visit) const {
        const std::span<const View> views = exposure_.views();
        const auto parts = static_cast<double>(views.size() - 1);
        for (auto part = static_cast<std::size_t>(shares.from * parts); part + 1 < views.size(); ++part) {
            const auto first = static_cast<double>(part);
            const Interval own = Interval{}.within({shares.from * parts - first, shares.to * parts - first});
            if (own.is_empty()) return;
            visit(Streak(views[part], position_at(first / parts), views[part + 1], position_at((first + 1) / parts),
                         radius_),
                  own, 1 / parts);
        }
    }

private:
    Vec3 position_at(double share) const { return position_ + velocity_ * exposure_.time_at(share); }

    const Exposure& exposure_;
    Vec3 position_, velocity_;
    double radius_;
};

}  // namespace mote
