// A particle's height over a triangle and its depth inside each edge are smooth along a path, so cubics are fitted to
// them, and a fifth sample checks the fit. A contact needs the particle both inside all the edges and at the face's
// level. The sweep advances to the first time of each in turn, which is a lower bound on the time of contact.

#include "sim/colliders/batched/triangle_sweep.hpp"

namespace mote {
namespace {

/// This u stands for an event that does not happen. Infinity would turn the cubics to NaN.
constexpr double after_path = 2;

// These are in skins.
/// A particle that is lower than this has met an edge, or lies in a wedge.
constexpr double lowest_level = 0.4;
/// A particle this far beyond an edge cannot touch the triangle. It leaves the face a little farther out.
constexpr double edge_margin = 0.5;
constexpr double exit_margin = 0.625;
constexpr double root_tolerance = 1e-3;
constexpr double fit_tolerance = 1.0 / 32;

struct PathCubic {
    double c0, c1, c2, c3;

    /// The values are those at 0, 1/3, 2/3 and 1.
    static PathCubic through(double a, double b, double c, double d) {
        const double second = (c - b) - (b - a);
        const double third = ((d - c) - (c - b)) - second;
        return {a, 3 * (b - a) - 1.5 * second + third, 4.5 * (second - third), 4.5 * third};
    }

    double at(double u) const { return c0 + u * (c1 + u * (c2 + u * c3)); }
    double slope_at(double u) const { return c1 + u * (2 * c2 + 3 * u * c3); }
    PathCubic scaled(double factor, double added) const {
        return {c0 * factor + added, c1 * factor, c2 * factor, c3 * factor};
    }

    /// Returns the first u, from `from` to 1, at which the cubic is 0 or less, or else `after_path`. If it cannot be
    /// found to within `tolerance` of 0, an earlier u is returned.
    double first_root(double from, double tolerance) const {
        // The turning points divide the range into three parts, in each of which the cubic only rises or only falls.
        const double q = -(c2 + std::copysign(std::sqrt(max(c2 * c2 - 3 * c3 * c1, 0.0)), c2));
        const auto clamped = [](double u, double low, double high) { return min(max(u, low), high); };
        const double one = clamped(q / (3 * c3), from, 1);
        const double other = clamped(c1 / q, from, 1);
        const double early = min(one, other);
        const double late = max(one, other);
        const double at_early = at(early);
        const double by_late = min(at_early, at(late));
        const double later_low = by_late <= 0 ? early : late;
        const double later_high = by_late <= 0 ? late : 1;
        const double low = at_early <= 0 ? from : later_low;
        const double high = at_early <= 0 ? early : later_high;

        // A parabola through that part gives the first guess, which Newton's method refines.
        ArcHeight parabola{at(low), 2 * at((low + high) / 2) - (at(low) + at(high)) / 2, at(high)};
        const auto refined = [&](double u) { return clamped(u - at(u) / slope_at(u), low, high); };
        const double root = refined(refined(low + (high - low) * parabola.solve_descent(0, 0, 1)));
        const double found = std::abs(at(root)) <= tolerance ? root : low;
        const double within = min(by_late, at(1)) <= 0 ? found : after_path;
        return min(at(from), 1 - from) <= 0 ? from : within;
    }
};

/// A path as a triangle sees it, in metres.
class RelativePath {
public:
    RelativePath(const TriangleSweepBatch& all, std::size_t i, const MeshMotion& motion) {
        HermitePath path = all.paths[i];
        AffineFace first = all.triangles.face_at(i, motion, path.begin);
        const Vec3 altitudes = Vec3::all(1) / first.barycentric_slopes();
        struct Sample {
            double height;
            Vec3 depth;
        };
        const auto sample = [&](double u) {
            AffineFace face = all.triangles.face_at(i, motion, path.time_at(u));
            return Sample{face.height_of(path.at(u)), face.barycentrics(path.at(u)) * altitudes};
        };
        Sample a{first.height_of(path.start), first.barycentrics(path.start) * altitudes};
        Sample b = sample(1.0 / 3);
        Sample c = sample(2.0 / 3);
        Sample d = sample(1);
        Sample middle = sample(0.5);
        height = PathCubic::through(a.height, b.height, c.height, d.height);
        x_ = PathCubic::through(a.depth.x, b.depth.x, c.depth.x, d.depth.x);
        y_ = PathCubic::through(a.depth.y, b.depth.y, c.depth.y, d.depth.y);
        z_ = PathCubic::through(a.depth.z, b.depth.z, c.depth.z, d.depth.z);
        skin = skin_at(path.start, first.normal());
        const Vec3 miss = abs(Vec3{x_.at(0.5), y_.at(0.5), z_.at(0.5)} - middle.depth);
        misfit = std::abs(height.at(0.5) - middle.height) + (miss.x + miss.y + miss.z) / 8;
    }

    /// Returns the depth inside the nearest edge.
    double depth_at(double u) const { return min(x_.at(u), min(y_.at(u), z_.at(u))); }
    /// Returns the latest, and the earliest, of the first times at which `factor` × depth + `added` falls to 0 for each
    /// edge.
    std::pair<double, double> edge_times(double factor, double added, double from) const {
        const double tolerance = root_tolerance * skin;
        const Vec3 times{x_.scaled(factor, added).first_root(from, tolerance),
                         y_.scaled(factor, added).first_root(from, tolerance),
                         z_.scaled(factor, added).first_root(from, tolerance)};
        return {max_component(times), min_component(times)};
    }

    PathCubic height{};
    double skin = 0;
    double misfit = 0;  ///< This is NaN for a triangle of no area.

private:
    PathCubic x_{}, y_{}, z_{};
};

MOTE_KERNEL void sweep_triangles(MeshMotion motion, TriangleSweepBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        RelativePath path(all, i, motion);
        const double skin = path.skin;
        const double radius = all.paths.radius[i];
        const double tolerance = root_tolerance * skin;
        const double is_support = all.is_support[i];
        const double outside = -(radius + edge_margin * skin);
        // One search serves for both leaving the supporting triangle and coming over another.
        auto [entry, exit] = path.edge_times(2 * is_support - 1, is_support > 0 ? exit_margin * skin : outside, 0);
        const double exit_height = std::abs(path.height.at(exit)) - radius;
        const double exits = truth_of(std::abs(path.depth_at(exit) + exit_margin * skin) <= 2 * tolerance) *
                             truth_of(std::abs(exit_height - skin) < (1 - lowest_level) * skin);

        // The level is a little below a particle that has just bounced from it.
        const double side = std::copysign(1.0, path.height.at(entry));
        const double above = side * path.height.at(entry) - radius;
        const double level = max(min(stopping_level * skin, above - 2 * tolerance), lowest_level * skin);
        PathCubic gap = path.height.scaled(side, -(radius + level));
        const double contact = gap.first_root(entry, tolerance);
        const double hits = truth_of(contact > entry) * truth_of(path.depth_at(contact) >= 0) *
                            truth_of(std::abs(gap.at(contact)) <= tolerance);
        const double doubt = path.edge_times(-1, outside, contact).first;

        const double fits = truth_of(path.misfit < fit_tolerance * skin);
        const double of_other = hits > 0 ? contact : doubt;
        all.u[i] = fits > 0 ? (is_support > 0 ? exit : of_other) : 0;
        all.is_certain[i] = fits * (is_support > 0 ? exits : hits);
    }
}

}  // namespace

void TriangleSweepBatch::solve_all(const MeshMotion& motion) { sweep_triangles(motion, *this); }

}  // namespace mote
