#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/error.hpp"
#include "core/geometry/point_moments.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/kernel.hpp"
#include "render/metaballs/metaball_falloff.hpp"
#include "render/volumes/medium_builders.hpp"

namespace mote {
namespace {

// An automatic voxel size keeps within these budgets: about half a second and 330 MB.
constexpr double voxel_visit_budget = 1.5e9;
constexpr double brick_budget = 40000;

constexpr int max_stamps = 400;

/// A particle in voxel coordinates. One smaller than a voxel is widened to a voxel, and its weight lowered to match.
struct DensitySplat {
    Vec3f centre, travel;  // `travel` is the displacement over half the shutter interval.
    float radius, weight;
    Vec3f color, velocity;
};

struct RowSums {
    Float8 weight;
    Vec3x8 color, velocity;
};

MOTE_KERNEL void add_splat(const DensitySplat& splat, MetaballFalloff falloff, float support, bool with_velocity,
                           RowSums* rows) {
    const int stamps = 1 + static_cast<int>(min(2.5F * length(splat.travel) / splat.radius, max_stamps - 1.0F));
    const float inverse_radius_squared = 1 / square(splat.radius);
    const float reach = support * splat.radius;
    const Vec3x8 color = broadcast(splat.color);
    const Vec3x8 velocity = broadcast(splat.velocity);
    const auto bound = [](float voxel) { return static_cast<int>(min(max(voxel + 1, 0.0F), 8.0F)); };
    for (int stamp = 0; stamp < stamps; ++stamp) {
        const Vec3f centre =
            splat.centre + splat.travel * (static_cast<float>(2 * stamp + 1) / static_cast<float>(stamps) - 1);
        if (min_component(centre) + reach < 0 || max_component(centre) - reach > 7) continue;
        const Float8 uz = square(lane_indices() - centre.z) * inverse_radius_squared;
        for (int x = bound(centre.x - reach); x < bound(centre.x + reach); ++x) {
            const float ux = square(static_cast<float>(x) - centre.x) * inverse_radius_squared;
            for (int y = bound(centre.y - reach); y < bound(centre.y + reach); ++y) {
                const float uxy = ux + square(static_cast<float>(y) - centre.y) * inverse_radius_squared;
                if (uxy >= square(support)) continue;
                const Float8 kernel = falloff(uz + uxy);
                const Float8 weight = min(kernel, broadcast(1.0F)) * (splat.weight / static_cast<float>(stamps));
                RowSums& row = rows[SparseGrid::row_of(x, y)];
                row.weight += weight;
                row.color = row.color + color * weight;
                if (with_velocity) row.velocity = row.velocity + velocity * weight;
            }
        }
    }
}

/// Splats particles into a Medium. A counting sort bins the particles by brick, and one thread sums each brick in
/// particle order, so that no voxel depends on the number of threads.
class Voxelizer {
public:
    Voxelizer(const RenderScene& scene, const EmitterSet& emitters, const MetaballSettings& metaballs)
        : scene_(scene), frame_(scene.frame), metaballs_(metaballs), support_(metaballs.support_radii()) {
        for (std::uint32_t i = 0; i < frame_.count; ++i) {
            if (frame_.is_from(emitters, i) && frame_.radius[i] > 0 && frame_.opacity[i] > 0) particles_.push_back(i);
        }
        compute_bounds();
    }

