#include "render/media/media_marcher.hpp"

#include "render/surfaces/hit_depth.hpp"

namespace mote {
namespace {

/// Marches a pixel's rays into volume samples. The rays all step through the same depths, so their results can be
/// summed in depth buckets.
class PixelMarcher {
public:
    PixelMarcher(const RenderScene& scene, const MediaPass& pass, DeepTile& deep)
        : scene_(scene),
          pass_(pass),
          view_(scene.shutter.centre()),
          deep_(deep),
          media_(pass.media.size()),
          buckets_(pass.depth_ranges * media_),
          usual_rays_(media_rays_per_pixel(scene)) {
        // More rays can each take longer steps, since they fall between one another's.
        const double usual_step = finest_voxel(pass.media) * (usual_rays_ >= 4 ? 2 : 1);
        step_length_ = std::clamp(std::ranges::min_element(scene.media, {}, &Medium::max_step)->max_step,
                                  usual_step / 8, usual_step);
        Bounds all;
        for (const Medium& medium : scene.media) all.add(medium.bounds());
        const double middle = dot(all.centre() - view_.position, view_.forward);
        const double half = dot(all.size() / 2, abs(view_.forward));
        near_ = max(0.0, middle - half);
        range_ = middle + half - near_;
    }

    void march(int x, int y, std::size_t pixel_index) {
        step_ = step_length_ * dot(view_.generate_ray(x + 0.5, y + 0.5).direction, view_.forward);
        first_step_ = static_cast<int>(min(near_ / step_, 2e9));
        steps_per_bucket_ = 1 + static_cast<int>(min(max(range_, 0.0) / step_ / pass_.depth_ranges, 1e9));
        surfaces_ = deep_.surfaces_of(pixel_index);
        const double farthest = surfaces_.empty() ? infinity : surfaces_.back().depth;
        // At a blurred edge in front of the media, what a ray sees depends on its time and its point on the lens.
        tests_visibility_ = scene_.visibility_varies() && surfaces_.size() > 1 &&
                            surfaces_.front().depth < near_ + range_ && farthest - surfaces_.front().depth > 2 * step_;
        rays_ = tests_visibility_ ? scene_.settings.samples : usual_rays_;
        const MediumShading shading = pass_.shading_at(x, y);
        low_ = pass_.depth_ranges;
        high_ = -1;
        for (int number = 0; number < rays_; ++number) {
            PixelSampler sampler(x, y, number, rays_, scene_.noise_seed());
            const TimedRay ray = generate_camera_ray(scene_.shutter, x, y, rays_, sampler);
            const Vec3 step = ray.direction * (step_ / max(dot(ray.direction, view_.forward), 1e-3));
            media_ray_.begin(pass_.media, ray.origin + step * ((number + interleaved_gradient_noise(x, y)) / rays_),
                             step, 1 / view_.focal_pixels, ray.time, shading);
            march_ray((tests_visibility_ ? occluder_depth(scene_, ray) : farthest) / step_ + 1);
        }
        const auto begin = static_cast<std::uint32_t>(deep_.volume_samples.size());
        add_volume_samples();
        deep_.volume_ranges[pixel_index] = {begin, static_cast<std::uint32_t>(deep_.volume_samples.size())};
    }

private:
    void march_ray(double limit) {
        const bool has_one_bucket = pass_.depth_ranges == 1;
        const int end = static_cast<int>(min<double>(limit, MediumCursor::done));
        for (int k = media_ray_.next(); k < end; k = media_ray_.next()) {
            media_ray_.sample_batch(k, end);
            const int stride = media_ray_.stride();
            for (int from = 0, to = 0; from < steps_per_batch; from = to) {
                const int past = max(k + from * stride - first_step_, 0);
                const int bucket = has_one_bucket ? 0 : min(past / steps_per_bucket_, pass_.depth_ranges - 1);
                to = has_one_bucket
                         ? steps_per_batch
                         : min(from + 1 + (steps_per_bucket_ - past % steps_per_bucket_ - 1) / stride, steps_per_batch);
                for (std::size_t medium = 0; medium < media_; ++medium)
                    buckets_[static_cast<std::size_t>(bucket) * media_ + medium] +=
                        media_ray_.radiance(medium, from, to);
                low_ = min(low_, bucket);
                high_ = max(high_, bucket);
            }
        }
    }

