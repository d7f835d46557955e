#include "render/transport/camera_tracer.hpp"

#include "core/runtime/interruption.hpp"
#include "render/surfaces/hit_depth.hpp"
#include "render/transport/volume_sampler.hpp"

namespace mote {
namespace {

// The denoiser does not mix pixels that differ by much more than these: in their normals, in the share of light that
// their volumes scatter, and in those volumes' depth, in pixels.
constexpr double normal_tolerance = 0.25;
constexpr double scattering_tolerance = 0.4;
constexpr double volume_depth_tolerance = 24;

/// Traces the pixels of one block.
class BlockTracer {
public:
    BlockTracer(const TransportScene& transport, const IrradianceCache& cache, TracedImage& image)
        : scene_(transport.scene),
          image_(image),
          samples_(scene_.settings.samples),
          integrator_(transport, cache),
          bare_integrator_(transport, true),
          sums_(scene_.layers.lights ? scene_.light_groups + 1 : 0),
          shadow_sums_(0) {
        if (image.volume_light) volume_sampler_.emplace(transport);
    }

    void trace(int x, int y) {
        const std::size_t pixel = static_cast<std::size_t>(y) * scene_.shutter.centre().width + x;
        if (!scene_.instances.empty()) trace_surfaces(x, y, pixel);
        if (volume_sampler_) trace_volumes(x, y, pixel);
    }

private:
    static double stratum_centre(int sample, int count) { return (sample + 0.5) / count; }

    void add_path(std::size_t half, const PathRadiance& path, const Vec3& weight, const Vec3& albedo,
                  const Vec3& shape) {
        sums_.count_path(half);
        sums_.add(PixelSums::direct, half, path.direct * weight);
        sums_.add(PixelSums::indirect, half, path.indirect * weight);
        sums_.add(PixelSums::albedo, half, albedo);
        sums_.add(PixelSums::shape, half, shape);
        for (std::size_t group = 0; group < path.groups.size(); ++group)
            sums_.add(PixelSums::first_group + group, half, path.groups[group] * weight);
    }

    void shade(const PathRadiance& path, std::size_t half, TracedImage::Surface& surface) {
        if (image_.surface_light) add_path(half, path, Vec3::all(1), path.albedo, path.normal / normal_tolerance);
        surface.radiance = path.total().as<float>();
        surface.alpha = 1;
    }

    TracedImage::Surface trace_sample(int x, int y, int number) {
        PixelSampler sampler(x, y, number, samples_, scene_.noise_seed());
        TimedRay ray = generate_camera_ray(scene_.shutter, x, y, samples_, sampler);
        ray.inside_of = scene_.camera_stack.shapes();
        const InstanceHit closest = scene_.instances.closest_hit(ray);
        const std::size_t half = 2 * number < samples_ ? 0 : 1;
        const double turn = stratum_centre(number, samples_);
        if (closest.instance == nullptr) {
            TracedImage::Surface nothing{{}, {}, 0, std::numeric_limits<float>::max(), 0, 1, {}, false};
            // Under murky water, a ray that meets no surface still ends in the water.
            if (scene_.camera_stack.interior() != nullptr)
                shade(integrator_.from_surface(ray, closest, {}, turn, sampler), half, nothing);
            return nothing;
        }

        const Instance& instance = *closest.instance;
        const SurfacePoint point = instance.surface_at(ray, closest.hit);
        const HitDepth hit(scene_.shutter.centre(), ray, closest.hit.distance, point.normal);
        TracedImage::Surface surface{
            {}, {}, 0, hit.biased(), hit.depth_bias, 1, instance.matte, instance.catches_shadows};
        if (instance.catches_shadows) {
            // The two paths take the same numbers, so that they cancel exactly where nothing casts a shadow.
            PixelSampler twin = sampler;
            const double bare = luminance(bare_integrator_.from_surface(ray, closest, point, turn, twin).total());
            shadow_sums_.count_path(half);
            shadow_sums_.add(
                PixelSums::direct, half,
                Vec3::all(bare - luminance(integrator_.from_surface(ray, closest, point, turn, sampler).total())));
            shadow_sums_.add(PixelSums::albedo, half, Vec3::all(1));
            shadow_sums_.add(PixelSums::shape, half, point.normal / normal_tolerance);
            bare_light_ += bare;
        }
        if (instance.material == nullptr) return surface;

        shade(integrator_.from_surface(ray, closest, point, turn, sampler), half, surface);
        if (scene_.layers.albedo)
            surface.albedo = Bsdf(*instance.material, point, -ray.direction, 1).base_color().as<float>();
        return surface;
    }

