#include "render/transport/path_integrator.hpp"

namespace mote {
namespace {

/// A path ends after this many mirrorings and refractions in a row: without bounces, and with them.
constexpr int max_direct_specular_depth = 12;
constexpr int max_specular_depth = 64;

/// The numbers that decide a path's course, which are stratified over its first few bounces.
enum class Decision : std::uint8_t {
    diffuse_direction,
    diffuse_roulette,
    first_glossy_roulette,
    second_glossy_roulette,
    count
};
constexpr int stratified_bounces = 3;

std::uint32_t purpose_of(Decision decision, int bounces) {
    return static_cast<std::uint32_t>(bounces * static_cast<int>(Decision::count) + static_cast<int>(decision));
}

std::array<double, 2> diffuse_numbers_of(const PathState& path, PixelSampler& sampler) {
    return path.bounces < stratified_bounces
               ? sampler.reserved_2d(purpose_of(Decision::diffuse_direction, path.bounces))
               : sampler.next_2d();
}

/// No path may meet one number twice, so a run of glossy vertices soon takes plain random ones.
double roulette_number_of(const PathState& path, bool is_glossy, PixelSampler& sampler) {
    if (path.bounces >= stratified_bounces || (is_glossy && path.specular_depth > 1)) return sampler.next_random();
    const Decision glossy =
        path.specular_depth == 0 ? Decision::first_glossy_roulette : Decision::second_glossy_roulette;
    return sampler.reserved_1d(purpose_of(is_glossy ? glossy : Decision::diffuse_roulette, path.bounces));
}

const Material& white_material() {
    static const Material white{.color = Color::grey(1)};
    return white;
}

}  // namespace

/// Decides the fate of a vertex's lobes with one number, so that as many go on as their chances add up to.
class PathIntegrator::Roulette {
public:
    explicit Roulette(double u) : u_(u) {}

