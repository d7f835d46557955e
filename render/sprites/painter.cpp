#include "render/sprites/painter.hpp"

#include "core/kernel.hpp"

namespace mote {
namespace {

/// A billboard's picture is blurred by this many copies across the lens.
constexpr int lens_copies = 34;

/// How many stamps make a streak look continuous, if they may be `fineness` of a radius apart.
int stamp_count(const Disc& first, const Disc& last, double fineness) {
    const double travel =
        std::sqrt(square(last.x - first.x) + square(last.y - first.y)) + std::abs(last.radius - first.radius);
    const auto spacing = [&](const Disc& disc) {
        const double blur = std::abs(disc.confusion);
        return greater(softness_of(lesser(disc.radius, blur)) * 0.6, fineness * greater(disc.radius, blur));
    };
    // Equal times are unequal distances when the depth changes.
    const double unevenness = greater(first.depth, last.depth) / lesser(first.depth, last.depth);
    const double wanted = travel * unevenness / lesser(spacing(first), spacing(last));
    // A particle that passes through the lens would ask for thousands of discs the size of the picture.
    const double affordable = greater(16.0, 3e7 / square(greater(reach_of(first), reach_of(last)) + 30));
    return 1 + static_cast<int>(lesser(wanted, affordable));
}

/// As seen through one of `count` parts of the lens.
Disc through_part_of_lens(Disc disc, int index, int count) {
    const LensPoint lens = LensPoint::seed(index, count);
    // Each part keeps enough blur to overlap the next, and they draw together to make up for it.
    const double kept = lesser(0.5, 2 / std::sqrt(count));
    const double spread = std::sqrt(1 - square(kept));
    disc.x += disc.confusion * spread * lens.x;
    disc.y -= disc.confusion * spread * lens.y;
    disc.confusion *= kept;
    return disc;
}

/// Blends the first set's fragments for as long as they are still discs that fit a patch, and returns how many.
template <Blend Mode>
MOTE_KERNEL std::size_t blend_patches(std::span<const Fragment> fragments, const Tile& tile, Canvas& canvas) {
    std::size_t count = 0;
    for (const Fragment& fragment : fragments) {
        if (fragment.set != fragments.front().set || fragment.pieces > 0) break;
        const SmallDisc disc(fragment.disc());
        if (!disc.fits_patch() || !canvas.try_to_blend<Mode>(disc.patch(tile), fragment.source, fragment.depth)) break;
        ++count;
    }
    return count;
}

}  // namespace

/// Calls `stamp(disc, its number, its share of the pass)` for a multiple of `multiple` discs. They are
/// laid out along all of the streak that is seen, so that tiles agree on them.
template <class Stamp>
void SpritePainter::for_each_stamp(const Fragment& fragment, const Pass& pass, double fineness, int multiple,
                                   Stamp stamp) const {
    const bool cuts_lens =
        fragment.takes_passes && pass.count > 1 && fragment.confusion != 0 && Sprite::is_cut_by_lens(fragment.disc());
    const auto in_pass = [&](const Disc& disc) {
        return cuts_lens ? through_part_of_lens(disc, pass.index * 37 % pass.count, pass.count) : disc;
    };
    if (fragment.pieces == 0) {
        for (int i = 0; i < multiple; ++i) stamp(in_pass(fragment.disc()), i, 1.0 / multiple);
        return;
    }
    const View& view = stage_.exposure.centre();
    const PixelRect picture{0, 0, 1.0 * view.width, 1.0 * view.height};
    const PixelRect rect{1.0 * tile_.left, 1.0 * tile_.top, 1.0 * tile_.right, 1.0 * tile_.bottom};
    const Interval shares =
        Interval{}.part(pass.index, pass.count).within(Interval{}.part(fragment.piece, fragment.pieces));
    if (shares.is_empty()) return;
    const Way way = Sprite(stage_, stage_.sprites[fragment.set], fragment.particle).way();
    way.for_each_streak(shares, [&](const Streak& streak, const Interval& own, double share) {
        const Interval here = streak.within(rect).within(own);
        if (here.is_empty()) return;
        const Interval seen = streak.within(picture).within(own);
        const int count =
            (stamp_count(streak.at(seen.from), streak.at(seen.to), fineness) + multiple - 1) / multiple * multiple;
        const double spacing = seen.length() / count;
        const int end = lesser(count, static_cast<int>((here.to - seen.from) / spacing) + 1);
        for (int i = static_cast<int>((here.from - seen.from) / spacing); i < end; ++i)
            stamp(in_pass(streak.at(seen.from + (i + 0.5) * spacing)), i, spacing * share * pass.count);
    });
}

void SpritePainter::paint(std::span<const Fragment> fragments, const Pass& pass) {
    while (!fragments.empty()) {
        const SpriteSet& set = stage_.sprites[fragments.front().set];
        std::size_t done = 0;
        // The commonest modes get loops of their own.
        if (set.billboards == nullptr && fragments.front().pieces == 0) {
            if (set.style->blend == Blend::over) done = blend_patches<Blend::over>(fragments, tile_, canvas_);
            if (set.style->blend == Blend::add) done = blend_patches<Blend::add>(fragments, tile_, canvas_);
        }
        if (done == 0) paint_one(fragments[done++], pass);
        fragments = fragments.subspan(done);
    }
}

[[gnu::flatten]] void SpritePainter::paint_one(const Fragment& fragment, const Pass& pass) {
    const SpriteSet& set = stage_.sprites[fragment.set];
    if (set.billboards != nullptr) return paint_quad(fragment, pass);
    const auto blend_small = [&]<Blend Mode>() {
        SmallDisc(fragment.disc()).for_each_covered(tile_, [&](std::size_t place, float coverage) {
            canvas_.blend(place, Mode, fragment.source * coverage, fragment.depth, set.plane);
        });
    };
    if (fragment.pieces == 0 && fragment.disc().is_small()) {
        if (set.style->blend == Blend::over) return blend_small.operator()<Blend::over>();
        if (set.style->blend == Blend::add) return blend_small.operator()<Blend::add>();
    }
    paint_discs(fragment, pass, 1, fragment.source);
}

/// `scale` is of the radius.
[[gnu::noinline]] void SpritePainter::paint_discs(const Fragment& fragment, const Pass& pass, double scale,
                                                  Float4 source) {
    for_each_stamp(fragment, pass, 1.0 / 16, 1, [&](Disc disc, int /*number*/, double share) {
        disc.radius *= scale;
        stamp_disc(tile_, disc, static_cast<float>(share), coverage_);
    });
    const SpriteSet& set = stage_.sprites[fragment.set];
    coverage_.drain([&](std::size_t place, float coverage) {
        if (coverage > 0)
            canvas_.blend(place, set.style->blend, source * lesser(coverage, 1.0F), fragment.depth, set.plane);
    });
}

int SpritePainter::band_at(std::size_t place, const Vec3& position, const Quad& quad, int bands) const {
    const View& view = stage_.exposure.centre();
    const Vec3i pixel = tile_.pixel_at(place);
    const Ray ray = view.ray_through(pixel.x + 0.5, pixel.y + 0.5);
    const double distance = dot(quad.normal, position - ray.origin) / dot(quad.normal, ray.direction);
    if (!(distance > 0)) return bands - 1;
    const double beyond = dot(ray.at(lesser(distance, 1e12)) - position, view.forward);
    return static_cast<int>(lesser(greater((beyond / quad.lean + 1) / 2 * bands, 0.0), bands - 1.0));
}

[[gnu::noinline]] void SpritePainter::paint_quad(const Fragment& fragment, const Pass& pass) {
    const SpriteSet& set = stage_.sprites[fragment.set];
    const Sprite sprite(stage_, set, fragment.particle);
    const Quad quad = sprite.quad();
    if (!(quad.area() > 1e-9)) return;
    const double size = fragment.radius * greater(length(quad.right), length(quad.down));
    const double blur = std::abs(fragment.confusion);
    // No shape is left to see, so a disc of the same light will do.
    if (size < greater(0.7, blur / 2)) {
        if (fragment.band == 0)
            paint_discs(fragment, pass, std::sqrt(quad.area() / pi), quad.colored(quad.mean_texel()));
        return;
    }

    const double narrowest = quad.area() / 4 / greater(length(quad.right), length(quad.down));
    const bool is_blurred = blur > greater(1.0, size / 4) && !(fragment.takes_passes && pass.count > 1);
    const int copies = is_blurred ? lens_copies : 1;
    for_each_stamp(fragment, pass, narrowest / 12, copies, [&](const Disc& disc, int number, double share) {
        stamp_quad(tile_, quad, copies > 1 ? through_part_of_lens(disc, number * 5 % copies, copies) : disc,
                   static_cast<float>(share), texels_);
    });
    texels_.drain([&](std::size_t place, Float4 texel) {
        if (fragment.bands > 1 && band_at(place, sprite.position(), quad, fragment.bands) != fragment.band) return;
        canvas_.blend(place, set.style->blend, quad.colored(texel / greater(texel[3], 1.0F)), fragment.depth,
                      set.plane);
    });
}

}  // namespace mote
