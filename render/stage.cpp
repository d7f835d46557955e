#include "render/stage.hpp"

namespace mote {
namespace {

/// Turns a uniform number into an offset distributed as the tent filter. Samples placed so need no
/// weights and count for their own pixel alone, which keeps tiles independent.
double tent_offset(double u) { return u < 0.5 ? std::sqrt(2 * u) - 1 : 1 - std::sqrt(2 - 2 * u); }

}  // namespace

void RenderSettings::declare(Fields& fields) {
    fields.add("samples", samples, "", {.low = 1, .high = 4096},
               "Rays a pixel for surfaces and obstacles; volumes take a share of them. Powers of two spread best.");
    fields.add("background", background, "", non_negative, "A colour under everything. It adds no alpha.");
    fields.add("bounces", bounces, "", {.low = 0, .high = 8},
               "How often light passes diffusely from surface to surface.");
    fields.add("shadow_resolution", shadow_resolution, "", {.low = 16, .high = 1024},
               "Cells across the shadow of lit particles and volumes. Each light takes up to 1 kB × its square.");
}

TimedRay camera_ray(const Exposure& exposure, int x, int y, int count, PixelSampler& sampler) {
    // A lone ray goes through the middle: sharp edges, but no noise.
    const auto [u, v] = count > 1 ? sampler.next_pair() : std::array{0.5, 0.5};
    const double share = exposure.half_shutter() > 0 ? sampler.next_pair()[0] : 0.5;
    LensPoint lens;
    if (exposure.has_aperture()) {
        const auto [radial, around] = sampler.next_pair();
        lens = LensPoint::at(radial, around);
    }
    return {exposure.ray_through(x + 0.5 + tent_offset(u), y + 0.5 + tent_offset(v), lens, share),
            static_cast<float>(exposure.time_at(share))};
}

}  // namespace mote
