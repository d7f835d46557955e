#pragma once

#include "sim/mpm/point_packet.hpp"

namespace mote {

/// Moves J − 1 toward the value that the grid's volume fraction implies, for materials that bear no tension. The
/// velocity gradient misses what happens within a cell, so an uncorrected splash would lose much of its volume. That
/// error grows with the strain, and so does the correction: material at rest is left alone.
inline float corrected_volume_change(float volume_change, const PacketStep& step, std::size_t i) {
    const Vec3f gx = step.gradient[0][i];
    const Vec3f gy = step.gradient[1][i];
    const Vec3f gz = step.gradient[2][i];
    const float strain = step.seconds * std::sqrt(length_squared(Vec3f{gx.x, gy.y, gz.z}) +
                                                  length_squared(Vec3f{gy.z + gz.y, gz.x + gx.z, gx.y + gy.x}) / 2);
    constexpr float noise = 0.04F;
    const float shown = (1 + noise) / max(step.volume_fraction[i], 0.2F) - 1;
    return min(volume_change - min(0.5F * strain, 1.0F) * max(volume_change - shown, 0.0F), max(shown, 0.0F));
}

}  // namespace mote
