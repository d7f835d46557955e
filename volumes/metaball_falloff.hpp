#pragma once

#include "core/simd/float8.hpp"
#include "volumes/metaball_settings.hpp"

namespace mote {

/// A metaball kernel as a function of u = d²/r² + bias. Both kernels are 1 at u = 1 and never rise, so
/// the nearest and farthest points of a region bound a ball's field in it.
class MetaballFalloff {
public:
    /// The kernel's value and its first two derivatives with respect to u.
    struct Derivatives {
        Float8 value, first, second;
    };

    explicit MetaballFalloff(const MetaballSettings& settings)
        : is_smooth_(settings.kernel != KernelType::inverse_square),
          gain_(static_cast<float>(1 / (1 - 1 / square(settings.falloff_support())))),
          cut_(static_cast<float>(gain_ / square(settings.falloff_support()))) {}

    Float8 operator()(Float8 u) const {
        if (!is_smooth_) return max(gain_ / max(u, broadcast(nearest)) - cut_, Float8{});
        const Float8 base = max(gain_ - cut_ * u, Float8{});
        return base * base * base;
    }

    Derivatives with_derivatives(Float8 u) const {
        if (is_smooth_) {
            const Float8 base = max(gain_ - cut_ * u, Float8{});
            return {base * base * base, -3 * cut_ * base * base, 6 * cut_ * cut_ * base};
        }
        const Float8 inverse = 1 / max(u, broadcast(nearest));
        const Float8 value = max(gain_ * inverse - cut_, Float8{});
        const Float8 first = value > 0 ? -gain_ * inverse * inverse : Float8{};
        return {value, first, -2 * first * inverse};
    }

private:
    /// This lower limit on u keeps the inverse square finite at a ball's centre, yet above any threshold.
    static constexpr float nearest = 1e-7F;

    bool is_smooth_;
    float gain_;  // 1 / (1 − 1/s²), where s is the support in radii.
    float cut_;   // gain / s²
};

}  // namespace mote
