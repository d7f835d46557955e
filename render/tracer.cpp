#include "render/tracer.hpp"

#include <algorithm>

#include "core/geometry/directions.hpp"

namespace mote {
namespace {

/// Turns a uniform number into an offset distributed as the tent filter. Samples placed so need no
/// weights and count for their own pixel alone, which keeps tiles independent.
double tent_offset(double u) { return u < 0.5 ? std::sqrt(2 * u) - 1 : 1 - std::sqrt(2 - 2 * u); }

float depth_of(const Ray& ray, const Intersection& hit, const View& view) {
    return static_cast<float>(lesser<double>(hit.distance * dot(ray.direction, view.forward), empty_depth));
}

}  // namespace

void Tracer::draw(Tile& tile) const {
    for (int y = tile.top(); y < tile.bottom(); ++y) {
        for (int x = tile.left(); x < tile.right(); ++x) {
            draw_pixel(tile, x, y);
            if (tile.has_depth()) tile.depth(x, y) = depth_at_centre(x, y);
        }
    }
}

void Tracer::draw_pixel(Tile& tile, int x, int y) const {
    const std::span<float> depths = tile.sample_depths(x, y);
    Vec3 color{};
    int covered = 0;
    for (int sample = 0; sample < samples_; ++sample) {
        PixelSampler sampler(x, y, sample);
        // A lone sample goes through the middle: sharp edges, but no noise.
        const auto [u, v] = samples_ > 1 ? sampler.next_pair() : std::array{0.5, 0.5};
        const double time =
            exposure_.half_shutter() > 0 ? exposure_.half_shutter() * (2 * sampler.next_pair()[0] - 1) : 0;
        const View view = exposure_.view_at(time);
        const TimedRay ray{view.ray_through(x + 0.5 + tent_offset(u), y + 0.5 + tent_offset(v)),
                           static_cast<float>(time)};
        const Seen seen = look_along(ray);
        if (!depths.empty()) depths[static_cast<std::size_t>(sample)] = depth_of(ray, seen.hit, view);
        if (seen.prop == nullptr || !seen.prop->material) continue;
        color += shade(ray, seen, *seen.prop->material, sampler);
        ++covered;
    }
    std::ranges::sort(depths);
    tile.color(x, y) = (color / samples_).as<float>();
    tile.alpha(x, y) = static_cast<float>(covered) / static_cast<float>(samples_);
}

float Tracer::depth_at_centre(int x, int y) const {
    const TimedRay ray{exposure_.centre().ray_through(x + 0.5, y + 0.5), 0};
    const Seen seen = look_along(ray);
    return seen.prop != nullptr && seen.prop->material ? depth_of(ray, seen.hit, exposure_.centre()) : empty_depth;
}

Tracer::Seen Tracer::look_along(const TimedRay& ray) const {
    Seen seen;
    for (const Prop& prop : props_) {
        if (prop.geometry->intersect(ray, seen.hit)) seen.prop = &prop;
    }
    return seen;
}

Vec3 Tracer::shade(const TimedRay& ray, const Seen& seen, const Material& material, PixelSampler& sampler) const {
    const SurfacePoint point = seen.prop->geometry->surface_at(ray, seen.hit);
    const Vec3 diffuse = material.diffuse(point.normal, -ray.direction) * point.tint;
    Vec3 radiance{};
    for (const auto& source : lights_) {
        const Incidence light = source->toward(point.shadow_origin, exposure_.frame_time());
        Vec3 to_light = light.axis;
        if (light.cosine < 1) {
            const auto [u, v] = sampler.next_pair();
            to_light = cone_direction(light.axis, light.cosine, u, v);
        }
        const double cosine = dot(point.normal, to_light);
        const TimedRay shadow{{point.shadow_origin, to_light}, ray.time};
        if (cosine <= 0 || std::ranges::any_of(
                               props_, [&](const Prop& prop) { return prop.geometry->blocks(shadow, light.distance); }))
            continue;
        // Over a cone, the cosine to its axis averages (1 + cosine) / 2.
        const Vec3 scattered = diffuse * (2 * cosine / (1 + light.cosine));
        radiance += light.irradiance * (scattered + Vec3::all(material.highlight(point.normal, -ray.direction, light)));
    }
    return radiance;
}

}  // namespace mote
