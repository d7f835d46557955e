#pragma once

#include "core/math/portable_math.hpp"

namespace mote {

/// The coefficients that solve x″ = a − k·x′ exactly over a time h, for constant acceleration a and drag rate k. The
/// position becomes x + φ₁·v + φ₂·a and the velocity φ₀·v + φ₁·a (Hochbruck and Ostermann 2010, "Exponential
/// integrators").
struct DragDecay {
    double phi0;        ///< e^(−kh)
    double phi1;        ///< (1 − e^(−kh)) / k
    double phi2;        ///< (h − φ₁) / k
    double phi2_per_h;  ///< φ₂ / h, which is 0 and not NaN at h = 0

    /// Uses a Taylor series, for kh below 0.35, where the closed form would suffer cancellation.
    static DragDecay from_series(double h, double k) {
        const double z = k * h;
        const double second = portable::exp_phi2(-z);
        const double first = 1 - z * second;
        return {1 - z * first, h * first, h * h * second, h * second};
    }

    static DragDecay over(double h, double k) {
        const double z = k * h;
        if (z < 0.35) return from_series(h, k);
        const double phi0 = portable::exp(-z);
        const double first = (1 - phi0) / z;
        const double second = (1 - first) / z;
        return {phi0, h * first, h * h * second, h * second};
    }

    Vec3 displacement(const Vec3& velocity, const Vec3& acceleration) const {
        return phi1 * velocity + phi2 * acceleration;
    }
    Vec3 final_velocity(const Vec3& velocity, const Vec3& acceleration) const {
        return phi0 * velocity + phi1 * acceleration;
    }
};

}  // namespace mote
