#pragma once

#include <array>
#include <string_view>

#include "core/simd/float4.hpp"

namespace mote {

/// How a sprite's colour combines with what lies behind it.
enum class BlendMode { add, over, premultiplied, multiply, subtract, negate };

constexpr auto choice_names(BlendMode /*tag*/) {
    return std::to_array<std::string_view>({"add", "over", "premultiplied", "multiply", "subtract", "negate"});
}

constexpr bool occludes(BlendMode blend) { return blend == BlendMode::over || blend == BlendMode::premultiplied; }

/// Blends `source`, which is premultiplied RGBA, onto `behind`.
inline Float4 apply_blend(BlendMode blend, Float4 source, Float4 behind) {
    constexpr Float4 color_only{1, 1, 1, 0};
    const float a = source[3];
    if (blend == BlendMode::add) return behind + source * color_only;
    if (occludes(blend)) return source + behind * (1 - a);
    if (blend == BlendMode::multiply) return behind + behind * (source - a) * color_only;
    if (blend == BlendMode::subtract) return max(behind - source * color_only, Float4{});
    return behind + (a - abs(a * (1 - behind) - source) - a * behind) * color_only;
}

}  // namespace mote
