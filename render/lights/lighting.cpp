#include "render/lights/lighting.hpp"

#include <algorithm>

#include "core/color.hpp"
#include "core/geometry/directions.hpp"

namespace mote {

std::vector<Lamp> Lighting::sky_lamps() const {
    constexpr int count = 16;
    std::array<Vec3, count> axes{};
    for (int i = 0; i < count; ++i) axes.at(i) = spiral_direction(i, count);
    // Each takes the light from the part of the sky nearest to it, and moves to that light's centre.
    std::vector<Lamp> parts(skies.empty() ? 0 : count, Lamp{});
    for (const Sky& sky : skies) {
        for (const SkyPatch& patch : sky.patches()) {
            const auto* const nearest =
                std::ranges::max_element(axes, {}, [&](const Vec3& axis) { return dot(axis, patch.direction); });
            Lamp& part = parts[static_cast<std::size_t>(nearest - axes.begin())];
            part.irradiance += patch.irradiance;
            part.direction -= patch.direction * luminance(patch.irradiance);
        }
    }
    std::erase_if(parts, [](const Lamp& part) { return part.direction == Vec3{}; });
    for (Lamp& part : parts) part.direction = normalized(part.direction);
    return parts;
}

}  // namespace mote
