#include "render/transport/sprite_lighting.hpp"

#include "core/runtime/interruption.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "render/sprites/sprite.hpp"
#include "render/transport/path_integrator.hpp"
#include "render/transport/radiance_pyramid.hpp"

namespace mote {
namespace {

/// The finest cells are this many pixels wide.
constexpr double cell_pixels = 3;
/// However little they cover, the sprites together get this many paths for each of `render.samples`.
constexpr double least_paths = 20000;
/// No sprite gets more paths than this for each of `render.samples`.
constexpr double most_paths_each = 64;

class SpriteLighter {
public:
    SpriteLighter(const TransportScene& transport, std::uint32_t set)
        : transport_(transport),
          scene_(transport.scene),
          set_(set),
          sprites_(scene_.sprites[set]),
          channels_(1 + (scene_.layers.lights ? scene_.light_groups : 0)),
          anisotropy_(sprites_.style->anisotropy.at(scene_.frame.time)),
          illumination_(channels_) {
        for (Buffer<Vec3f>& channel : illumination_)
            channel = parallel_map(scene_.frame.count, [](std::size_t /*i*/) { return Vec3f{}; });
    }

    std::vector<Buffer<Vec3f>> light(const ProgressHandler& progress) {
        sort_into_cells();
        if (members_.empty()) return std::move(illumination_);
        std::vector<std::uint64_t> keys(starts_.size() - 1);
        for (std::size_t cell = 0; cell < keys.size(); ++cell) keys[cell] = members_[starts_[cell]].key;
        const std::size_t cells = keys.size();
        RadiancePyramid pyramid(std::move(keys), channels_);
        visibilities_.resize(cells);
        const std::size_t chunk_size = std::clamp<std::size_t>(cells / 512, 1, 256);
        StageProgress stage(progress, "lighting particles", 2 * chunk_count(cells, chunk_size));
        const auto for_each_occupied_cell = [&](auto visit) {
            parallel_chunks(cells, chunk_size, [&](std::size_t begin, std::size_t end) {
                PathIntegrator integrator(transport_);
                for (std::size_t cell = begin; cell < end; ++cell) visit(cell, integrator);
                stage.advance();
            });
        };
        for_each_occupied_cell(
            [&](std::size_t cell, PathIntegrator& integrator) { trace_cell(cell, integrator, pyramid); });
        const std::vector<Vec3f> estimates = pyramid.estimate();
        for_each_occupied_cell([&](std::size_t cell, PathIntegrator& integrator) {
            finish_cell(cell, integrator, std::span(estimates).subspan(cell * channels_, channels_));
        });
        return std::move(illumination_);
    }

private:
    /// A sprite that may be in the picture.
    struct Member {
        std::uint64_t key;
        std::uint32_t particle;
        float own_weight;  ///< The weight of the paths that have started at it.
    };

    bool is_in_view(std::size_t particle) const {
        const Sprite sprite(scene_, sprites_, particle);
        if (!sprite.is_visible()) return false;
        const MotionPath path = sprite.motion_path();
        const ScreenDisc disc = path.centre();
        const double travel = path.travel();
        if (disc.depth < near_clip) return travel == infinity && max(path.depth_at(0), path.depth_at(1)) >= near_clip;
        const CameraView& view = scene_.shutter.centre();
        const double reach = bounding_radius(disc) + 2 * travel;
        return disc.x > -reach && disc.y > -reach && disc.x < view.width + reach && disc.y < view.height + reach;
    }

    void sort_into_cells() {
        members_ = parallel_map_if(
            scene_.frame.count, [&](std::size_t i) { return is_in_view(i); },
            [](std::size_t i) {
                return Member{0, static_cast<std::uint32_t>(i), 0};
            });
        if (members_.empty()) return;
        // The harmonic mean favours the near sprites, and is not swayed by far strays.
        double inverse_widths = 0;
        const std::size_t stride = members_.size() / 65536 + 1;
        for (std::size_t i = 0; i < members_.size(); i += stride)
            inverse_widths += 1 / (scene_.pixel_width_at(position_of(members_[i])) +
                                   scene_.radius[members_[i].particle] / cell_pixels);
        const double cells_per_metre =
            inverse_widths / static_cast<double>(chunk_count(members_.size(), stride)) / cell_pixels;
        parallel_chunks(members_.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            for (Member& member : std::span(members_).subspan(begin, end - begin)) {
                const Vec3 place = (position_of(member) - scene_.shutter.centre().position) * cells_per_metre +
                                   Vec3::all(RadiancePyramid::max_coordinate / 2.0);
                member.key = RadiancePyramid::key_of(
                    min(max(place, Vec3{}), Vec3::all(RadiancePyramid::max_coordinate)).as<int>());
            }
        });
        parallel_stable_sort(members_, &Member::key);
        starts_ = parallel_map_if(
            members_.size() + 1,
            [&](std::size_t i) { return i == 0 || i == members_.size() || members_[i].key != members_[i - 1].key; },
            [](std::size_t i) { return i; });
    }

