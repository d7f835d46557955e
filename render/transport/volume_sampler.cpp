#include "render/transport/volume_sampler.hpp"

#include "render/media/media_marcher.hpp"

namespace mote {
namespace {

/// With more lamps than this, the samples ignore them.
constexpr std::size_t max_followed_lamps = 8;
/// More rays than this add nothing, since each of the pixel's paths is a sample of its own.
constexpr int max_sampler_rays = 8;

}  // namespace

VolumeSampler::VolumeSampler(const TransportScene& transport)
    : transport_(transport),
      scene_(transport.scene),
      ray_count_(min(media_rays_per_pixel(scene_), max_sampler_rays)),
      step_length_(infinity) {
    for (const MediumTracker& tracker : transport.occluders.volumes())
        step_length_ = min(step_length_, tracker.resolving_step());
    step_length_ = max(step_length_, finest_voxel(scene_.media) / 8);
    overshoot_ = step_length_ + 2 * finest_voxel(scene_.media);
}

double VolumeSampler::lamp_light_at(const Vec3& point) const {
    double sum = 0;
    for (const AnalyticLight& lamp : transport_.lights.lamps())
        sum += max_component(lamp.incident_at(point, step_length_).irradiance);
    return sum;
}

void VolumeSampler::add_steps(std::uint16_t ray, std::span<const DeepTile::SurfaceSample> surfaces, double depth_step) {
    const double limit = surfaces.empty() ? infinity : (surfaces.back().depth + overshoot_) / depth_step;
    const int end = static_cast<int>(std::clamp<double>(std::ceil(limit - 0.5), 0, MediumCursor::done));
    const std::size_t lamps = transport_.lights.lamps().size();
    for (int k = media_ray_.next(); k < end; k = media_ray_.next()) {
        media_ray_.sample_batch(k, end);
        for (std::size_t medium = 0; medium < scene_.media.size(); ++medium) {
            if (!(max_component(rgb_of(media_ray_.radiance(medium))) > 0)) continue;
            for (int i = 0; i < steps_per_batch; ++i) {
                Vec3f weight = rgb_of(media_ray_.radiance(medium, i, i + 1));
                if (!(max_component(weight) > 1e-20F)) continue;
                const int index = k + i * media_ray_.stride();
                const double depth = index * depth_step;
                if (!surfaces.empty()) weight *= max(unblocked_share(surfaces, static_cast<float>(depth)), 1e-3F);
                const double lamp_light = lamps > 0 && lamps <= max_followed_lamps
                                              ? lamp_light_at(rays_[ray].origin + rays_[ray].step * index)
                                              : 0;
                steps_.push_back({weight, media_ray_.optical_depth(i), static_cast<float>(lamp_light), index,
                                  media_ray_.stride(), ray, static_cast<std::uint16_t>(medium)});
                mean_depth_ += depth * max_component(weight);
            }
        }
    }
}

bool VolumeSampler::march(int x, int y, std::span<const DeepTile::SurfaceSample> surfaces) {
    const CameraView& view = scene_.shutter.centre();
    rays_.clear();
    steps_.clear();
    mean_depth_ = 0;
    for (int number = 0; number < ray_count_; ++number) {
        PixelSampler sampler(x, y, number, ray_count_, scene_.noise_seed());
        TimedRay ray = generate_camera_ray(scene_.shutter, x, y, ray_count_, sampler);
        const Vec3 step = ray.direction * step_length_;
        rays_.push_back(
            {ray.origin + step * ((number + interleaved_gradient_noise(x, y)) / ray_count_), step, ray.time});
        media_ray_.begin(scene_.media, rays_.back().origin, step, 0, ray.time);
        const std::size_t steps_before = steps_.size();
        add_steps(static_cast<std::uint16_t>(number), surfaces, max(dot(step, view.forward), 1e-3 * step_length_));
        if (steps_.size() == steps_before || surfaces.empty()) continue;
        ray.inside_of = scene_.camera_stack.shapes();
        if (const auto [instance, hit] = scene_.instances.closest_hit(ray); instance != nullptr) {
            const SurfacePoint point = instance->shape->surface_at(ray, hit);
            rays_.back().surface = point.shadow_origin;
            rays_.back().normal = point.normal;
        }
    }
    if (steps_.empty()) return false;

    total_ = {};
    double plain = 0;
    double lit = 0;
    for (const Step& step : steps_) {
        total_ += step.weight.as<double>() / ray_count_;
        plain += max_component(step.weight);
        lit += max_component(step.weight) * step.lamp_light;
    }
    mean_depth_ /= plain;
    const double lamp_scale = lit > 0 ? plain / lit : 0;
    cdf_.clear();
    double sum = 0;
    for (const Step& step : steps_)
        cdf_.push_back(sum += max_component(step.weight) * (1 + step.lamp_light * lamp_scale));
    return true;
}

VolumeSampler::Sample VolumeSampler::sample(PixelSampler& sampler) const {
    const double wanted = sampler.next_1d() * cdf_.back();
    const auto index = static_cast<std::size_t>(std::ranges::lower_bound(cdf_, wanted) - cdf_.begin());
    const double before = index > 0 ? cdf_[index - 1] : 0;
    const double share = cdf_[index] - before;
    const Step& step = steps_[index];
    // Within the step, the point falls off with the transmittance.
    const double u = (wanted - before) / share;
    const double depth = step.optical_depth;
    const double within = depth < 0.01 ? u : -portable::log(max(1 - u * (1 - portable::exp(-depth)), 1e-300)) / depth;

    const SteppedRay& ray = rays_[step.ray];
    const Medium& medium = scene_.media[step.medium];
    const Vec3 seen = ray.origin + ray.step * max(step.index - 0.5 + within * step.stride, 0.0);
    const double time = scene_.shutter.half_shutter() > 0 ? scene_.shutter.time_at(sampler.next_random()) : 0;
    Vec3 position = seen - medium.flow_at(seen) * ray.time + medium.drift() * time;
    // A step may reach just beneath a surface, where the light is quite another. Such a point is mirrored back out.
    const double sunk = dot(ray.surface - position, ray.normal);
    if (sunk > 0 && sunk < 2 * overshoot_ + 3 * scene_.pixel_width_at(seen) + length(position - seen))
        position += ray.normal * (2 * sunk);
    return {{position, normalized(ray.step), static_cast<float>(time), medium.coefficients.anisotropy,
             scene_.pixel_width_at(seen) / 2},
            step.weight.as<double>() / max(total_, Vec3::all(1e-300)) * (cdf_.back() / (share * ray_count_))};
}

}  // namespace mote
