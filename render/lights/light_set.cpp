#include "render/lights/light_set.hpp"

#include <algorithm>

#include "core/geometry/direction_sampling.hpp"
#include "core/math/color.hpp"

namespace mote {

std::vector<PunctualLight> LightSet::environment_proxies() const {
    constexpr int count = 16;
    std::array<Vec3, count> axes{};
    for (int i = 0; i < count; ++i) axes.at(i) = fibonacci_direction(i, count);
    // Each proxy takes the patches nearest to its axis, and moves to their luminance-weighted mean direction.
    std::vector<PunctualLight> parts(environments.empty() ? 0 : count, PunctualLight{});
    for (const InfiniteLight& environment : environments) {
        for (const EnvironmentPatch& patch : environment.patches()) {
            const auto* const nearest =
                std::ranges::max_element(axes, {}, [&](const Vec3& axis) { return dot(axis, patch.direction); });
            PunctualLight& part = parts[static_cast<std::size_t>(nearest - axes.begin())];
            part.irradiance += patch.irradiance;
            part.direction -= patch.direction * luminance(patch.irradiance);
        }
    }
    std::erase_if(parts, [](const PunctualLight& part) { return part.direction == Vec3{}; });
    for (PunctualLight& part : parts) part.direction = normalized(part.direction);
    return parts;
}

}  // namespace mote