    std::span<Member> members_of(std::size_t cell) {
        return std::span(members_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
    }
    Vec3 position_of(const Member& member) const { return scene_.frame.position[member.particle].as<double>(); }

    PathIntegrator::ScatterPoint point_of(const Member& member, PixelSampler& sampler) const {
        const StreakPath streak = scene_.streak_of(member.particle);
        const double phase = scene_.shutter.half_shutter() > 0 ? 2 * sampler.next_1d() - 1 : 0;
        const Vec3 position = streak.centre + streak.half_travel * phase;
        const Vec3 direction = normalized(position - scene_.shutter.centre().position);
        // The point is lifted toward the camera, off any surface that the sprite rests on.
        const double radius = scene_.radius[member.particle];
        return {position - direction * min(radius, 1e-5 * (1 + max_component(abs(position)))),
                direction == Vec3{} ? unit_y : direction,
                static_cast<float>(phase * scene_.shutter.half_shutter()),
                anisotropy_,
                radius * std::numbers::inv_sqrt3,
                {set_, member.particle}};
    }

    /// Returns how many paths a sprite deserves, if nothing hides it.
    double paths_for(const Member& member) const {
        const double pixels = pi * square(scene_.radius[member.particle] / scene_.pixel_width_at(position_of(member))) *
                              scene_.opacity[member.particle] * sprites_.coverage(scene_.frame, member.particle);
        return scene_.settings.samples *
               min(pixels + least_paths / static_cast<double>(members_.size()), most_paths_each);
    }

    void trace_cell(std::size_t cell, PathIntegrator& integrator, RadiancePyramid& pyramid) {
        const std::span<Member> members = members_of(cell);
        const std::uint32_t sequence =
            mix_bits(scene_.noise_seed() + set_) + static_cast<std::uint32_t>(members[0].key >> 6U);
        PixelSampler own(sequence + 1, static_cast<std::uint32_t>(cell));
        const Vec3 position = position_of(members[members.size() / 2]);
        const Vec3 to_camera = scene_.shutter.centre().position - position;
        // Sprites that only add light hide nothing.
        const double visibility = occludes(sprites_.style->blend) && to_camera != Vec3{}
                                      ? transport_.occluders.transmittance({{position, normalized(to_camera)}, 0},
                                                                           length(to_camera), {2, {}, false}, own)
                                      : 1;
        visibilities_[cell] = static_cast<float>(visibility);
        double deserved = 0;
        for (const Member& member : members) deserved += paths_for(member);
        const double wanted = deserved * max(visibility, 1e-6);
        // A cell that deserves less than a path gets one only by chance, unless it is the first in its block of 4³
        // cells.
        const bool is_first = cell == 0 || members[0].key >> 6U != members_[starts_[cell - 1]].key >> 6U;
        const auto count = max(static_cast<std::uint32_t>(wanted + own.next_random()), is_first ? 1U : 0U);
        const auto weight = static_cast<float>(is_first ? min(wanted, 1.0) : 1);

        std::vector<Vec3f> radiance(count > 0 ? channels_ : 0);
        double next = own.next_random() * deserved / count;
        std::uint32_t index = 0;
        for (Member& member : members) {
            for (next -= paths_for(member); next < 0 && index < count; next += deserved / count) {
                PixelSampler sampler(sequence, static_cast<std::uint32_t>(members[0].key % 64 * count) + index++);
                const PathIntegrator::ScatterPoint point = point_of(member, sampler);
                const PathRadiance& traced = integrator.from_volume(point, sampler.next_random(), sampler);
                for (std::size_t i = 0; i < channels_; ++i) {
                    radiance[i] = (i == 0 ? traced.total() : traced.groups[i - 1]).as<float>();
                    illumination_[i][member.particle] += radiance[i] * weight;
                }
                member.own_weight += weight;
                pyramid.add(cell, radiance, weight);
            }
        }
        if (count > 256) throw_if_interrupted();
    }

    void finish_cell(std::size_t cell, const PathIntegrator& integrator, std::span<const Vec3f> estimate) {
        constexpr float pull = RadiancePyramid::half_weight;
        for (const Member& member : members_of(cell)) {
            for (std::size_t i = 0; i < channels_; ++i) {
                Vec3f& value = illumination_[i][member.particle];
                value = (value + estimate[i] * pull) / (member.own_weight + pull);
            }
            if (visibilities_[cell] < 1e-5F) continue;
            const int count =
                1 + static_cast<int>(min(paths_for(member) * visibilities_[cell] / 4, 4.0 * scene_.settings.samples));
            for (const AnalyticLight* light : transport_.key_lights) {
                Vec3 sum{};
                for (int i = 0; i < count; ++i) {
                    PixelSampler sampler(mix_bits(scene_.noise_seed() + member.particle),
                                         static_cast<std::uint32_t>(i));
                    const PathIntegrator::ScatterPoint point = point_of(member, sampler);
                    sum += integrator.from_key_light(point, *light, sampler) / count;
                }
                illumination_[0][member.particle] += sum.as<float>();
                if (channels_ > 1) illumination_[1 + light->group][member.particle] += sum.as<float>();
            }
        }
    }

    const TransportScene& transport_;
    const RenderScene& scene_;
    std::uint32_t set_;
    const SpriteSet& sprites_;
    std::size_t channels_;
    double anisotropy_;
    std::vector<Buffer<Vec3f>> illumination_;
    Buffer<Member> members_;
    Buffer<std::size_t> starts_;  // Where each cell's members begin, and last where they end.
    Buffer<float> visibilities_;  // The transmittance from each cell to the camera.
};

}  // namespace

std::vector<Buffer<Vec3f>> trace_sprite_light(const TransportScene& transport, std::uint32_t set,
                                              const ProgressHandler& progress) {
    return SpriteLighter(transport, set).light(progress);
}

}  // namespace mote
