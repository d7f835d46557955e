#include "render/transport/occluders.hpp"

#include "core/geometry/point_moments.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "render/media/medium_builders.hpp"
#include "render/sprites/sprite.hpp"

namespace mote {
namespace {

/// A set of at most this many sprites has no dust.
constexpr std::size_t max_single_sprites = 30000;
/// A sprite is dust only if its radius is below this share of a voxel.
constexpr double max_dust_radius = 0.5;

/// Where a set's dust lies, and how finely it is voxelised.
struct DustGrid {
    Bounds bounds;
    double voxel_size;
};

DustGrid dust_grid_of(const RenderScene& scene, std::span<const std::uint32_t> particles) {
    struct ChunkStats {
        Bounds bounds;
        PointMoments moments;
        double squared_radii = 0;
    };
    ChunkStats all;
    for (const ChunkStats& part :
         parallel_map_chunks(particles.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
             ChunkStats own;
             for (const std::uint32_t i : particles.subspan(begin, end - begin)) {
                 own.bounds.add(scene.frame.position[i].as<double>());
                 own.moments.add(scene.frame.position[i].as<double>(), 1);
                 own.squared_radii += square<double>(scene.radius[i]);
             }
             return own;
         })) {
        all.bounds.add(part.bounds);
        all.moments.add(part.moments);
        all.squared_radii += part.squared_radii;
    }
    const auto count = static_cast<double>(particles.size());
    const Bounds bulk = all.moments.within(3);
    const Vec3 size = min(all.bounds.high, bulk.high) - max(all.bounds.low, bulk.low);
    // Voxels finer than the sprites, or than the gaps between them, would add nothing.
    const double voxel_size =
        std::max({max_component(size) / scene.settings.shadow_resolution, 3 * std::sqrt(all.squared_radii / count),
                  0.5 * portable::pow(size.x * size.y * size.z / count, 1.0 / 3)});
    return {Bounds::around(bulk.centre(), Vec3::all(900 * voxel_size)), voxel_size};
}

}  // namespace

Occluders::Occluders(const RenderScene& scene) : scene_(scene), dust_voxel_sizes_(scene.sprites.size()) {
    // Without bounces, the shadow maps serve all but the surfaces under an environment.
    if (!scene.has_bounces() && (scene.instances.empty() || scene.lights.environments.empty())) return;
    for (const Medium& medium : scene.media) volumes_.emplace_back(medium, scene.settings.samples);
    std::vector<SpriteId> single;
    for (std::uint32_t set = 0; set < scene.sprites.size(); ++set) {
        if (scene.sprites[set].stops_light(scene.has_bounces())) add_sprites(set, single);
    }
    for (const Medium& medium : dust_media_) dust_.emplace_back(medium, scene.settings.samples);
    if (!single.empty()) sprites_.emplace(scene, SpriteBvh::Purpose::shadows, single);
}

void Occluders::add_sprites(std::uint32_t set, std::vector<SpriteId>& single) {
    const SpriteSet& sprites = scene_.sprites[set];
    const Buffer<std::uint32_t> particles = parallel_map_if(
        scene_.frame.count, [&](std::size_t i) { return Sprite(scene_, sprites, i).is_visible(); },
        [](std::size_t i) { return static_cast<std::uint32_t>(i); });
    const DustGrid grid = particles.size() > max_single_sprites ? dust_grid_of(scene_, particles) : DustGrid{{}, 0};
    std::vector<std::uint32_t> dust;
    for (const std::uint32_t i : particles) {
        const Vec3 position = scene_.frame.position[i].as<double>();
        const bool is_dust =
            scene_.radius[i] < max_dust_radius * grid.voxel_size && grid.bounds.overlaps({position, position});
        is_dust ? dust.push_back(i) : single.push_back({set, i});
    }
    if (dust.empty()) return;
    Medium medium = make_dust_medium(scene_, std::move(dust), sprites, grid.voxel_size);
    if (medium.bricks.empty()) return;
    const double time = scene_.frame.time;
    const Vec3 texture = sprites.billboards != nullptr ? sprites.billboards->mean_color() : Vec3::all(1);
    medium.coefficients = {.albedo = sprites.style->lit ? texture * sprites.style->intensity.at(time) : Vec3{},
                           .anisotropy = sprites.style->anisotropy.at(time)};
    dust_voxel_sizes_[set] = medium.voxel_size();
    dust_media_.push_back(std::move(medium));
}

double Occluders::self_depth(const SpriteId& sprite) const {
    if (sprite == SpriteId{}) return 0;
    const double voxel_size = dust_voxel_sizes_[sprite.set];
    const double radius = scene_.radius[sprite.particle];
    if (!(radius < max_dust_radius * voxel_size)) return 0;
    return dust_self_depth(pi * square(radius) * scene_.shadow_opacity(scene_.sprites[sprite.set], sprite.particle),
                           voxel_size);
}

double Occluders::transmittance(const TimedRay& ray, double distance, const Query& query, PixelSampler& sampler) const {
    double transmittance = sprites_ && query.meets_sprites ? sprites_->transmittance(ray, distance, query.ends) : 1;
    double depth = 0;
    const auto pass_through = [&](std::span<const MediumTracker> trackers) {
        for (const MediumTracker& tracker : trackers) {
            if (transmittance == 0 || tracker.medium().coefficients.extinction == 0) continue;
            if (query.coarseness > 0) {
                depth += tracker.march_optical_depth(ray, distance, sampler.next_random(), query.coarseness);
            } else {
                transmittance *= tracker.track_transmittance(ray, distance, sampler);
            }
        }
    };
    pass_through(dust_);
    if (depth > 0) depth = max(depth - self_depth(query.ends[0]), 0.0);
    pass_through(volumes_);
    return depth > 0 ? transmittance * portable::exp(-depth) : transmittance;
}

}  // namespace mote
