#include "render/sprites/mip_map.hpp"

#include "core/math/hash.hpp"
#include "core/math/portable_math.hpp"

namespace mote {
namespace {

/// Halves the width by area, so that an odd size keeps its mean too, and swaps rows for columns.
Bitmap halved_and_transposed(const Bitmap& source) {
    Bitmap result = Bitmap::blank(source.height, (source.width + 1) / 2);
    const double span = static_cast<double>(source.width) / result.height;
    for (int y = 0; y < source.height; ++y) {
        for (int x = 0; x < result.height; ++x) {
            for (auto from = static_cast<int>(x * span); from < source.width && from < (x + 1) * span; ++from) {
                const double overlap = min(from + 1.0, (x + 1) * span) - max(1.0 * from, x * span);
                result.at(y, x) += source.at(from, y) * static_cast<float>(overlap / span);
            }
        }
    }
    return result;
}

double smoothstep_unit(double x) {
    x = min(max(x, 0.0), 1.0);
    return smoothstep(x);
}

/// Value noise in octaves, from about −1 to 1.
double fbm_value_noise(double x, double y, int seed) {
    double sum = 0;
    for (int octave = 0; octave < 5; ++octave) {
        const double u = (x + 2) * (2 << octave) + 0.37 * octave;
        const double v = (y + 2) * (2 << octave) + 0.61 * octave;
        const auto corner = [&](int right, int down) {
            const auto key =
                static_cast<std::uint32_t>(static_cast<int>(u) + right + 1024 * (static_cast<int>(v) + down));
            return mix_bits(key + mix_bits(static_cast<std::uint32_t>(8 * seed + octave + 1))) * 0x1p-31 - 1;
        };
        const double across = smoothstep_unit(u - std::floor(u));
        sum += lerp(lerp(corner(0, 0), corner(1, 0), across), lerp(corner(0, 1), corner(1, 1), across),
                    smoothstep_unit(v - std::floor(v))) *
               portable::pow(0.58, octave + 1);
    }
    return sum;
}

/// `shade(x, y)` gives a grey and an alpha, over the square from −1 to 1.
template <class Shade>
Bitmap make_procedural_bitmap(int side, Shade shade) {
    Bitmap bitmap = Bitmap::blank(side, side);
    for_each_cell({}, {side - 1, side - 1, 0}, [&](const Vec3i& texel) {
        const auto [grey, alpha] = shade((2 * texel.x + 1.0) / side - 1, (2 * texel.y + 1.0) / side - 1);
        bitmap.at(texel.x, texel.y) =
            with_alpha(Vec3::all(grey * alpha).template as<float>(), static_cast<float>(alpha));
    });
    return bitmap;
}

}  // namespace

MipMap::MipMap(Bitmap bitmap) {
    levels_.push_back(std::move(bitmap));
    while (levels_.back().pixels.size() > 1)
        levels_.push_back(halved_and_transposed(halved_and_transposed(levels_.back())));
}

MipMap::LevelPair MipMap::levels_for(double texels) const {
    const auto last = static_cast<double>(levels_.size() - 1);
    const double level = texels > 1 ? min(portable::log(texels) * std::numbers::log2e, last) : 0;
    const auto finer = static_cast<std::size_t>(level);
    return {&levels_[finer], &levels_[min(finer + 1, levels_.size() - 1)],
            static_cast<float>(level - std::floor(level))};
}

Bitmap soft_texture() {
    return make_procedural_bitmap(128, [](double x, double y) {
        const double inside = max(1 - x * x - y * y, 0.0);
        return std::pair(1.0, inside * inside * inside);
    });
}

Bitmap smoke_texture(int variant) {
    const auto thickness = [&](double x, double y) {
        const double inside = 1 - std::sqrt(x * x + y * y);
        return smoothstep_unit(inside * 4) *
               smoothstep_unit(1.25 * inside - 0.1 + 0.55 * fbm_value_noise(x, y, variant));
    };
    return make_procedural_bitmap(192, [&](double x, double y) {
        const double here = thickness(x, y);
        return std::pair(min(0.86 + 0.6 * (here - thickness(x, y - 0.08)), 1.0), 0.9 * here);
    });
}

}  // namespace mote
