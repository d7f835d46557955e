#include "render/sprites/tile_ranges.hpp"

#include "core/simd/kernel.hpp"
#include "render/sprites/sprite.hpp"

namespace mote {
namespace {

Bounds bounds_of(const ScreenDisc& disc) {
    return Bounds::around({disc.x, disc.y, 0}, Vec3::all(bounding_radius(disc)));
}

[[gnu::flatten]] TileBins::TileRange tile_range_of(const RenderScene& scene, const Sprite& sprite, int& passes) {
    if (!sprite.is_visible()) return {};
    const CameraView& view = scene.shutter.centre();
    const MotionPath motion_path = sprite.motion_path();
    const ScreenDisc centre = motion_path.centre();
    const double travel = motion_path.travel();
    Bounds bounds;
    if (centre.depth >= near_clip) {
        bounds = bounds_of(centre);
        passes = sprite.passes_wanted(centre, travel);
    }
    if (travel >= min_streak_length) {
        motion_path.for_each_streak({}, [&](const Streak& streak, const TimeInterval& /*own*/, double /*share*/) {
            const TimeInterval seen = streak.within({0, 0, 1.0 * view.width, 1.0 * view.height});
            if (seen.is_empty()) return;
            bounds.add(bounds_of(streak.at(seen.from)));
            bounds.add(bounds_of(streak.at(seen.to)));
        });
    }
    return TileBins::TileRange::of(bounds, view.width, view.height);
}

/// The pixel bounds of a batch of discs over the whole shutter interval, clamped to just beyond the image.
struct ScreenBoundsBatch {
    using Floats = std::array<float, TileBins::max_batch>;

    Floats left, right, top, bottom;
    Floats radius;  ///< Each disc's largest radius; infinite for one that comes too near the lens.
};

/// A batch of vectors stored by axis, since SSE2 cannot load triples into its lanes.
struct Vec3Batch {
    ScreenBoundsBatch::Floats x, y, z;

    void fill(const Vec3f* vectors, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            x[i] = vectors[i].x;
            y[i] = vectors[i].y;
            z[i] = vectors[i].z;
        }
    }
    Vec3 operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// The camera must be still. `velocities` is read only if `HasMotionBlur` is true.
template <bool HasMotionBlur>
MOTE_KERNEL void find_screen_bounds(const CameraView view, double half_shutter, std::span<const Vec3f> positions,
                                    const Vec3f* velocities, const float* radii, ScreenBoundsBatch& screen_bounds) {
    const auto within = [](double pixel, int size) { return static_cast<float>(min(max(pixel, -1.0), size + 1.0)); };
    const std::size_t count = positions.size();
    Vec3Batch position;
    Vec3Batch velocity;
    position.fill(positions.data(), count);
    if (HasMotionBlur) velocity.fill(velocities, count);
    MOTE_IVDEP
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 travel = HasMotionBlur ? velocity[i] * half_shutter : Vec3{};
        const ScreenDisc a = project_sphere(view, HasMotionBlur ? position[i] - travel : position[i], radii[i]);
        const ScreenDisc b = HasMotionBlur ? project_sphere(view, position[i] + travel, radii[i]) : a;
        screen_bounds.left[i] = within(min(a.x - bounding_radius(a), b.x - bounding_radius(b)), view.width);
        screen_bounds.right[i] = within(max(a.x + bounding_radius(a), b.x + bounding_radius(b)), view.width);
        screen_bounds.top[i] = within(min(a.y - bounding_radius(a), b.y - bounding_radius(b)), view.height);
        screen_bounds.bottom[i] = within(max(a.y + bounding_radius(a), b.y + bounding_radius(b)), view.height);
        screen_bounds.radius[i] =
            static_cast<float>(min(a.depth, b.depth) < near_clip ? infinity : max(a.radius, b.radius));
    }
}

}  // namespace

// Most sprites are discs too small for blur passes, on short paths, so the box around both ends bounds them well.
int find_tile_ranges(const RenderScene& scene, const SpriteSet& set, std::size_t first,
                     std::span<TileBins::TileRange> tile_ranges) {
    const Frame& frame = scene.frame;
    const CameraView& view = scene.shutter.centre();
    const double half_shutter = scene.shutter.half_shutter();
    const bool has_screen_bounds = set.billboards == nullptr && !scene.shutter.camera_moves();
    ScreenBoundsBatch screen_bounds;
    if (has_screen_bounds)
        (half_shutter > 0 ? find_screen_bounds<true>
                          : find_screen_bounds<false>)(view, half_shutter,
                                                       std::span(frame.position).subspan(first, tile_ranges.size()),
                                                       half_shutter > 0 ? &frame.velocity[first] : nullptr,
                                                       &frame.radius[first], screen_bounds);
    const bool may_want_passes = occludes(set.style->blend) && (half_shutter > 0 || scene.shutter.has_aperture());
    const float plain_radius = may_want_passes ? 0.99F * Sprite::min_radius_for_passes : 1e6F;

    int max_passes = 1;
    for (std::size_t i = 0; i < tile_ranges.size(); ++i) {
        const Sprite sprite(scene, set, first + i);
        if (has_screen_bounds && screen_bounds.radius[i] < plain_radius &&
            min(screen_bounds.right[i] - screen_bounds.left[i], screen_bounds.bottom[i] - screen_bounds.top[i]) <
                Tile::side) {
            tile_ranges[i] =
                sprite.is_visible()
                    ? TileBins::TileRange::of(screen_bounds.left[i], screen_bounds.right[i], screen_bounds.top[i],
                                              screen_bounds.bottom[i], view.width, view.height)
                    : TileBins::TileRange{};
            continue;
        }
        int passes = 1;
        tile_ranges[i] = tile_range_of(scene, sprite, passes);
        if (tile_ranges[i].row_end > 0) max_passes = max(max_passes, passes);
    }
    return max_passes;
}

}  // namespace mote