    void add_volume_samples() {
        float transmittance = 1;
        for (int bucket = low_; bucket <= high_; ++bucket) {
            const auto colors = std::span(buckets_).subspan(static_cast<std::size_t>(bucket) * media_, media_);
            const auto depth = [&](int edge) {
                return static_cast<float>((first_step_ + 1.0 * edge * steps_per_bucket_) * step_);
            };
            float alpha = 0;
            for (const Float4& color : colors) alpha += color[3];
            // The compositor takes a bucket to hold the mean of the rays that reach it.
            auto rays = static_cast<float>(rays_);
            if (tests_visibility_)
                rays =
                    max(max(rays * unblocked_share(surfaces_, depth(bucket)), 1.0F), alpha / max(transmittance, 1e-6F));
            alpha /= rays;
            for (std::size_t medium = 0; medium < media_; ++medium) {
                const Float4 color = std::exchange(colors[medium], Float4{}) / rays;
                if (color[0] + color[1] + color[2] + color[3] > 0)
                    deep_.volume_samples.push_back({color, depth(bucket),
                                                    max(depth(bucket + 1), depth(bucket) * 1.000001F), transmittance,
                                                    alpha, pass_.media[medium].matte});
            }
            transmittance -= alpha;
        }
    }

    const RenderScene& scene_;
    const MediaPass& pass_;
    const CameraView& view_;
    DeepTile& deep_;
    std::size_t media_;
    double step_length_ = 0;
    std::vector<Float4> buckets_;
    int usual_rays_;
    double near_ = 0;  // All the media lie between the depths `near_` and `near_ + range_`.
    double range_ = 0;
    MediaRay media_ray_;

    // The members below describe the current pixel.
    std::span<const DeepTile::SurfaceSample> surfaces_;
    bool tests_visibility_ = false;
    int rays_ = 1;
    double step_ = 0;
    int first_step_ = 0;
    int steps_per_bucket_ = 1;
    int low_ = 0;
    int high_ = 0;
};

}  // namespace

int media_rays_per_pixel(const RenderScene& scene) {
    const auto flows = [](const Medium& medium) { return medium.flow != nullptr; };
    const int samples = scene.settings.samples;
    // Two rays would leave a comb along the edge of fast fire, and four cost little more, since their steps are longer.
    if (scene.shutter.half_shutter() > 0 && std::ranges::any_of(scene.media, flows))
        return samples >= 8 ? max(4, samples / 4) : 1;
    return max(1, samples / (scene.shutter.blurs_still_things() ? 4 : 16));
}

double interleaved_gradient_noise(int x, int y) {
    const double phase = 0.06711056 * x + 0.00583715 * y;
    const double scaled = 52.9829189 * (phase - std::floor(phase));
    return scaled - std::floor(scaled);
}

void march_media(const RenderScene& scene, const MediaPass& pass, const Tile& tile, DeepTile& deep) {
    PixelMarcher marcher(scene, pass, deep);
    tile.for_each_pixel([&](int x, int y) { marcher.march(x, y, tile.index_of(x, y)); });
}

void write_media_aovs(const RenderScene& scene, const Tile& tile, AovWriter& layers) {
    const CameraView& view = scene.shutter.centre();
    const double step = finest_voxel(scene.media);
    MediaRay media_ray;
    tile.for_each_pixel([&](int x, int y) {
        const Ray ray = view.generate_ray(x + 0.5, y + 0.5);
        media_ray.begin(scene.media, ray.origin, ray.direction * step, 1 / view.focal_pixels);
        float strongest = 0;
        Vec3 velocity{};
        float before = 1;
        for (int k = media_ray.next(); k != MediumCursor::done; k = media_ray.next()) {
            media_ray.sample_batch(k, MediumCursor::done);
            int i = 0;
            for (; i < steps_per_batch; before = media_ray.transmittance_after(i++)) {
                for (std::size_t medium = 0; medium < scene.media.size(); ++medium) {
                    const float alpha = media_ray.radiance(medium, i, i + 1)[3];
                    if (alpha > strongest) velocity = media_ray.velocity(medium, i);
                    strongest = max(strongest, alpha);
                }
                if (media_ray.transmittance_after(i) <= 0.5F) break;
            }
            if (i == steps_per_batch) continue;
            const double within = (before - 0.5) / (before - media_ray.transmittance_after(i));
            const Vec3 point = ray.at(step * (k - 0.5 + (i + within) * media_ray.stride()));
            return layers.write_if_nearer(x, y,
                                          {static_cast<float>(dot(point - view.position, view.forward)),
                                           scene.shutter.motion_vector(point, velocity),
                                           {}});
        }
    });
}

}  // namespace mote
