#pragma once

#include <array>
#include <string_view>

#include "core/float4.hpp"

namespace mote {

enum class Blend { add, over, premultiplied, multiply, subtract, negate };

constexpr auto choice_names(Blend /*tag*/) {
    return std::to_array<std::string_view>({"add", "over", "premultiplied", "multiply", "subtract", "negate"});
}

constexpr bool hides(Blend blend) { return blend == Blend::over || blend == Blend::premultiplied; }

/// `source` is a × colour, and a.
inline Float4 blended(Blend blend, Float4 source, Float4 behind) {
    constexpr Float4 color_only{1, 1, 1, 0};
    const float a = source[3];
    if (blend == Blend::add) return behind + source * color_only;
    if (hides(blend)) return source + behind * (1 - a);
    if (blend == Blend::multiply) return behind + behind * (source - a) * color_only;
    if (blend == Blend::subtract) return max(behind - source * color_only, Float4{});
    return behind + (a - abs(a * (1 - behind) - source) - a * behind) * color_only;
}

}  // namespace mote
