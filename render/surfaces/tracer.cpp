#include "render/surfaces/tracer.hpp"

#include <algorithm>

#include "render/surfaces/shader.hpp"

namespace mote {
namespace {

/// A hit's depth, and how much deeper its surface gets within the pixel filter. What lies on the
/// surface is never behind that sum, so it does not flicker.
struct HitDepth {
    float depth, slack;

    HitDepth(const View& view, const Ray& ray, double distance, const Vec3& normal) {
        constexpr double filter_pixels = 2.5;
        const double along_axis = lesser<double>(distance * dot(ray.direction, view.forward), empty_depth);
        const double cosine = greater(-dot(normal, ray.direction), 0.04);
        depth = static_cast<float>(along_axis);
        slack = static_cast<float>(
            along_axis * (filter_pixels / view.focal * std::sqrt(greater(1 - square(cosine), 0.0)) / cosine + 1e-6));
    }
};

struct Sample {
    DeepTile::Solid solid;
    float slack;
};

Sample trace_sample(const Stage& stage, const Shadows& shadows, int x, int y, int number) {
    PixelSampler sampler(x, y, number);
    const TimedRay ray = camera_ray(stage.exposure, x, y, stage.settings.samples, sampler);
    const Props::Seen seen = stage.props.look_along(ray);
    if (seen.prop == nullptr) return {{stage.background(), std::numeric_limits<float>::max(), 1, 0}, 0};

    const SurfacePoint point = seen.prop->geometry->surface_at(ray, seen.hit);
    const HitDepth hit(stage.exposure.centre(), ray, seen.hit.distance, point.normal);
    const auto& material = seen.prop->material;
    const Float4 color =
        material
            ? with_alpha(Shader(stage, shadows, sampler).shade(ray, *seen.prop, *material, point, {}).as<float>(), 1)
            : stage.background();
    return {{color, greater(hit.depth + hit.slack, 0.0F), 1, seen.prop->plane}, hit.slack};
}

/// Joins the samples of one surface, which no sprite needs to come between.
void add_solids(std::vector<Sample>& samples, std::vector<DeepTile::Solid>& solids) {
    std::ranges::sort(samples, {}, [](const Sample& sample) { return sample.solid.depth; });
    for (auto sample = samples.begin(); sample != samples.end();) {
        const float limit = sample->solid.depth + sample->slack;
        DeepTile::Solid sum = sample->solid;
        for (++sample; sample != samples.end() && sample->solid.depth <= limit && sample->solid.plane == sum.plane;
             ++sample)
            sum = {sum.color + sample->solid.color, sample->solid.depth, sum.weight + 1, sum.plane};
        sum.color /= sum.weight;
        solids.push_back(sum);
    }
}

}  // namespace

void trace_props(const Stage& stage, const Shadows& shadows, const Tile& tile, DeepTile& deep) {
    std::vector<Sample> samples(static_cast<std::size_t>(stage.settings.samples));
    tile.for_each_pixel([&](int x, int y) {
        for (int i = 0; i < stage.settings.samples; ++i) samples[i] = trace_sample(stage, shadows, x, y, i);
        const auto begin = static_cast<std::uint32_t>(deep.solids.size());
        add_solids(samples, deep.solids);
        deep.solid_ranges[tile.place_of(x, y)] = {begin, static_cast<std::uint32_t>(deep.solids.size())};
    });
}

void mark_props(const Stage& stage, const Tile& tile, DataLayers& layers) {
    const View& view = stage.exposure.centre();
    tile.for_each_pixel([&](int x, int y) {
        const TimedRay ray{view.ray_through(x + 0.5, y + 0.5), 0};
        const Props::Seen seen = stage.props.look_along(ray);
        if (seen.prop == nullptr) return;
        const SurfacePoint point = seen.prop->geometry->surface_at(ray, seen.hit);
        const HitDepth hit(view, ray, seen.hit.distance, point.normal);
        if (seen.prop->material)
            layers.offer(x, y,
                         {hit.depth, stage.exposure.motion_of(ray.at(seen.hit.distance), point.velocity),
                          point.normal.as<float>()});
        layers.hide_beyond(x, y, hit.depth + hit.slack);
    });
}

}  // namespace mote
