#include "core/color.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

#include "core/math.hpp"

namespace mote {
namespace {

/// From the Rec. 709 primaries and the D65 white point.
Eigen::Matrix3d rgb_to_xyz() {
    const auto xyz = [](double x, double y) { return Eigen::Vector3d(x / y, 1, (1 - x - y) / y); };
    Eigen::Matrix3d primaries;
    primaries << xyz(0.64, 0.33), xyz(0.30, 0.60), xyz(0.15, 0.06);
    return primaries * (primaries.inverse() * xyz(0.3127, 0.3290)).asDiagonal();
}

/// The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley 2013, "Simple analytic
/// approximations to the CIE XYZ color matching functions".
Eigen::Vector3d observer(double nanometres) {
    const auto lobe = [&](double peak, double left, double right) {
        return portable::exp(-square((nanometres - peak) * (nanometres < peak ? left : right)) / 2);
    };
    return {
        0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.0490, 0.0382),
        0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
        1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725)};
}

}  // namespace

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
        xyz += planck * observer(nm);
    }
    const Eigen::Vector3d linear = (rgb_to_xyz().inverse() * xyz).cwiseMax(0);
    const Vec3 rgb{linear.x(), linear.y(), linear.z()};
    return {rgb / luminance(rgb)};
}

double luminance(const Vec3& rgb) { return dot(rgb, {0.2126, 0.7152, 0.0722}); }

}  // namespace mote
