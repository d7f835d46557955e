#include "render/transport/caustic_map.hpp"

#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

constexpr double min_photons = 2e5;
constexpr double max_photons = 6e6;
constexpr double samples_per_photon = 16;
/// A photon's disc holds about this many others.
constexpr double photons_per_disc = 12;
/// The density of the photons is measured over aligned runs of this many, which are compact.
constexpr std::size_t density_run = 32;

}  // namespace

CausticMap::CausticMap(const RenderScene& scene, const Occluders& occluders, const ProgressHandler& progress) {
    const PhotonTracer tracer(scene, occluders);
    if (tracer.empty()) return;
    const CameraView& view = scene.shutter.centre();
    const int samples = scene.settings.samples;
    const double photons =
        std::clamp(1.0 * view.width * view.height * samples / samples_per_photon, min_photons, max_photons);
    const std::size_t count = std::bit_floor(static_cast<std::size_t>(min(2 * std::sqrt(samples), 32.0)));
    StageProgress stage(progress, "tracing caustics", count);
    for (std::uint32_t i = 0; i < count; ++i) {
        maps_.push_back(
            build(scene, tracer.shoot(static_cast<std::size_t>(photons) / count, mix_bits(scene.noise_seed() + i))));
        stage.advance();
    }
}

CausticMap::PhotonMap CausticMap::build(const RenderScene& scene, const Buffer<Photon>& photons) {
    const Buffer<IndexedPoint> order =
        PointTree::order_of(photons.size(), [&](std::size_t i) { return photons[i].position; });
    PhotonMap map{parallel_map(photons.size(), [&](std::size_t i) { return photons[order[i].index]; }), {}};
    const Buffer<float> radii = parallel_map(chunk_count(order.size(), density_run), [&](std::size_t run) {
        Bounds bounds;
        for (std::size_t i = run * density_run; i < min((run + 1) * density_run, order.size()); ++i)
            bounds.add(order[i].position.as<double>());
        const Vec3 size = bounds.size();
        const double area = length(Vec3{size.x * size.y, size.y * size.z, size.z * size.x});
        // The radius is at least a part of a pixel, and at most a share of the picture, however few the photons are.
        const double pixel = scene.pixel_width_at(bounds.centre());
        const double widest = max(0.08 * scene.shutter.centre().width, 4.0) * pixel;
        return static_cast<float>(
            max(std::clamp(std::sqrt(area * photons_per_disc / (pi * density_run)), 0.7 * pixel, widest), 1e-9));
    });
    map.tree = PointTree(order.size(), [&](std::size_t i) {
        const float radius = radii[i / density_run];
        // This weight makes Epanechnikov's kernel integrate to 1 over the disc.
        return PointTree::Item{order[i].position, Vec3f::all(radius),
                               2 * std::numbers::inv_pi_v<float> / square(radius)};
    });
    return map;
}

}  // namespace mote
