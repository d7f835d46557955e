#include "render/sprites/screen_disc.hpp"

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// The wider of the disc and its blur gives the radius, and the narrower softens the edge.
MOTE_KERNEL void splat_large_disc(const Tile& tile, const ScreenDisc& disc, float weight,
                                  SplatBuffer<float>& coverage) {
    const double wider = max(disc.radius, std::abs(disc.coc_radius));
    const double softness = filter_half_width(min(disc.radius, std::abs(disc.coc_radius)));
    // Softening a round edge adds π times the tent's variance to the area.
    const double radius = std::sqrt(square(wider) - square(softness) / 6);
    const auto height = static_cast<float>(weight * square(disc.radius / wider));
    const double reach = radius + softness;
    const PixelSpan rows(disc.y, reach, tile.top, tile.bottom);
    for (int y = rows.begin; y < rows.end; ++y) {
        const double down = square(y + 0.5 - disc.y);
        const PixelSpan columns(disc.x, std::sqrt(max(square(reach) - down, 0.0)), tile.left, tile.right);
        if (columns.begin == columns.end) continue;
        const int begin = (columns.begin - tile.left) / 8 * 8;
        const int end = (columns.end - tile.left + 7) / 8 * 8;
        float* const row = coverage.touch_row(y - tile.top, begin, end);
        for (int x = begin; x < end; x += 8) {
            Float8 distance =
                square(lane_indices() + static_cast<float>(tile.left + x + 0.5 - disc.x)) + static_cast<float>(down);
            for (int lane = 0; lane < 8; ++lane) distance[lane] = std::sqrt(distance[lane]);
            auto sum = load_packet<Float8>(row + x);
            sum += height * tent_cdf((static_cast<float>(radius) - distance) * static_cast<float>(1 / softness));
            store_packet(row + x, sum);
        }
    }
}

}  // namespace

void splat_disc(const Tile& tile, const ScreenDisc& disc, float weight, SplatBuffer<float>& coverage) {
    if (!disc.is_small()) return splat_large_disc(tile, disc, weight, coverage);
    SmallDisc(disc).for_each_covered(tile, [&](std::size_t pixel_index, float share) {
        const auto column = static_cast<int>(pixel_index % Tile::side);
        coverage.touch_row(static_cast<int>(pixel_index / Tile::side), column, column + 1)[column] += weight * share;
    });
}

}  // namespace mote
