#include "render/transport/photon_tracer.hpp"

#include <atomic>
#include <numeric>

#include "core/geometry/direction_sampling.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "render/materials/bsdf.hpp"
#include "render/transport/surface_shadows.hpp"

namespace mote {
namespace {

constexpr int max_photon_depth = 32;
constexpr std::size_t photons_per_task = 2048;

bool is_in_view(const CameraView& view, const Vec3& point) {
    const Vec3 projected = view.project(point);
    return std::abs(projected.x) < 0.55 * view.width * projected.z &&
           std::abs(projected.y) < 0.55 * view.height * projected.z;
}

bool receives_photons(const Instance& instance) {
    const Material* const material = instance.material;
    return instance.catches_shadows || (material != nullptr && (material->metallic + material->glass_weight() < 1 ||
                                                                gathers_photons_glossily(instance)));
}

/// Returns the bounds of the nearer two thirds of the surfaces in the picture that can show caustics.
Bounds find_focus(const RenderScene& scene) {
    constexpr int side = 24;
    const CameraView& view = scene.shutter.centre();
    std::vector<Vec3> points;
    for_each_cell({0, 0, 0}, {side - 1, side - 1, 0}, [&](const Vec3i& cell) {
        TimedRay ray{view.generate_ray((cell.x + 0.5) * view.width / side, (cell.y + 0.5) * view.height / side), 0};
        for (int crossings = 0; crossings < 8; ++crossings) {
            const auto [instance, hit] = scene.instances.closest_hit(ray);
            if (instance == nullptr) return;
            if (receives_photons(*instance)) return points.push_back(ray.at(hit.distance));
            ray.origin = instance->shape->surface_at(ray, hit).transmit_origin;
        }
    });
    std::ranges::stable_sort(points, {}, [&](const Vec3& point) { return length_squared(point - view.position); });
    Bounds focus;
    for (const Vec3& point : std::span(points).first((2 * points.size() + 2) / 3)) focus.add(point);
    return focus;
}

/// Picks the mirrored or the refracted way by its share of the light. Returns false if the photon is absorbed.
bool scatter_photon(const Instance& instance, const SurfacePoint& point, DielectricStack& stack, TimedRay& ray,
                    Vec3& flux, PixelSampler& sampler) {
    const auto [eta, is_real] =
        instance.is_glass() ? stack.interface_at(instance, point.is_backface) : DielectricStack::Interface{1, true};
    if (is_real) {
        const Bsdf bsdf(*instance.material, point, -ray.direction, eta);
        const auto [u, v] = bsdf.is_smooth() ? std::array{0.0, 0.0} : sampler.next_2d();
        const Vec3 normal = bsdf.sample_visible_normal(u, v);
        const Vec3 reflectance = bsdf.reflectance(normal);
        const Vec3 transmittance = bsdf.transmittance(normal);
        const double total = max(max_component(reflectance) + max_component(transmittance), 1.0);
        const double choice = sampler.next_1d() * total;
        const bool reflects = choice < max_component(reflectance);
        if (choice >= max_component(reflectance) + max_component(transmittance)) return false;
        const Vec3& share = reflects ? reflectance : transmittance;
        flux = flux * share * (total / max_component(share));
        ray.direction = reflects ? bsdf.reflected(normal) : bsdf.refracted(normal);
        ray.origin = point.shadow_origin;
        if (reflects) return true;
    }
    ray.origin = point.transmit_origin;
    stack.cross(instance, point.is_backface);
    return true;
}

}  // namespace

bool gathers_photons_glossily(const Instance& instance) {
    return instance.material != nullptr && instance.material->is_glossy() && instance.material->roughness >= 0.25 &&
           !instance.is_glass();
}

bool has_glass_plane(const InstanceSet& instances) {
    return std::ranges::any_of(
        instances.all(), [](const Instance& instance) { return instance.is_glass() && !casts_caustics(instance); });
}

PhotonTracer::PhotonTracer(const RenderScene& scene, const Occluders& occluders)
    : scene_(scene), occluders_(occluders), has_glass_plane_(has_glass_plane(scene.instances)) {
    if (!scene.has_bounces() || std::ranges::none_of(scene.instances.all(), receives_photons)) return;
    for (const Instance& caster : scene.instances.all()) {
        if (!casts_caustics(caster)) continue;
        for (const AnalyticLight& light : scene.lights.analytic) {
            if (!light.is_off())
                beams_.push_back(
                    {&light, nullptr, &caster,
                     light.is_distant ? DielectricStack() : DielectricStack::at(scene.instances, light.position)});
        }
        for (const InfiniteLight& environment : scene.lights.environments) {
            if (environment.has_sun()) beams_.push_back({nullptr, &environment, &caster});
        }
    }
    if (beams_.empty()) return;
    if (const Bounds focus = find_focus(scene); max_component(focus.size()) > 0) {
        focus_ = focus.centre();
        focus_radius_ = length(focus.size()) / 2;
    }
    cells_across_ = std::clamp(static_cast<int>(std::sqrt(16384.0 / static_cast<double>(beams_.size()))), 2, 64);
    for (Beam& beam : beams_) {
        survey(beam);
        total_power_ += beam.cdf.back();
    }
}

// The points lie evenly over the focus, and ever further apart beyond it, so that a sea or a glass roof gets its
// photons where the camera looks.
PhotonTracer::Span PhotonTracer::span_of(const Bounds& bounds, const Vec3& axis, double u) const {
    const double width = dot(bounds.size(), abs(axis));
    const double reach = max(focus_radius_, 1e-4 * width);
    if (!(2 * reach < width)) return {(u - 0.5) * width, width};
    const double middle = dot(focus_ - bounds.centre(), axis);
    const auto asinh = [](double x) { return std::copysign(portable::log(std::abs(x) + std::sqrt(x * x + 1)), x); };
    const double first = asinh((-width / 2 - middle) / reach);
    const double last = asinh((width / 2 - middle) / reach);
    const double rising = portable::exp(lerp(first, last, u));
    return {middle + reach * (rising - 1 / rising) / 2, reach * (rising + 1 / rising) / 2 * (last - first)};
}

PhotonTracer::Emission PhotonTracer::emit(const Beam& beam, double x, double y, PixelSampler& sampler) const {
    const Bounds bounds = beam.caster->shape->bounds();
    const double radius = length(bounds.size()) / 2;
    const auto [u, v] = sampler.next_2d();
    const auto time = static_cast<float>(scene_.shutter.time_at(sampler.next_1d()));
    if (beam.light == nullptr || beam.light->is_distant) {
        Vec3 to_light{};
        Vec3 irradiance{};
        if (beam.light != nullptr) {
            const LightSample sample = beam.light->sample({}, beam.light->incident_at({}), u, v);
            to_light = sample.direction;
            irradiance = sample.weight;
        } else {
            const EnvironmentMap::Sample sample = beam.environment->map->sample(u, v);
            to_light = beam.environment->turn.rotate(sample.direction);
            irradiance =
                beam.environment->color * sample.radiance * (beam.environment->sun_share(to_light) / sample.pdf);
        }
        // A sun's rectangle takes its axes from the sun's middle, so that they do not flip from photon to photon.
        const Vec3 right = normalized(cross(
            cross(to_light, from_local_frame({1, 0, 0}, beam.light != nullptr ? -beam.light->direction : to_light)),
            to_light));
        const Vec3 up = cross(to_light, right);
        const Span across = span_of(bounds, right, x);
        const Span along = span_of(bounds, up, y);
        const double area = across.length * along.length;
        return {{{bounds.centre() + right * across.offset + up * along.offset + to_light * (1.01 * radius), -to_light},
                 time},
                irradiance * area,
                area > 0 ? min(dot(bounds.size(), abs(right)), 2 * focus_radius_) *
                               min(dot(bounds.size(), abs(up)), 2 * focus_radius_) / area
                         : 1};
    }

    const AnalyticLight& lamp = *beam.light;
    const Vec3 axis = bounds.centre() == lamp.position ? unit_y : normalized(bounds.centre() - lamp.position);
    const LensSample on_disc = LensSample::at(u, v);
    const Vec3 origin =
        lamp.position + (lamp.is_area() ? lamp.half_width * (2 * u - 1) + lamp.half_height * (2 * v - 1)
                                        : from_local_frame({on_disc.x, on_disc.y, 0}, axis) * lamp.radius);
    const double sine_squared = square(radius) / length_squared(bounds.centre() - origin);
    const double cosine = sine_squared < 1 ? std::sqrt(1 - sine_squared) : -1;
    const Vec3 direction =
        sample_uniform_cone(sine_squared < 1 ? normalized(bounds.centre() - origin) : axis, cosine, x, y);
    const double far = 2 * lamp.radius + 1;
    const Vec3 intensity = lamp.is_area() ? lamp.irradiance * max(dot(direction, lamp.direction), 0.0)
                                          : lamp.incident_at(lamp.position + direction * far).irradiance * square(far);
    return {{{origin, direction}, time}, intensity * (2 * pi * (1 - cosine))};
}

void PhotonTracer::follow(const Beam& beam, Emission emission, PixelSampler& sampler,
                          std::vector<Photon>& photons) const {
    TimedRay& ray = emission.ray;
    Vec3& flux = emission.flux;
    DielectricStack stack = beam.stack;
    ray.inside_of = stack.shapes();
    InstanceHit closest{beam.caster};
    if (flux == Vec3{} || !beam.caster->shape->intersect(ray, closest.hit)) return;
    SurfacePoint point = beam.caster->surface_at(ray, closest.hit);

    // Whatever else lies before the caster shadows it, or casts the caustic in a beam of its own.
    if (has_glass_plane_) stack = DielectricStack::at(scene_.instances, point.shadow_origin);
    const TimedRay back{{point.shadow_origin, -ray.direction}, ray.time, stack.shapes()};
    const double distance = beam.light != nullptr && !beam.light->is_distant
                                ? closest.hit.distance * (1 - 1e-6) - (beam.light->is_area() ? 0 : beam.light->radius)
                                : infinity;
    flux = flux * trace_shadow(scene_.instances, back, distance, stack,
                               has_glass_plane_ ? PassedGlass::planes : PassedGlass::none)
                      .transmittance;
    if (flux != Vec3{}) flux *= occluders_.transmittance(back, distance, {}, sampler);

    for (int depth = 0; depth < max_photon_depth && max_component(flux) > 1e-30; ++depth) {
        const Material* const material = closest.instance->material;
        if (material == nullptr || !material->is_glossy() ||
            !scatter_photon(*closest.instance, point, stack, ray, flux, sampler))
            return;
        ray.inside_of = stack.shapes();
        closest = scene_.instances.closest_hit(ray);
        if (closest.instance == nullptr) return;
        if (const Interior* const interior = stack.interior())
            flux = flux * interior_transmittance(*interior, closest.hit.distance);
        flux *= occluders_.transmittance(ray, closest.hit.distance, {}, sampler);
        point = closest.instance->surface_at(ray, closest.hit);
        const Vec3 position = ray.at(closest.hit.distance);
        if (receives_photons(*closest.instance) && max_component(flux) > 1e-30 && max_component(abs(position)) < 1e12)
            photons.push_back({position.as<float>(), flux.as<float>(), -ray.direction.as<float>(),
                               point.normal.as<float>(),
                               beam.light != nullptr ? beam.light->group : beam.environment->group});
    }
}

void PhotonTracer::survey(Beam& beam) const {
    constexpr std::uint32_t photons_per_cell = 4;
    const auto side = static_cast<std::size_t>(cells_across_);
    std::vector<double> powers(side * side);
    std::vector<double> fluxes(side);
    std::atomic<std::size_t> records = 0;
    std::atomic<std::size_t> recorded = 0;
    parallel_for(side, [&](std::size_t row) {
        std::vector<Photon> photons;
        for (std::size_t i = 0; i < side * photons_per_cell; ++i) {
            const std::size_t column = i / photons_per_cell;
            PixelSampler sampler(0, static_cast<std::uint32_t>(row * side * photons_per_cell + i));
            const auto [u, v] = sampler.next_2d();
            const Emission emission = emit(beam, (static_cast<double>(column) + u) / cells_across_,
                                           (static_cast<double>(row) + v) / cells_across_, sampler);
            const double flux = max_component(emission.flux) * emission.importance;
            fluxes[row] += flux / static_cast<double>(side * photons_per_cell);
            photons.clear();
            follow(beam, emission, sampler, photons);
            records += photons.size();
            recorded += photons.empty() ? 0 : 1;
            for (const Photon& photon : photons) {
                const double power =
                    flux * (is_in_view(scene_.shutter.centre(), photon.position.as<double>()) ? 1 : 0.05);
                powers[row * side + column] = max(powers[row * side + column], power);
            }
        }
    });
    beam.records_per_photon = max(static_cast<double>(records) / (static_cast<double>(recorded) + 1), 1.0);

    // The survey may miss a thin part, so each cell counts as much as its neighbours, and none for nothing.
    const double least = 0.01 * std::accumulate(fluxes.begin(), fluxes.end(), 0.0) / cells_across_;
    double sum = 0;
    for (int cell = 0; cell < square(cells_across_); ++cell) {
        const Vec3i own{cell % cells_across_, cell / cells_across_, 0};
        double power = least;
        for_each_cell(max(own - Vec3i{1, 1, 0}, Vec3i{}), min(own + Vec3i{1, 1, 0}, Vec3i::all(cells_across_ - 1)),
                      [&](const Vec3i& other) { power = max(power, powers[other.y * side + other.x]); });
        beam.cdf.push_back(sum += power);
    }
}

Buffer<Photon> PhotonTracer::shoot(std::size_t count, std::uint32_t seed) const {
    struct Task {
        const Beam* beam;
        std::size_t first, total;
        std::uint32_t sequence;
    };
    std::vector<Task> tasks;
    for (const Beam& beam : beams_) {
        const auto total = beam.cdf.back() > 0
                               ? 16 + static_cast<std::size_t>(static_cast<double>(count) * beam.cdf.back() /
                                                               total_power_ / max(beam.records_per_photon / 2, 1.0))
                               : 0;
        seed = mix_bits(seed + 1);
        for (std::size_t first = 0; first < total; first += photons_per_task)
            tasks.push_back({&beam, first, total, seed});
    }
    std::vector<std::vector<Photon>> parts(tasks.size());
    parallel_for(tasks.size(), [&](std::size_t index) {
        const auto& [beam, first, total, sequence] = tasks[index];
        const std::vector<double>& cdf = beam->cdf;
        for (std::size_t i = first; i < min(first + photons_per_task, total); ++i) {
            // The photons of a cell lie on a Fibonacci lattice.
            const double wanted =
                (static_cast<double>(i) + (sequence + 0.5) * 0x1p-32) / static_cast<double>(total) * cdf.back();
            const auto cell =
                static_cast<int>(min(std::ranges::upper_bound(cdf, wanted) - cdf.begin(), std::ssize(cdf) - 1));
            const double before = cell > 0 ? cdf[cell - 1] : 0;
            const double golden = (static_cast<std::uint32_t>(i) * 0x9E3779B9U + mix_bits(sequence)) * 0x1p-32;
            const int row = cell / cells_across_;
            PixelSampler sampler(sequence, static_cast<std::uint32_t>(i));
            Emission emission =
                emit(*beam, (cell % cells_across_ + (wanted - before) / (cdf[cell] - before)) / cells_across_,
                     (row + golden) / cells_across_, sampler);
            emission.flux *= cdf.back() / ((cdf[cell] - before) * static_cast<double>(cdf.size() * total));
            follow(*beam, emission, sampler, parts[index]);
        }
    });
    Buffer<Photon> photons;
    for (const std::vector<Photon>& part : parts) photons.insert(photons.end(), part.begin(), part.end());
    return photons;
}

}  // namespace mote
