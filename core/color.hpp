#pragma once

#include "core/vec3.hpp"

namespace mote {

/// Linear Rec. 709. A type of its own, because scenes spell and randomise it unlike a vector.
struct Color {
    Vec3 rgb;

    static constexpr Color grey(double level) { return {Vec3::all(level)}; }
    friend bool operator==(const Color&, const Color&) = default;
};

/// Decodes one sRGB channel, from 0 to 1.
double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

/// The colour of a black body, at luminance 1. Below about 1900 K it lies outside Rec. 709, and
/// its negative blue is dropped.
Color black_body(double kelvin);

double luminance(const Vec3& rgb);

}  // namespace mote
