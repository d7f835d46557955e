#pragma once

#include <array>
#include <optional>

#include "core/math/vec3.hpp"

namespace mote {

/// A linear Rec. 709 colour. It is a type of its own because scenes write and randomise it unlike a vector.
struct Color {
    Vec3 rgb;

    static constexpr Color grey(double level) { return {Vec3::all(level)}; }
    friend bool operator==(const Color&, const Color&) = default;
};

/// The CIE x and y of an RGB space's red, green, blue and white; by default those of Rec. 709.
struct Chromaticities {
    std::array<double, 8> xy{0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

    /// Returns the chromaticities that make R, G and B stand for X, Y and Z.
    static Chromaticities of_xyz() { return {{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3}}; }
    /// Compares with a tolerance, because files round chromaticities to a few digits.
    bool is_near(const Chromaticities& other) const;
    /// Returns the three primaries in Rec. 709, with the white point adapted by the Bradford transform, or nothing if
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
