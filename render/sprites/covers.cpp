#include "render/sprites/covers.hpp"

#include "core/kernel.hpp"
#include "render/sprites/fragment.hpp"

namespace mote {
namespace {

Bounds bounds_of(const Disc& disc) { return Bounds::around({disc.x, disc.y, 0}, Vec3::all(reach_of(disc))); }

[[gnu::flatten]] TileBins::Cover cover_of(const Stage& stage, const Sprite& sprite, int& passes) {
    if (!sprite.shows()) return {};
    const View& view = stage.exposure.centre();
    const Way way = sprite.way();
    const Disc centre = way.centre();
    const double travel = way.travel();
    Bounds bounds;
    if (centre.depth >= near_distance) {
        bounds = bounds_of(centre);
        passes = sprite.passes_wanted(centre, travel);
    }
    if (travel >= least_travel) {
        way.for_each_streak({}, [&](const Streak& streak, const Interval& /*own*/, double /*share*/) {
            const Interval seen = streak.within({0, 0, 1.0 * view.width, 1.0 * view.height});
            if (seen.is_empty()) return;
            bounds.add(bounds_of(streak.at(seen.from)));
            bounds.add(bounds_of(streak.at(seen.to)));
        });
    }
    return TileBins::Cover::of(bounds, view.width, view.height);
}

/// The pixels around a few discs, from the opening of the shutter to its closing, cut to just beyond the picture.
struct Extents {
    using Numbers = std::array<float, TileBins::most_at_once>;

    Numbers left, right, top, bottom;
    Numbers radius;  ///< The largest; infinite for one that comes too near the lens.
};

/// A few vectors by axis, since SSE2 cannot load triples into its lanes.
struct ByAxis {
    Extents::Numbers x, y, z;

    void fill(const Vec3f* vectors, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            x[i] = vectors[i].x;
            y[i] = vectors[i].y;
            z[i] = vectors[i].z;
        }
    }
    Vec3 operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// Under a camera that stands still. `velocities` are only read if it `Blurs`.
template <bool Blurs>
MOTE_KERNEL void find_extents(const View view, double half_shutter, std::span<const Vec3f> positions,
                              const Vec3f* velocities, const float* radii, Extents& extents) {
    const auto within = [](double pixel, int size) {
        return static_cast<float>(lesser(greater(pixel, -1.0), size + 1.0));
    };
    const std::size_t count = positions.size();
    ByAxis position;
    ByAxis velocity;
    position.fill(positions.data(), count);
    if (Blurs) velocity.fill(velocities, count);
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 travel = Blurs ? velocity[i] * half_shutter : Vec3{};
        const Disc a = disc_of(view, Blurs ? position[i] - travel : position[i], radii[i]);
        const Disc b = Blurs ? disc_of(view, position[i] + travel, radii[i]) : a;
        extents.left[i] = within(lesser(a.x - reach_of(a), b.x - reach_of(b)), view.width);
        extents.right[i] = within(greater(a.x + reach_of(a), b.x + reach_of(b)), view.width);
        extents.top[i] = within(lesser(a.y - reach_of(a), b.y - reach_of(b)), view.height);
        extents.bottom[i] = within(greater(a.y + reach_of(a), b.y + reach_of(b)), view.height);
        extents.radius[i] =
            static_cast<float>(lesser(a.depth, b.depth) < near_distance ? infinity : greater(a.radius, b.radius));
    }
}

}  // namespace

// Most are discs too small to want passes, on short ways, for which the box around both ends is as good as any.
int find_covers(const Stage& stage, const SpriteSet& set, std::size_t first, std::span<TileBins::Cover> covers) {
    const Frame& frame = stage.frame;
    const View& view = stage.exposure.centre();
    const double half_shutter = stage.exposure.half_shutter();
    const bool has_extents = set.billboards == nullptr && !stage.exposure.camera_moves();
    Extents extents;
    if (has_extents)
        (half_shutter > 0
             ? find_extents<true>
             : find_extents<false>)(view, half_shutter, std::span(frame.position).subspan(first, covers.size()),
                                    half_shutter > 0 ? &frame.velocity[first] : nullptr, &frame.radius[first], extents);
    const bool may_want_passes = hides(set.style->blend) && (half_shutter > 0 || stage.exposure.has_aperture());
    const float plain_radius = may_want_passes ? 0.99F * Sprite::least_radius_for_passes : 1e6F;

    int most_passes = 1;
    for (std::size_t i = 0; i < covers.size(); ++i) {
        const Sprite sprite(stage, set, first + i);
        if (has_extents && extents.radius[i] < plain_radius &&
            lesser(extents.right[i] - extents.left[i], extents.bottom[i] - extents.top[i]) < Tile::side) {
            covers[i] = sprite.shows() ? TileBins::Cover::of(extents.left[i], extents.right[i], extents.top[i],
                                                             extents.bottom[i], view.width, view.height)
                                       : TileBins::Cover{};
            continue;
        }
        int passes = 1;
        covers[i] = cover_of(stage, sprite, passes);
        if (covers[i].row_end > 0) most_passes = greater(most_passes, passes);
    }
    return most_passes;
}

}  // namespace mote
