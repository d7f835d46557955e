#pragma once

#include <array>
#include <optional>

#include "core/math/vec3.hpp"

namespace mote {

/// Linear Rec. 709. A type of its own, because scenes spell and randomise it unlike a vector.
struct Color {
    Vec3 rgb;

    static constexpr Color grey(double level) { return {Vec3::all(level)}; }
    friend bool operator==(const Color&, const Color&) = default;
};

/// The CIE x and y of an RGB space's red, green, blue and white; by default those of Rec. 709.
struct Chromaticities {
    std::array<double, 8> xy{0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

    /// Those that make R, G and B stand for X, Y and Z.
    static Chromaticities of_xyz() { return {{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3}}; }
    /// Files round them to a few digits.
    bool is_near(const Chromaticities& other) const;
    /// The Rec. 709 colours of its red, green and blue, with its white adapted by the Bradford transform. None if
    /// they span no colour space.
    std::optional<std::array<Vec3, 3>> in_rec709() const;
};

/// Decodes one sRGB channel, from 0 to 1.
double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

/// The colour of a black body, at luminance 1. Below about 1900 K it lies outside Rec. 709, and
/// its negative blue is dropped.
Color black_body(double kelvin);

double luminance(const Vec3& rgb);

}  // namespace mote
