#pragma once

#include "render/transport/direct_lighting.hpp"
#include "render/transport/irradiance_cache.hpp"

namespace mote {

/// A path tracer (Kajiya 1986) over surfaces, volumes, glass interiors and sprites, with next-event estimation and
/// multiple importance sampling (Veach and Guibas 1995). At a surface each lobe may go on, by Russian roulette on its
/// share of the light, so a path splits where much is at stake and ends where little is.
///
/// With `render.bounces` above 0 it converges as the samples rise: the blurs of caustics, highlights and the irradiance
/// cache, and the steps of marched shadows, all shrink. Two approximations stay. Dust is voxelised, and a shadow ray
/// from a volume passes through glass unbent. At 0 a path ends at its first broad scattering, and its mirrored rays
/// read the light that was baked into the volumes and the sprites.
///
/// One integrator serves one thread. A result is valid until the next call.
class PathIntegrator {
public:
    /// With `only_catchers`, the scene holds nothing but the shadow catchers and the lights.
    explicit PathIntegrator(const TransportScene& transport, bool only_catchers = false);
    /// Paths end in the `cache` where they can. With `queries`, they end there whatever it holds, and are listed
    /// instead.
    PathIntegrator(const TransportScene& transport, const IrradianceCache& cache,
                   std::vector<IrradianceCache::PilotVertex>* queries = nullptr);

    /// Returns the light that leaves a camera ray's first hit. Volumes and sprites in front of that are left out. A
    /// shadow catcher counts as a white surface. `turn`, from 0 to 1, is the sample's place among those of its pixel.
    const PathRadiance& from_surface(const TimedRay& ray, const InstanceHit& hit, const SurfacePoint& point,
                                     double turn, PixelSampler& sampler);

    /// Returns the light that a white surface would send back along a path that has come to `point`.
    const PathRadiance& from_white_surface(PathState path, const SurfacePoint& point, double turn,
                                           PixelSampler& sampler);

    /// A point of a volume or a lit sprite that the camera sees.
    struct ScatterPoint {
        Vec3 position, view_direction;
        float time;
        double anisotropy;
        double min_distance;
        SpriteId sprite{};
    };
    /// Returns the light that it scatters toward the camera at albedo 1. For a sprite, the key lights are left out.
    const PathRadiance& from_volume(const ScatterPoint& point, double turn, PixelSampler& sampler);
    /// Returns the direct light that one key light adds to that.
    Vec3 from_key_light(const ScatterPoint& point, const AnalyticLight& light, PixelSampler& sampler) const;

private:
    /// Where a ray is stopped before it reaches a surface.
    struct VolumeEvent {
        double distance;
        Vec3 albedo{};
        double anisotropy = 0, min_distance = 0;
        bool is_collision = false;
    };
    /// The shares of light that a surface's lobes would carry on, with what decides their directions.
    struct LobeSample {
        Vec3 albedo{}, reflectance{}, transmittance{}, microfacet_normal{};
        std::array<double, 2> diffuse_numbers{};
    };
    class InteriorSampler;
    class Roulette;

    void begin(double turn, PixelSampler& sampler);
    const PathRadiance& finish();
    PathState path_to(const ScatterPoint& point) const;

