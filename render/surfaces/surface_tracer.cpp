#include "render/surfaces/surface_tracer.hpp"

#include <algorithm>

#include "render/surfaces/path_integrator.hpp"

namespace mote {
namespace {

/// A hit's depth, and how much deeper its surface gets within the pixel filter. A sprite that lies on the surface is
/// never behind their sum, so it does not z-fight.
struct HitDepth {
    float depth, depth_bias;

    HitDepth(const CameraView& view, const Ray& ray, double distance, const Vec3& normal) {
        constexpr double filter_pixels = 2.5;
        const double along_axis = min<double>(distance * dot(ray.direction, view.forward), empty_depth);
        const double cosine = max(-dot(normal, ray.direction), 0.04);
        depth = static_cast<float>(along_axis);
        depth_bias = static_cast<float>(
            along_axis * (filter_pixels / view.focal_pixels * std::sqrt(max(1 - square(cosine), 0.0)) / cosine + 1e-6));
    }
};

struct ShadedSample {
    DeepTile::SurfaceSample surface;
    float depth_bias;
};

ShadedSample trace_sample(const RenderScene& scene, const ShadowMaps& shadows, int x, int y, int number) {
    PixelSampler sampler(x, y, number);
    const TimedRay ray = generate_camera_ray(scene.shutter, x, y, scene.settings.samples, sampler);
    const InstanceList::InstanceHit closest = scene.instances.closest_hit(ray);
    if (closest.instance == nullptr) return {{scene.background(), std::numeric_limits<float>::max(), 1, 0}, 0};

    const SurfacePoint point = closest.instance->shape->surface_at(ray, closest.hit);
    const HitDepth hit(scene.shutter.centre(), ray, closest.hit.distance, point.normal);
    const auto& material = closest.instance->material;
    const Float4 color = material ? with_alpha(PathIntegrator(scene, shadows, sampler)
                                                   .shade(ray, *closest.instance, *material, point, {})
                                                   .as<float>(),
                                               1)
                                  : scene.background();
    return {{color, max(hit.depth + hit.depth_bias, 0.0F), 1, closest.instance->layer}, hit.depth_bias};
}

/// Merges a pixel's samples that lie on one surface, since no sprite needs to come between them.
void merge_surface_samples(std::vector<ShadedSample>& samples, std::vector<DeepTile::SurfaceSample>& surface_samples) {
    std::ranges::sort(samples, {}, [](const ShadedSample& sample) { return sample.surface.depth; });
    for (auto sample = samples.begin(); sample != samples.end();) {
        const float limit = sample->surface.depth + sample->depth_bias;
        DeepTile::SurfaceSample sum = sample->surface;
        for (++sample; sample != samples.end() && sample->surface.depth <= limit && sample->surface.layer == sum.layer;
             ++sample)
            sum = {sum.color + sample->surface.color, sample->surface.depth, sum.weight + 1, sum.layer};
        sum.color /= sum.weight;
        surface_samples.push_back(sum);
    }
}

}  // namespace

void trace_surfaces(const RenderScene& scene, const ShadowMaps& shadows, const Tile& tile, DeepTile& deep) {
    std::vector<ShadedSample> samples(static_cast<std::size_t>(scene.settings.samples));
    tile.for_each_pixel([&](int x, int y) {
        for (int i = 0; i < scene.settings.samples; ++i) samples[i] = trace_sample(scene, shadows, x, y, i);
        const auto begin = static_cast<std::uint32_t>(deep.surface_samples.size());
        merge_surface_samples(samples, deep.surface_samples);
        deep.surface_ranges[tile.index_of(x, y)] = {begin, static_cast<std::uint32_t>(deep.surface_samples.size())};
    });
}

void write_surface_aovs(const RenderScene& scene, const Tile& tile, AovWriter& layers) {
    const CameraView& view = scene.shutter.centre();
    tile.for_each_pixel([&](int x, int y) {
        const TimedRay ray{view.generate_ray(x + 0.5, y + 0.5), 0};
        const InstanceList::InstanceHit closest = scene.instances.closest_hit(ray);
        if (closest.instance == nullptr) return;
        const SurfacePoint point = closest.instance->shape->surface_at(ray, closest.hit);
        const HitDepth hit(view, ray, closest.hit.distance, point.normal);
        if (closest.instance->material)
            layers.write_if_nearer(
                x, y,
                {hit.depth, scene.shutter.motion_vector(ray.at(closest.hit.distance), point.velocity),
                 point.normal.as<float>()});
        layers.set_occluder_depth(x, y, hit.depth + hit.depth_bias);
    });
}

}  // namespace mote
