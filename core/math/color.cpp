#include "core/math/color.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>

#include "core/math/portable_math.hpp"

namespace mote {
namespace {

Eigen::Vector3d white_of(const Chromaticities& chromaticities) {
    const double x = chromaticities.xy[6];
    const double y = chromaticities.xy[7];
    return {x / y, 1, (1 - x - y) / y};
}

Eigen::Matrix3d rgb_to_xyz(const Chromaticities& chromaticities = {}) {
    Eigen::Matrix3d columns;
    for (std::size_t i = 0; i < 3; ++i) {
        const double x = chromaticities.xy[2 * i];
        const double y = chromaticities.xy[2 * i + 1];
        // Each column is scaled afterward, so a primary without luminance needs no division.
        const double scale = y > 0 ? y : 1;
        columns.col(static_cast<Eigen::Index>(i)) << x / scale, y / scale, (1 - x - y) / scale;
    }
    return columns * (columns.inverse() * white_of(chromaticities)).asDiagonal();
}

/// The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley 2013, "Simple analytic
/// approximations to the CIE XYZ color matching functions".
Eigen::Vector3d cie_1931_observer(double nanometres) {
    const auto lobe = [&](double peak, double left, double right) {
        return portable::exp(-square((nanometres - peak) * (nanometres < peak ? left : right)) / 2);
    };
    return {
        0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.0490, 0.0382),
        0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
        1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725)};
}

}  // namespace

bool Chromaticities::is_near(const Chromaticities& other) const {
    return std::ranges::equal(xy, other.xy, [](double a, double b) { return std::abs(a - b) < 5e-4; });
}

std::optional<std::array<Vec3, 3>> Chromaticities::in_rec709() const {
    Eigen::Matrix3d cones;
    cones << 0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296;
    // XYZ values are absolute, so they have no white to adapt.
    const Eigen::Vector3d gains =
        (cones * white_of({})).cwiseQuotient(cones * white_of(is_near(of_xyz()) ? Chromaticities{} : *this));
    const Eigen::Matrix3d matrix =
        rgb_to_xyz().inverse() * cones.inverse() * gains.asDiagonal() * cones * rgb_to_xyz(*this);
    if (!matrix.allFinite() || matrix.cwiseAbs().maxCoeff() > 1e3) return std::nullopt;
    const auto column = [&](int i) { return Vec3{matrix(0, i), matrix(1, i), matrix(2, i)}; };
    return std::array{column(0), column(1), column(2)};
}

double srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : portable::pow((encoded + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * portable::pow(linear, 1 / 2.4) - 0.055;
}

Color black_body(double kelvin) {
    constexpr double second_radiation_constant = 1.438777e7;  // nm·K
    Eigen::Vector3d xyz = Eigen::Vector3d::Zero();
    for (int step = 380; step <= 780; ++step) {
        const double nm = step;
        const double planck =
            1 / (square(square(nm)) * nm * (portable::exp(second_radiation_constant / (nm * kelvin)) - 1));
        xyz += planck * cie_1931_observer(nm);
    }
    const Eigen::Vector3d linear = (rgb_to_xyz().inverse() * xyz).cwiseMax(0);
    const Vec3 rgb{linear.x(), linear.y(), linear.z()};
    return {rgb / luminance(rgb)};
}

double luminance(const Vec3& rgb) { return dot(rgb, {0.2126, 0.7152, 0.0722}); }

}  // namespace mote
