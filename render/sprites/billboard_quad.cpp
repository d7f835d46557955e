#include "render/sprites/billboard_quad.hpp"

namespace mote {
namespace {

/// One of a quad's two coordinates, which runs from −1 to 1 between its edges.
struct QuadAxis {
    Vec3 gradient;    // The change in this coordinate per pixel.
    double softness;  // The half width of the filter, in this coordinate.

    QuadAxis(const Vec3& own, const Vec3& other, double pixels)
        : gradient(Vec3{other.y, -other.x, 0} / cross(own, other).z), softness(pixels * length(gradient)) {}

    /// Narrows a row's range of x, measured from the quad's centre, to where this coordinate allows any coverage.
    void clip(double y, double& low, double& high) const {
        const double a = (-1 - softness - gradient.y * y);
        const double b = (1 + softness - gradient.y * y);
        if (std::abs(gradient.x) < 1e-12) {
            if (a > 0 || b < 0) high = low;
            return;
        }
        low = max(low, min(a / gradient.x, b / gradient.x));
        high = min(high, max(a / gradient.x, b / gradient.x));
    }
};

}  // namespace

void splat_quad(const Tile& tile, const BillboardQuad& quad, const ScreenDisc& disc, float weight,
                SplatBuffer<Float4>& texels) {
    const double softness = filter_half_width(disc.coc_radius);
    const QuadAxis u(quad.right * disc.radius, quad.down * disc.radius, softness);
    const QuadAxis v(quad.down * disc.radius, quad.right * disc.radius, softness);
    const double spacing = max(u.softness * quad.texture->width(), v.softness * quad.texture->height()) / 2;
    const MipMap::LevelPair level = quad.texture->levels_for(spacing);
    const MipMap::LevelPair next = quad.next->levels_for(spacing);
    const Float4 sharpness = static_cast<float>(1 / u.softness) * Float4{1, 1, 0, 0} +
                             static_cast<float>(1 / v.softness) * Float4{0, 0, 1, 1};

    const double height =
        disc.radius * (std::abs(quad.right.y) * (1 + u.softness) + std::abs(quad.down.y) * (1 + v.softness));
    const PixelSpan rows(disc.y, height, tile.top, tile.bottom);
    for (int y = rows.begin; y < rows.end; ++y) {
        const double down = y + 0.5 - disc.y;
        double low = tile.left - disc.x;
        double high = tile.right - disc.x;
        u.clip(down, low, high);
        v.clip(down, low, high);
        if (!(low < high)) continue;
        const PixelSpan columns(disc.x + (low + high) / 2, (high - low) / 2, tile.left, tile.right);
        Float4* const row = texels.touch_row(y - tile.top, columns.begin - tile.left, columns.end - tile.left);
        for (int x = columns.begin; x < columns.end; ++x) {
            const Vec3 offset{x + 0.5 - disc.x, down, 0};
            const auto across = static_cast<float>(dot(u.gradient, offset));
            const auto along = static_cast<float>(dot(v.gradient, offset));
            const Float4 edges = tent_cdf(Float4{across + 1, across - 1, along + 1, along - 1} * sharpness);
            Float4 texel = level.at((across + 1) / 2, (along + 1) / 2);
            if (quad.crossfade_weight > 0)
                texel = lerp(texel, next.at((across + 1) / 2, (along + 1) / 2), quad.crossfade_weight);
            row[x - tile.left] += texel * (weight * (edges[0] - edges[1]) * (edges[2] - edges[3]));
        }
    }
}

}  // namespace mote
