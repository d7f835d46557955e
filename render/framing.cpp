#include "render/framing.hpp"

#include "core/grids/gas_grids.hpp"

namespace mote {

Bounds bounds_of(const Frame& frame) {
    Bounds bounds;
    for (std::size_t i = 0; i < frame.count; ++i)
        bounds.add(Bounds::around(frame.position[i].as<double>(), Vec3::all(frame.radius[i])));
    for (const auto& gas : frame.gases) {
        for (const Vec3i& origin : gas->origins)
            bounds.add(gas->placement.to_world(
                Bounds{origin.as<double>(), origin.as<double>() + Vec3::all(SparseGrid::leaf_side)}));
    }
    return bounds;
}

double framing_radius(const Bounds& bounds) { return bounds.is_empty() ? 1 : max(length(bounds.size()) / 2, 0.01); }

Camera framing_camera(const Bounds& bounds, const std::array<int, 2>& resolution) {
    const Vec3 centre = bounds.is_empty() ? Vec3{} : bounds.centre();
    // At this many radii, the ball nearly fills the height of a square picture through the default lens.
    constexpr double square_distance = 3.15;
    const double distance = square_distance * resolution[0] / resolution[1] * framing_radius(bounds);
    Camera camera;
    camera.position = centre + normalized(Vec3{0.3, 0.3, 1}) * distance;
    camera.look_at = centre;
    camera.resolution = resolution;
    camera.shutter = 0.0;
    return camera;
}

}  // namespace mote