    Medium build(std::optional<double> voxel_size) {
        if (particles_.empty()) return {};
        const double bricks = static_cast<double>(voxel_size ? layout_grid(*voxel_size) : layout_grid_within_budget());
        if (bricks * sizeof(Medium::Brick) > available_memory()) throw out_of_memory_error();

        // A counting sort of the particles by brick.
        std::vector<std::size_t> places;
        std::vector<std::size_t> starts{0};
        for (std::size_t place = 0; place < counts_.size(); ++place) {
            if (counts_[place] == 0) continue;
            starts.push_back(starts.back() + std::exchange(counts_[place], static_cast<std::uint32_t>(places.size())));
            places.push_back(place);
        }
        Buffer<std::uint32_t> members(starts.back());
        std::vector<std::size_t> cursors = starts;
        for_each_overlap([&](std::uint32_t particle, std::size_t place) {
            members[std::atomic_ref(cursors[counts_[place]])++] = particle;
        });

        medium_.bricks.resize(places.size());
        parallel_for(places.size(), [&](std::size_t i) {
            const auto own = std::span(members).subspan(starts[i], starts[i + 1] - starts[i]);
            std::ranges::sort(own);  // Threads binned the particles in any order.
            medium_.bricks[i] = make_brick(medium_.brick_at(places[i]) * Medium::brick_cells, own);
        });
        medium_.index();
        return std::move(medium_);
    }

private:
    static Error out_of_memory_error() {
        return {"the volume needs more than {}; raise its 'voxel_size'", describe_memory_limit()};
    }

    void compute_bounds() {
        bounds_ = {};
        moments_ = {};
        splat_volume_ = mean_radius_ = 0;
        for (const std::uint32_t i : particles_) {
            const double reach = support_ * frame_.radius[i];
            bounds_.add(
                Bounds::around(frame_.position[i].as<double>(), abs(travel(i)).as<double>() + Vec3::all(reach)));
            splat_volume_ += 8 * reach * square(reach);
            mean_radius_ += frame_.radius[i] / static_cast<double>(particles_.size());
            moments_.add(frame_.position[i].as<double>(), reach * square(reach));
        }
    }

    /// Drops distant particles outside the image if the grid would not fit, so that they do not coarsen the rest.
    void cull_outliers(double voxel) {
        if (fits_directory(voxel)) return;
        const CameraView& view = scene_.shutter.centre();
        const Bounds near = moments_.within(6);
        std::erase_if(particles_, [&](std::uint32_t i) {
            const Vec3 position = frame_.position[i].as<double>();
            const double reach = support_ * frame_.radius[i] + length(travel(i));
            const Vec3 seen = view.project(position);
            const bool is_out = max(std::abs(seen.x) / view.width, std::abs(seen.y) / view.height) >
                                seen.z + reach * (1 + view.focal_pixels / min(view.width, view.height));
            return is_out && !near.padded(reach).overlaps({position, position});
        });
        compute_bounds();
    }

    Vec3f travel(std::size_t particle) const { return scene_.half_travel(particle).as<float>(); }

    DensitySplat splat_of(std::size_t particle, const Vec3i& origin) const {
        const auto per_metre = static_cast<float>(1 / medium_.voxel_size());
        const float radius = frame_.radius[particle] * per_metre;
        const float thinning = min(radius, 1.0F);
        const Vec3 centre =
            (frame_.position[particle].as<double>() - medium_.placement.position) / medium_.voxel_size() -
            origin.as<double>();
        return {centre.as<float>(),     travel(particle) * per_metre,
                max(radius, 1.0F),      frame_.opacity[particle] * thinning * square(thinning),
                frame_.color[particle], scene_.layers.motion ? frame_.velocity[particle] : Vec3f{}};
    }

    template <class Visit>
    void for_each_overlap(Visit visit) const {
        parallel_chunks(particles_.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
            for (const std::uint32_t particle : std::span(particles_).subspan(begin, end - begin)) {
                const DensitySplat splat = splat_of(particle, {});
                const Vec3f reach = abs(splat.travel) + Vec3f::all(static_cast<float>(support_) * splat.radius);
                const Vec3i low = max(((splat.centre - reach) / Medium::brick_cells).as<int>(), Vec3i{});
                const Vec3i high =
                    min(((splat.centre + reach) / Medium::brick_cells).as<int>(), medium_.size - Vec3i::all(1));
                for_each_cell(low, high, [&](const Vec3i& brick) { visit(particle, medium_.index_of(brick)); });
            }
        });
    }