    /// Merges the samples that lie on one surface, since no sprite needs to come between them.
    void merge_samples() {
        std::ranges::sort(surfaces_, {}, &TracedImage::Surface::depth);
        auto merged = surfaces_.begin();
        for (auto sample = surfaces_.begin(); sample != surfaces_.end(); ++merged) {
            const float limit = sample->depth + sample->depth_bias;
            TracedImage::Surface sum = *sample;
            for (++sample; sample != surfaces_.end() && sample->depth <= limit && sample->matte == sum.matte;
                 ++sample) {
                sum.radiance += sample->radiance;
                sum.albedo += sample->albedo;
                sum.depth_bias += (sample->depth - sum.depth) / 2;
                sum.depth = sample->depth;
                ++sum.weight;
            }
            sum.radiance = sum.radiance / sum.weight;
            sum.albedo = sum.albedo / sum.weight;
            *merged = sum;
        }
        surfaces_.erase(merged, surfaces_.end());
    }

    void trace_surfaces(int x, int y, std::size_t pixel) {
        sums_.clear();
        shadow_sums_.clear();
        bare_light_ = 0;
        surfaces_.clear();
        for (int number = 0; number < samples_; ++number) surfaces_.push_back(trace_sample(x, y, number));
        merge_samples();
        if (shadow_sums_.paths() > 0) {
            shadow_sums_.scale(PixelSums::direct, bare_light_ > 0 ? shadow_sums_.paths() / bare_light_ : 0);
            for (TracedImage::Surface& surface : surfaces_) {
                if (surface.catches_shadows)
                    surface.alpha = static_cast<float>(std::clamp(shadow_sums_.mean(PixelSums::direct).x, 0.0, 1.0));
            }
            // The denoiser takes the light that is left, which glows and caustics must not raise without bound.
            shadow_sums_.transform_means(
                PixelSums::direct, [](const Vec3& taken) { return Vec3::all(std::clamp(1 - taken.x, 0.0, 1.25)); });
            if (image_.caught_shadow) image_.caught_shadow->store(pixel, shadow_sums_);
        }
        if (image_.surface_light) image_.surface_light->store(pixel, sums_);
        image_.store_surfaces(x, y, surfaces_);
    }

    void trace_volumes(int x, int y, std::size_t pixel) {
        occluders_.clear();
        for (const TracedImage::Surface& surface : surfaces_)
            occluders_.push_back({Float4{}, surface.depth, surface.weight, surface.matte, surface.depth_bias});
        if (!volume_sampler_->march(x, y, occluders_)) return;
        // Faint smoke shows little of its noise, and takes fewer paths.
        const double share = volume_sampler_->scattered_share();
        int count = samples_;
        for (double halved = 1.0 / 8; share < halved && count >= 8; halved /= 4) count /= 2;
        const Vec3 shape{share / scattering_tolerance,
                         portable::log(max(volume_sampler_->mean_depth(), 1e-9)) *
                             scene_.shutter.centre().focal_pixels / volume_depth_tolerance,
                         0};
        sums_.clear();
        for (int number = 0; number < count; ++number) {
            PixelSampler sampler(x, y, number, samples_, ~scene_.noise_seed());
            const VolumeSampler::Sample start = volume_sampler_->sample(sampler);
            add_path(2 * number < count ? 0 : 1,
                     integrator_.from_volume(start.point, stratum_centre(number, count), sampler), start.weight,
                     Vec3::all(1), shape);
        }
        image_.volume_light->store(pixel, sums_);
    }

    const RenderScene& scene_;
    TracedImage& image_;
    int samples_;
    PathIntegrator integrator_;
    PathIntegrator bare_integrator_;  // This finds a shadow catcher's light without the rest of the scene.
    std::optional<VolumeSampler> volume_sampler_;

    // The members below describe the current pixel.
    PixelSums sums_, shadow_sums_;
    double bare_light_ = 0;
    std::vector<TracedImage::Surface> surfaces_;
    std::vector<DeepTile::SurfaceSample> occluders_;
};

}  // namespace

void trace_camera_paths(const TransportScene& transport, TracedImage& image, const ProgressHandler& progress) {
    if (transport.scene.instances.empty() && !image.volume_light) return;
    const CameraView& view = transport.scene.shutter.centre();
    const IrradianceCache cache(transport, progress);
    StageProgress stage(progress, "tracing", image.block_count());
    parallel_for(image.block_count(), [&](std::size_t block) {
        BlockTracer tracer(transport, cache, image);
        const Vec3i corner = image.block_corner(block);
        for (int y = corner.y; y < min(corner.y + TracedImage::block_side, view.height); ++y) {
            for (int x = corner.x; x < min(corner.x + TracedImage::block_side, view.width); ++x) tracer.trace(x, y);
            throw_if_interrupted();
        }
        stage.advance();
    });
}

}  // namespace mote
