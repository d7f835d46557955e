#pragma once

#include "sim/mpm/point_packet.hpp"

namespace mote {

/// The norm of the strain that lane `i` undergoes in the step.
inline float strain_in_step(const PacketStep& step, std::size_t i) {
    const Vec3f gx = step.gradient[0][i];
    const Vec3f gy = step.gradient[1][i];
    const Vec3f gz = step.gradient[2][i];
    return step.seconds * std::sqrt(length_squared(Vec3f{gx.x, gy.y, gz.z}) +
                                    length_squared(Vec3f{gy.z + gz.y, gz.x + gx.z, gx.y + gy.x}) / 2);
}

/// Moves J − 1 toward the value that the grid's volume fraction implies, for materials that bear no tension. The
/// velocity gradient misses what happens within a cell, so an uncorrected splash would lose much of its volume. That
/// error grows with the strain, and so does the correction: material at rest is left alone.
inline float corrected_volume_change(float volume_change, float strain, const PacketStep& step, std::size_t i) {
    constexpr float noise = 0.04F;
    const float shown = (1 + noise) / max(step.volume_fraction[i], 0.2F) - 1;
    return min(volume_change - min(0.5F * strain, 1.0F) * max(volume_change - shown, 0.0F), max(shown, 0.0F));
}

/// The opposite correction, for liquids: raises J − 1 where the particles lie farther apart than it says, so that they
/// bear no pressure until the voids between them have closed.
inline float loosened_volume_change(float volume_change, float strain, const PacketStep& step, std::size_t i) {
    // Under a flat free surface the fraction falls short of 1 by about 1.5 times its slope squared, with no void.
    const float fraction = step.volume_fraction[i] + 1.5F * length_squared(step.fraction_slope[i]);
    const float shown = 1 / max(fraction, 0.2F) - 1;
    // Gaps narrower than a cell, as between a fill and its tank, cause no strain, so they close slowly even at rest.
    constexpr float noise = 0.02F;
    constexpr float resting_share = 0.008F;
    return volume_change + max(min(2 * strain, 1.0F) * (shown - volume_change),
                               max(resting_share * (shown - noise - volume_change), 0.0F));
}

}  // namespace mote