    /// Follows a ray to its next vertex. Returns true if `path` then holds another ray; more may be left in `pending_`.
    bool extend(PathState& path, const InstanceHit& hit, const SurfacePoint* first_point);
    void sample_collision(const PathState& path, VolumeEvent& event);
    void add_volume_emission(const PathState& path, double distance, const InteriorSampler& interior);
    double add_baked_volumes(const PathState& path, double distance);
    const SpriteBvh* find_sprites(const PathState& path, SpriteBvh::Cone& cone);
    Vec3 meet_sprites(const PathState& path, double distance, const InteriorSampler& interior);
    void add_unlit_sprite(const PathState& path, const SpriteSet& set, const Vec3& color);
    void add_baked_sprite(const SpriteSet& set, std::uint32_t particle, const Vec3& weight);
    void scatter_at_sprite(const PathState& path, const SpriteBvh::Hit& hit, const Vec3& weight);
    void add_area_lights(const PathState& path, double distance, const InteriorSampler& interior);
    void add_environments(const PathState& path);
    bool add_plate(const PathState& path, const Vec3& toward, bool is_stand_in);
    bool scatter_in_volume(PathState& path, const Vec3& position, double anisotropy, double min_distance,
                           bool has_key_light = false);
    void scatter_at_surface(const PathState& path, const InstanceHit& hit, const SurfacePoint& point);
    void add_surface_emission(const PathState& path, const InstanceHit& hit, const SurfacePoint& point);
    LobeSample sample_lobes(const PathVertex& vertex);
    int diffuse_rays(const PathState& path, bool is_unlit) const;
    void follow_lobes(const PathVertex& vertex, const LobeSample& lobes);
    bool end_in_cache(const PathState& path, const Instance& instance, const SurfacePoint& point, const Vec3& albedo);
    void pass_through(const PathState& path, const Instance& instance, const SurfacePoint& point);
    /// `gain` multiplies the importance of the onward path, and not its light.
    void scatter_diffusely(const PathVertex& vertex, const std::array<double, 2>& numbers, double weight, double gain);
    void scatter_specularly(const PathVertex& vertex, const Vec3& microfacet_normal, const Vec3& share,
                            bool is_transmitted);
    void note_features(const PathState& path, const Vec3& albedo, const Vec3& normal);
    bool may_scatter(const PathState& path) const { return path.bounces <= scene_.settings.bounces; }
    bool is_within_specular_depth(const PathState& path) const;
    double roulette_threshold(const PathState& path) const;

    const TransportScene& transport_;
    const RenderScene& scene_;
    const InstanceSet& instances_;
    bool only_catchers_;
    const IrradianceCache* cache_ = nullptr;
    std::vector<IrradianceCache::PilotVertex>* queries_ = nullptr;
    PathRadiance radiance_;
    DirectLighting lighting_;
    PixelSampler* sampler_ = nullptr;
    double turn_ = 0;
    std::vector<PathState> pending_;
    std::vector<SpriteBvh::Hit> sprite_hits_;
};

/// Samples the distance to a scattering in the glass that a ray is in. One colour's extinction is sampled, and the
/// weights are those of the mixture of all three (Chiang et al. 2016, "Practical and controllable subsurface
/// scattering").
class PathIntegrator::InteriorSampler {
public:
    explicit InteriorSampler(const PathState& path) : interior_(path.stack.interior()) {
        if (interior_ == nullptr || interior_->color == Color::grey(0)) return;
        const Vec3 weights = abs(path.throughput) + Vec3::all(1e-30);
        chances_ = weights / (weights.x + weights.y + weights.z);
    }

    void sample(VolumeEvent& event, PixelSampler& sampler) const {
        if (chances_ == Vec3{}) return;
        const auto [u, v] = sampler.next_2d();
        const Vec3& extinction = interior_->extinction.rgb;
        const double distance =
            -portable::log(v) /
            (u < chances_.x ? extinction.x : (u < chances_.x + chances_.y ? extinction.y : extinction.z));
        if (!(distance < event.distance)) return;
        const Vec3 kept = interior_transmittance(*interior_, distance);
        event = {distance, interior_->color.rgb * extinction * (dot(chances_, kept) / dot(chances_, kept * extinction)),
                 interior_->anisotropy, 0.2 / max_component(extinction), true};
    }

    /// Returns the transmittance to a distance, over the chance that the ray gets so far.
    Vec3 weight_at(double distance) const {
        if (interior_ == nullptr) return Vec3::all(1);
        const Vec3 kept = interior_transmittance(*interior_, distance);
        return chances_ == Vec3{} ? kept : kept / dot(chances_, kept);
    }

private:
    const Interior* interior_;
    Vec3 chances_{};  // These are zero if the glass only absorbs.
};

}  // namespace mote
