#pragma once

#include <optional>

#include "core/params/codec.hpp"

namespace mote {

/// The function by which a metaball's field falls off with distance.
enum class KernelType { smooth, inverse_square, liquid };

constexpr auto choice_names(KernelType /*tag*/) {
    return std::to_array<std::string_view>({"smooth", "inverse_square", "liquid"});
}

/// A kernel's reach, in particle radii. Infinite if unlimited.
struct SupportRadius {
    double radii;
};
MOTE_CODEC(SupportRadius, "number, or unlimited");

/// The kernel, support and isosurface threshold that define the particles' metaball field.
struct MetaballSettings {
    KernelType kernel = KernelType::smooth;
    std::optional<SupportRadius> support;
    double threshold = 1;

    void declare(Fields& fields);
    void declare_kernel(Fields& fields);
    /// Returns the farthest that a particle's field reaches, in its radii.
    double support_radii() const {
        if (support) return support->radii;
        return kernel == KernelType::smooth ? 2 : (kernel == KernelType::liquid ? 5 : 6);
    }
    /// Returns the support of the falloff, in a ball's radii. A liquid's balls are `smooth` ones of other sizes than
    /// the particles.
    double falloff_support() const { return kernel == KernelType::liquid ? 2 : support_radii(); }
    bool is_unlimited() const { return support_radii() == infinity; }
};

}  // namespace mote