    /// Returns the weight of a survivor, or 0.
    double play(double chance) {
        chance = min(chance, 1.0);
        u_ -= chance;
        if (!(u_ < 0)) return 0;
        u_ += 1;
        return 1 / chance;
    }

private:
    double u_;
};

PathIntegrator::PathIntegrator(const TransportScene& transport, bool only_catchers)
    : transport_(transport),
      scene_(transport.scene),
      instances_(only_catchers ? transport.catchers : scene_.instances),
      only_catchers_(only_catchers),
      lighting_(transport, only_catchers, radiance_) {
    radiance_.groups.resize(scene_.layers.lights ? scene_.light_groups + 1 : 0);
}

PathIntegrator::PathIntegrator(const TransportScene& transport, const IrradianceCache& cache,
                               std::vector<IrradianceCache::PilotVertex>* queries)
    : PathIntegrator(transport) {
    if (queries != nullptr || !cache.empty()) cache_ = &cache;
    queries_ = queries;
}

void PathIntegrator::begin(double turn, PixelSampler& sampler) {
    radiance_.direct = radiance_.indirect = radiance_.albedo = radiance_.normal = {};
    std::ranges::fill(radiance_.groups, Vec3{});
    sampler_ = &sampler;
    turn_ = turn;
}

const PathRadiance& PathIntegrator::finish() {
    while (!pending_.empty()) {
        PathState path = pending_.back();
        pending_.pop_back();
        while (extend(path, instances_.empty() ? InstanceHit{} : instances_.closest_hit(path.timed_ray()), nullptr)) {
        }
    }
    // A mirrored sprite may have subtracted more light than there is.
    radiance_.direct = max(radiance_.direct, -radiance_.indirect);
    lighting_.note_path(radiance_.total());
    return radiance_;
}

const PathRadiance& PathIntegrator::from_surface(const TimedRay& ray, const InstanceHit& hit, const SurfacePoint& point,
                                                 double turn, PixelSampler& sampler) {
    begin(turn, sampler);
    PathState path{ray, ray.time, scene_.camera_stack};
    path.spread = static_cast<float>(0.5 / scene_.shutter.centre().focal_pixels);
    if (extend(path, hit, &point)) pending_.push_back(path);
    return finish();
}

const PathRadiance& PathIntegrator::from_white_surface(PathState path, const SurfacePoint& point, double turn,
                                                       PixelSampler& sampler) {
    begin(turn, sampler);
    path.throughput = Vec3::all(1);
    path.roulette_scale = 1;
    const Instance white{};
    scatter_at_surface(path, {&white}, {point.normal, point.shadow_origin, point.transmit_origin});
    return finish();
}

PathState PathIntegrator::path_to(const ScatterPoint& point) const {
    PathState path{{point.position, point.view_direction}, point.time, scene_.camera_stack};
    path.from_sprite = point.sprite;
    path.width = static_cast<float>(scene_.pixel_width_at(point.position) / 2);
    return path;
}

const PathRadiance& PathIntegrator::from_volume(const ScatterPoint& point, double turn, PixelSampler& sampler) {
    begin(turn, sampler);
    PathState path = path_to(point);
    if (scatter_in_volume(path, point.position, point.anisotropy, point.min_distance,
                          point.sprite != SpriteId{} && !transport_.key_lights.empty()))
        pending_.push_back(path);
    return finish();
}

Vec3 PathIntegrator::from_key_light(const ScatterPoint& point, const AnalyticLight& light,
                                    PixelSampler& sampler) const {
    const PathState path = path_to(point);
    return lighting_.from_light({.path = path, .position = point.position, .anisotropy = point.anisotropy}, light,
                                light.incident_at(point.position, point.min_distance), sampler);
}

/// Returns the importance below which a path plays Russian roulette, and to which a survivor's is raised.
double PathIntegrator::roulette_threshold(const PathState& path) const {
    // Without an environment light, most reflections are of darkness, and can be followed less often.
    if (!scene_.has_bounces()) return scene_.lights.environments.empty() ? 0.15 : 0.02;
    if (path.origin != PathState::Origin::camera) return 0.3;
    return path.specular_depth == 0 ? 0.1 : 0.2;
}

void PathIntegrator::note_features(const PathState& path, const Vec3& albedo, const Vec3& normal) {
    if (path.origin != PathState::Origin::camera) return;
    radiance_.albedo += path.throughput * albedo;
    radiance_.normal += normal * max_component(path.throughput);
}

bool PathIntegrator::scatter_in_volume(PathState& path, const Vec3& position, double anisotropy, double min_distance,
                                       bool has_key_light) {
    if (!may_scatter(path) || path.throughput == Vec3{}) return false;
    const PathVertex vertex{.path = path,
                            .position = position,
                            .anisotropy = anisotropy,
                            .min_distance = min_distance,
                            .has_key_light = has_key_light};
    const auto [u, v] = sampler_->next_2d();
    lighting_.add(vertex, turn_, *sampler_);
    const Vec3 direction = sample_henyey_greenstein(path.ray.direction, anisotropy, u, v);
    const double pdf = henyey_greenstein(dot(path.ray.direction, direction), anisotropy);
    if (!scene_.has_bounces()) {
        if (!scene_.lights.environments.empty())
            lighting_.add_environment_along(vertex, direction, Vec3::all(1), pdf, *sampler_);
        return false;
    }
    path.ray = {position, direction};
    path.pdf = pdf;
    path.roughness = 1;
    path.origin = PathState::Origin::volume;
    path.specular_depth = 0;
    path.sees_sprites = path.is_caustic = false;
    ++path.bounces;
    const double survival = max_component(path.throughput) * path.roulette_scale / roulette_threshold(path);
    if (survival >= 1) return true;
    path.throughput *= 1 / survival;
    return sampler_->next_random() < survival;
}

bool PathIntegrator::is_within_specular_depth(const PathState& path) const {
    return path.specular_depth < (scene_.has_bounces() ? max_specular_depth : max_direct_specular_depth);
}

void PathIntegrator::add_surface_emission(const PathState& path, const InstanceHit& hit, const SurfacePoint& point) {
    const Vec3 emission = hit.instance->material->emission.rgb * point.tint;
    const double light_pdf =
        scene_.has_bounces()
            ? transport_.emitters.surface_pdf(*hit.instance, hit.hit.distance, -dot(point.normal, path.ray.direction))
            : 0;
    radiance_.add(path.throughput * emission * power_heuristic(path.pdf, light_pdf), emission_group,
                  path.origin == PathState::Origin::camera);
    note_features(path, min(emission, Vec3::all(1)), {});
}

void PathIntegrator::scatter_at_surface(const PathState& path, const InstanceHit& hit, const SurfacePoint& point) {
    const Instance& instance = *hit.instance;
    const Material& material = instance.material != nullptr ? *instance.material : white_material();
    const bool has_bounces = scene_.has_bounces();
    const auto [eta, is_real] = instance.is_glass() ? path.stack.interface_at(instance, point.is_backface)
                                                    : DielectricStack::Interface{1, true};
    if (!is_real) return is_within_specular_depth(path) ? pass_through(path, instance, point) : void();

    if (material.glows() && may_scatter(path)) add_surface_emission(path, hit, point);
    if (!may_scatter(path) && !material.is_glossy()) return;

    Bsdf exact(material, point, -path.ray.direction, eta);
    if (path.origin != PathState::Origin::camera) exact.limit_albedo();
    if (end_in_cache(path, instance, point, exact.albedo())) return;
    const Bsdf bsdf = has_bounces ? exact : exact.roughened(path.roughness);
    PathVertex vertex{path, point.shadow_origin, &instance, &point, &bsdf};
    if (material.is_glossy()) {
        const bool samples_lights = may_scatter(path) && !bsdf.is_smooth();
        vertex.is_inside = instance.is_glass() && path.stack.contains(instance);
        vertex.samples_reflection = samples_lights && !vertex.is_inside;
        vertex.samples_transmission = has_bounces && samples_lights && bsdf.refracts() && vertex.is_inside;
        vertex.reflects_caustics = has_bounces && path.origin == PathState::Origin::surface && casts_caustics(instance);
    }
    follow_lobes(vertex, sample_lobes(vertex));
}

PathIntegrator::LobeSample PathIntegrator::sample_lobes(const PathVertex& vertex) {
    const Bsdf& bsdf = *vertex.bsdf;
    LobeSample lobes;
    if (may_scatter(vertex.path) && (scene_.has_bounces() || !vertex.is_inside)) lobes.albedo = bsdf.albedo();
    if (lobes.albedo != Vec3{}) lobes.diffuse_numbers = diffuse_numbers_of(vertex.path, *sampler_);
    if (!bsdf.is_glossy()) return lobes;
    const auto [u, v] = bsdf.is_smooth() ? std::array{0.0, 0.0} : sampler_->next_2d();
    lobes.microfacet_normal = bsdf.sample_visible_normal(u, v);
    lobes.reflectance = bsdf.reflectance(lobes.microfacet_normal);
    lobes.transmittance = bsdf.transmittance(lobes.microfacet_normal);
    return lobes;
}

/// Returns how many rays leave a matte surface that the camera sees. A ray through glass has cost so much that its end
/// is worth two. Where no direct light arrives in a sunlit scene, these rays carry all the light, and so all the noise.
int PathIntegrator::diffuse_rays(const PathState& path, bool is_unlit) const {
    if (path.specular_depth > 0) return 2;
    return is_unlit && transport_.has_sun ? 4 : 1;
}

void PathIntegrator::follow_lobes(const PathVertex& vertex, const LobeSample& lobes) {
    const PathState& path = vertex.path;
    const auto& [albedo, reflectance, transmittance, microfacet_normal, diffuse_numbers] = lobes;
    const bool has_bounces = scene_.has_bounces();
    const bool is_seen = has_bounces && path.origin == PathState::Origin::camera;
    const bool is_glossy = vertex.bsdf->is_glossy();
    // What the camera sees counts by its share of the surface's light, which on a dark surface is still all there is.
    const double gain = is_seen ? 1 / max(max_component(albedo + reflectance + transmittance), 0.02) : 1;
    const double importance = gain * max_component(path.throughput) * path.roulette_scale / roulette_threshold(path);
    const double diffuse_chance = importance * (has_bounces || albedo == Vec3{} ? max_component(albedo) : 1);
    Roulette roulette(is_glossy || diffuse_chance < 1 ? roulette_number_of(path, is_glossy, *sampler_) : 0);

    if (path.bounces > 0 && pending_.empty()) sampler_->end_stratification();
    const Vec3 direct_before = radiance_.direct;
    if (may_scatter(path)) lighting_.add(vertex, turn_, *sampler_);
    note_features(path, albedo + (gathers_photons_glossily(*vertex.instance) ? reflectance : Vec3{}),
                  vertex.point->normal * (albedo != Vec3{} ? 1 : 0.5));

    const int rays = is_seen && diffuse_chance > 1.5 ? diffuse_rays(path, radiance_.direct == direct_before) : 1;
    const double diffuse_weight = roulette.play(diffuse_chance) / rays;
    for (int i = 0; i < rays && diffuse_weight > 0; ++i)
        scatter_diffusely(vertex,
                          rays > 1 ? sampler_->split(i, rays).reserved_2d(purpose_of(Decision::diffuse_direction, 0))
                                   : diffuse_numbers,
                          diffuse_weight, gain * rays);
    if (!is_within_specular_depth(path)) {
        // A path that is still trapped in glass would most likely have ended on the environment.
        if (!has_bounces && path.stack.top() != nullptr) add_environments(path);
        return;
    }
    if (const double weight = roulette.play(importance * max_component(reflectance)); weight > 0)
        scatter_specularly(vertex, microfacet_normal, reflectance * weight, false);
    if (const double weight = roulette.play(importance * max_component(transmittance)); weight > 0)
        scatter_specularly(vertex, microfacet_normal, transmittance * weight, true);
}

bool PathIntegrator::end_in_cache(const PathState& path, const Instance& instance, const SurfacePoint& point,
                                  const Vec3& albedo) {
    if (cache_ == nullptr || path.bounces != 1 || path.origin != PathState::Origin::surface ||
        instance.material == nullptr || instance.material->is_glossy())
        return false;
    const std::uint64_t key = cache_->key_of(path, instance, point);
    if (queries_ != nullptr) {
        queries_->push_back({key, path, point});
        return true;
    }
    const std::span<const Vec3f> light = cache_->find(key);
    if (light.empty()) return false;
    const Vec3 weight = path.throughput * albedo;
    radiance_.indirect += weight * light[0].as<double>();
    for (std::size_t group = 0; group < radiance_.groups.size(); ++group)
        radiance_.groups[group] += weight * light[group + 1].as<double>();
    return true;
}

/// Continues a path through a face that lies within other glass, and so is not there. A shadow ray stops at it all the
/// same.
void PathIntegrator::pass_through(const PathState& path, const Instance& instance, const SurfacePoint& point) {
    PathState& onward = pending_.emplace_back(path);
    onward.ray.origin = point.transmit_origin;
    onward.stack.cross(instance, point.is_backface);
    onward.pdf = infinity;
    onward.sees_sprites = true;
    onward.is_caustic = scene_.has_bounces() && path.origin != PathState::Origin::camera;
    ++onward.specular_depth;
}

void PathIntegrator::scatter_diffusely(const PathVertex& vertex, const std::array<double, 2>& numbers, double weight,
                                       double gain) {
    const Bsdf& bsdf = *vertex.bsdf;
    if (!scene_.has_bounces() && scene_.lights.environments.empty()) return;
    const LensSample flat = LensSample::at(numbers[0], numbers[1]);
    const double cosine = std::sqrt(1 - numbers[0]);
    const Vec3 direction = from_local_frame({flat.x, flat.y, cosine}, bsdf.normal());
    if (!scene_.has_bounces())
        return lighting_.add_environment_along(vertex, direction, bsdf.albedo() * weight, cosine / pi, *sampler_);

    PathState& onward = pending_.emplace_back(vertex.path);

    onward.ray = {vertex.position, direction};
    onward.throughput = onward.throughput * bsdf.albedo() * weight;
    onward.roulette_scale *= gain;
    onward.pdf = vertex.is_inside ? infinity : cosine / pi;
    onward.roughness = 1;
    onward.origin = PathState::Origin::surface;
    onward.specular_depth = 0;
    onward.length = 0;
    onward.sees_sprites = vertex.is_inside;
    onward.is_caustic = false;
    ++onward.bounces;
}

void PathIntegrator::scatter_specularly(const PathVertex& vertex, const Vec3& microfacet_normal, const Vec3& share,
                                        bool is_transmitted) {
    const Bsdf& bsdf = *vertex.bsdf;
    const bool has_bounces = scene_.has_bounces();
    PathState& onward = pending_.emplace_back(vertex.path);
    onward.throughput = onward.throughput * share;
    if (is_transmitted) {
        onward.ray = {vertex.point->transmit_origin, bsdf.refracted(microfacet_normal)};
        onward.stack.cross(*vertex.instance, vertex.point->is_backface);
        onward.pdf = vertex.samples_transmission ? bsdf.evaluate_transmission(onward.ray.direction).pdf : infinity;
        onward.is_caustic = has_bounces && onward.origin != PathState::Origin::camera;
        // Radiance is denser in glass, by the square of the index.
        if (has_bounces) {
            onward.throughput *= square(bsdf.eta());
            onward.roulette_scale /= square(bsdf.eta());
        }
    } else {
        onward.ray = {vertex.position, bsdf.reflected(microfacet_normal)};
        onward.pdf = vertex.samples_reflection ? bsdf.reflection_pdf(onward.ray.direction) : infinity;
        onward.is_caustic = vertex.reflects_caustics;
    }
    if (!(onward.pdf > 0)) onward.pdf = infinity;
    const Material& material = *vertex.instance->material;
    const bool is_sampled = is_transmitted ? vertex.samples_transmission : vertex.samples_reflection;
    const bool is_only_coat = material.metallic == 0 && !vertex.instance->is_glass();
    onward.sees_sprites = TransportScene::is_sharp(bsdf.roughness()) ||
                          (has_bounces ? !is_sampled && vertex.instance->is_glass() : !is_only_coat);
    onward.roughness = max(onward.roughness, bsdf.roughness());
    // The cone takes in the directions that lie between this sample and the pixel's others.
    onward.spread =
        max(onward.spread, static_cast<float>(min(square(onward.roughness), 0.2) / std::sqrt(scene_.settings.samples)));
    if (has_bounces && onward.origin == PathState::Origin::camera && gathers_photons_glossily(*vertex.instance))
        onward.origin = PathState::Origin::surface;
    ++onward.specular_depth;
}

}  // namespace mote