    Vec3 extent_in_bricks(double voxel) const {
        return (bounds_.size() / voxel + Vec3::all(2 * support_ + 2)) / Medium::brick_cells + Vec3::all(1);
    }
    bool fits_directory(double voxel) const {
        const Vec3 extent = extent_in_bricks(voxel);
        return extent.x * extent.y * extent.z <= max_brick_slots && max_component(extent) < 1e5;
    }

    /// Sizes the grid and counts the particles in each brick slot. Returns how many slots have any.
    std::size_t layout_grid(double voxel) {
        cull_outliers(voxel);
        if (!fits_directory(voxel))
            throw Error("the volume's particles spread over more than 1e10 voxels; raise its 'voxel_size'");
        if (splat_volume_ / (voxel * square(voxel)) > 1e13)
            throw Error("the volume would take hours to fill; raise its 'voxel_size'");
        const Vec3 low = bounds_.low / voxel - Vec3::all(support_);
        medium_.placement = {.position = Vec3{std::floor(low.x), std::floor(low.y), std::floor(low.z)} * voxel,
                             .scale = Vec3::all(voxel)};
        medium_.size = extent_in_bricks(voxel).as<int>();
        counts_.assign(medium_.index_of({medium_.size.x, 0, 0}), 0);
        for_each_overlap([&](std::uint32_t /*particle*/, std::size_t place) { ++std::atomic_ref(counts_[place]); });
        return counts_.size() - static_cast<std::size_t>(std::ranges::count(counts_, 0U));
    }

    /// Every limit on the voxel size changes smoothly from frame to frame, so that the detail does not pop.
    std::size_t layout_grid_within_budget() {
        const CameraView& view = scene_.shutter.centre();
        const double pixel = length(moments_.mean() - view.position) / view.focal_pixels;
        double voxel = max(max(pixel, mean_radius_ / 12), portable::pow(splat_volume_ / voxel_visit_budget, 1.0 / 3));
        cull_outliers(voxel);
        while (!fits_directory(voxel)) voxel *= 1.02;
        while (true) {
            const std::size_t bricks = layout_grid(voxel);
            if (static_cast<double>(bricks) <= 1.2 * brick_budget) return bricks;
            voxel *= portable::pow(static_cast<double>(bricks) / brick_budget, 0.4);
        }
    }

    std::unique_ptr<Medium::Brick> make_brick(const Vec3i& origin, std::span<const std::uint32_t> particles) const {
        std::array<RowSums, 64> rows{};
        const MetaballFalloff falloff(metaballs_);
        for (const std::uint32_t particle : particles)
            add_splat(splat_of(particle, origin), falloff, static_cast<float>(support_), scene_.layers.motion,
                      rows.data());

        auto brick = std::make_unique_for_overwrite<Medium::Brick>();
        brick->origin = origin;
        brick->velocities.resize(scene_.layers.motion ? Medium::brick_voxels : 0);
        for (std::size_t voxel = 0; voxel < Medium::brick_voxels; ++voxel) {
            const RowSums& row = rows[voxel / 8];
            const auto lane = static_cast<int>(voxel % 8);
            const float share = row.weight[lane] > 1e-20F ? 1 / row.weight[lane] : 0;
            brick->voxels[voxel] = with_alpha(row.color.lane(lane) * share, min(row.weight[lane], 1.0F));
            if (scene_.layers.motion) brick->velocities[voxel] = row.velocity.lane(lane) * share;
        }
        return brick;
    }

    const RenderScene& scene_;
    const Frame& frame_;
    const MetaballSettings& metaballs_;
    double support_;
    std::vector<std::uint32_t> particles_;
    Bounds bounds_;
    double splat_volume_ = 0;  // The sum of the volumes of the particles' bounds.
    double mean_radius_ = 0;
    PointMoments moments_;
    Medium medium_;
    std::vector<std::uint32_t> counts_;
};

}  // namespace

Medium make_particle_medium(const RenderScene& scene, const EmitterSet& emitters, const MetaballSettings& metaballs,
                            std::optional<double> voxel_size) {
    return Voxelizer(scene, emitters, metaballs).build(voxel_size);
}

}  // namespace mote
