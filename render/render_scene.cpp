#include "render/render_scene.hpp"

namespace mote {
namespace {

/// Turns a uniform number into an offset distributed as the tent filter. Samples placed so need no
/// weights and count for their own pixel alone, which keeps tiles independent.
double tent_offset(double u) { return std::copysign(1 - std::sqrt(1 - std::abs(2 * u - 1)), u - 0.5); }

}  // namespace

TimedRay generate_camera_ray(const CameraShutter& shutter, int x, int y, int count, PixelSampler& sampler) {
    // A single sample goes through the pixel's centre, which gives aliased edges but no noise.
    const auto [u, v] = count > 1 ? sampler.next_2d() : std::array{0.5, 0.5};
    const double fraction = shutter.half_shutter() > 0 ? sampler.next_1d() : 0.5;
    LensSample lens;
    if (shutter.has_aperture()) {
        const auto [radial, around] = sampler.next_2d();
        lens = LensSample::at(radial, around);
    }
    return {shutter.generate_ray(x + 0.5 + tent_offset(u), y + 0.5 + tent_offset(v), lens, fraction),
            static_cast<float>(shutter.time_at(fraction))};
}

}  // namespace mote
