#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "core/geometry/point_moments.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "render/media/medium_builders.hpp"
#include "volumes/voxelizer.hpp"

namespace mote {
namespace {

// An automatic voxel size keeps within these budgets: about half a second and 330 MB.
constexpr double voxel_visit_budget = 1.5e9;
constexpr double brick_budget = 40000;

/// A speck of dust is a ball of this many voxels' radius. Its kernel's integral is `kernel_volume` times the cube of
/// that.
constexpr double speck_radius = 0.75;
constexpr double kernel_volume = 10.085;

/// Lays out a Medium's grid round the particles, and has the Voxelizer fill it.
class MediumBuilder {
public:
    MediumBuilder(const RenderScene& scene, std::vector<std::uint32_t> particles, const MetaballSettings& metaballs)
        : scene_(scene),
          frame_(scene.frame),
          metaballs_(metaballs),
          support_(metaballs.support_radii()),
          particles_(std::move(particles)) {
        // A particle is smeared only over the part of its path that it really takes.
        if (!scene.streak_limits.empty()) {
            own_slot(frame_.position, positions_);
            own_slot(frame_.velocity, velocities_);
            for_each_particle([&](std::uint32_t i) {
                const StreakPath path = scene.streak_of(i);
                frame_.position[i] = path.centre.as<float>();
                frame_.velocity[i] = (path.half_travel / scene.shutter.half_shutter()).as<float>();
            });
        }
        compute_bounds();
    }

    Medium build_smoke(std::optional<double> voxel_size) {
        if (particles_.empty()) return {};
        const CameraView& view = scene_.shutter.centre();
        const double pixel = length(moments_.mean() - view.position) / view.focal_pixels;
        const std::size_t bricks =
            voxel_size ? layout_grid(*voxel_size) : layout_grid_within_budget(max(pixel, mean_radius_ / 12));
        if (scene_.shutter.camera_moves() && follow_camera()) layout_flow();
        return fill(bricks, medium_.voxel_size(), 1, scene_.layers.motion);
    }

    Medium build_dust(const SpriteSet& sprites, double voxel_size) {
        const std::size_t bricks = layout_grid_within_budget(voxel_size);
        const auto radius = static_cast<float>(speck_radius * medium_.voxel_size());
        own_slot(frame_.radius, radii_);
        own_slot(frame_.opacity, opacities_);
        for_each_particle([&](std::uint32_t i) {
            const double cross_section = pi * square(frame_.radius[i]) * scene_.shadow_opacity(sprites, i);
            frame_.opacity[i] = static_cast<float>(cross_section / (kernel_volume * radius * square(radius)));
            frame_.radius[i] = radius;
        });
        return fill(bricks, 0, std::numeric_limits<float>::max(), false);
    }

private:
    template <class T>
    static void own_slot(AttributeSlot<T>& slot, Buffer<T>& storage) {
        if (!storage.empty()) return;
        storage = parallel_map(slot.size(), [&](std::size_t i) { return slot[i]; });
        slot = {storage.data(), storage.size()};
    }

    template <class Visit>
    void for_each_particle(Visit visit) const {
        parallel_chunks(particles_.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) visit(particles_[i]);
        });
    }

    /// Finds the share of each particle's velocity that the camera follows. That share becomes the medium's flow, and
    /// only the rest is smeared; a smear and a moving camera would otherwise both blur smoke that stands still on
    /// screen. Returns false if no particle is followed by as much as a tenth of a voxel.
    bool follow_camera() {
        followed_ = parallel_map(particles_.size(), [&](std::size_t index) {
            const std::uint32_t i = particles_[index];
            const Vec3 position = frame_.position[i].as<double>();
            const Vec3 sight = normalized(position - scene_.shutter.centre().position);
            const Vec3 across = cross(frame_.velocity[i].as<double>(), sight);
            const double share = dot(cross(scene_.shutter.tracking_velocity(position), sight), across) /
                                 (length_squared(across) + 1e-30);
            const double voxel = medium_.voxel_size();
            return FlowField::Sample{((position - medium_.placement.position) / voxel).as<float>(),
                                     frame_.velocity[i] * static_cast<float>(std::clamp(share, -1.0, 1.0) / voxel),
                                     frame_.opacity[i]};
        });
        const auto is_followed = [&](const FlowField::Sample& sample) {
            return length(sample.velocity) * scene_.shutter.half_shutter() > 0.1;
        };
        return std::ranges::any_of(followed_, is_followed);
    }

    void layout_flow() {
        medium_.flow = std::make_shared<FlowField>(medium_.size * Medium::brick_cells, std::exchange(followed_, {}),
                                                   scene_.shutter.half_shutter());
        own_slot(frame_.velocity, velocities_);
        for_each_particle([&](std::uint32_t i) {
            frame_.velocity[i] -= medium_.flow_at(frame_.position[i].as<double>()).as<float>();
        });
    }

    Medium fill(std::size_t brick_count, double min_radius, float max_density, bool with_velocities) {
        max_density_ = max_density;
        with_velocities_ = with_velocities;
        const auto bricks = static_cast<double>(brick_count);
        if (bricks * sizeof(Medium::Brick) > available_memory()) throw out_of_memory_error();

        const double voxel = medium_.voxel_size();
        Buffer<IndexedPoint> points(particles_.size());
        parallel_chunks(points.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) points[i] = {frame_.position[particles_[i]], particles_[i]};
        });
        const MetaballSet balls(frame_, std::move(points), metaballs_,
                                {.colors = true,
                                 .velocities = with_velocities,
                                 .half_shutter = scene_.shutter.half_shutter(),
                                 .as_density = true,
                                 .min_radius = min_radius});
        const Voxelizer voxelizer(balls, {voxel, Medium::brick_cells, first_voxel_});
        std::mutex mutex;
        voxelizer.for_each_block({}, [&](const Vec3i& origin, const PacketList& packets) {
            if (min_component(origin) < 0 || min_component(medium_.size - origin / Medium::brick_cells) < 1) return;
            std::unique_ptr<Medium::Brick> brick = make_brick(voxelizer, origin, packets);
            const std::scoped_lock lock(mutex);
            if (brick) medium_.bricks.push_back(std::move(brick));
        });
        std::ranges::sort(medium_.bricks, {},
                          [&](const auto& brick) { return medium_.index_of(brick->origin / Medium::brick_cells); });
        medium_.build_directory();
        return std::move(medium_);
    }

    static MemoryError out_of_memory_error() {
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

    Vec3f travel(std::size_t particle) const {
        const auto half_shutter = static_cast<float>(scene_.shutter.half_shutter());
        return half_shutter > 0 ? frame_.velocity[particle] * half_shutter : Vec3f{};
    }

    /// Counts the bricks that the particles' bounding boxes touch, which is at least as many as they fill.
    std::size_t count_bricks() const {
        std::vector<std::uint8_t> is_touched(medium_.index_of({medium_.size.x, 0, 0}));
        const double voxel = medium_.voxel_size();
        const auto per_metre = static_cast<float>(1 / voxel);
        parallel_chunks(particles_.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
            for (const std::uint32_t i : std::span(particles_).subspan(begin, end - begin)) {
                const Vec3f centre =
                    ((frame_.position[i].as<double>() - medium_.placement.position) / voxel).as<float>();
                const Vec3f reach = abs(travel(i) * per_metre) +
                                    Vec3f::all(static_cast<float>(support_) * max(frame_.radius[i] * per_metre, 1.0F));
                const Vec3i low = max(((centre - reach) / Medium::brick_cells).as<int>(), Vec3i{});
                const Vec3i high =
                    min(((centre + reach) / Medium::brick_cells).as<int>(), medium_.size - Vec3i::all(1));
                for_each_cell(low, high, [&](const Vec3i& brick) {
                    const std::atomic_ref slot(is_touched[medium_.index_of(brick)]);
                    if (slot.load(std::memory_order_relaxed) == 0) slot.store(1, std::memory_order_relaxed);
                });
            }
        });
        return static_cast<std::size_t>(std::ranges::count(is_touched, 1));
    }

    Vec3 extent_in_bricks(double voxel) const {
        return (bounds_.size() / voxel + Vec3::all(2 * support_ + 2)) / Medium::brick_cells + Vec3::all(1);
    }
    bool fits_directory(double voxel) const {
        const Vec3 extent = extent_in_bricks(voxel);
        return extent.x * extent.y * extent.z <= max_brick_slots && max_component(extent) < 1e5;
    }

    /// Sizes the grid, and returns how many bricks it may need.
    std::size_t layout_grid(double voxel) {
        cull_outliers(voxel);
        if (!fits_directory(voxel))
            throw Error("the volume's particles spread over more than 1e10 voxels; raise its 'voxel_size'");
        if (splat_volume_ / (voxel * square(voxel)) > 1e13)
            throw Error("the volume would take hours to fill; raise its 'voxel_size'");
        const Vec3 low = bounds_.low / voxel - Vec3::all(support_);
        first_voxel_ = {std::floor(low.x), std::floor(low.y), std::floor(low.z)};
        medium_.placement = {.position = first_voxel_ * voxel, .scale = Vec3::all(voxel)};
        medium_.size = extent_in_bricks(voxel).as<int>();
        return count_bricks();
    }

    /// Every limit on the voxel size changes smoothly from frame to frame, so that the detail does not pop.
    std::size_t layout_grid_within_budget(double finest) {
        double voxel = max(finest, portable::pow(splat_volume_ / voxel_visit_budget, 1.0 / 3));
        cull_outliers(voxel);
        while (!fits_directory(voxel)) voxel *= 1.02;
        while (true) {
            const std::size_t bricks = layout_grid(voxel);
            if (static_cast<double>(bricks) <= 1.2 * brick_budget) return bricks;
            voxel *= portable::pow(static_cast<double>(bricks) / brick_budget, 0.4);
        }
    }

    /// Returns null for a brick that turns out to be empty.
    std::unique_ptr<Medium::Brick> make_brick(const Voxelizer& voxelizer, const Vec3i& origin,
                                              const PacketList& packets) const {
        BlockSums::WeightedRows colors{};
        BlockSums::WeightedRows velocities{};
        BlockSums sums{.colors = &colors, .velocities = with_velocities_ ? &velocities : nullptr};
        voxelizer.sum_block(origin, packets, sums);
        if (std::ranges::none_of(sums.rows, [](const BlockSums::Row& row) { return movemask(row.field > 0) != 0; }))
            return nullptr;
        auto brick = std::make_unique_for_overwrite<Medium::Brick>();
        brick->origin = origin;
        brick->velocities.resize(with_velocities_ ? Medium::brick_voxels : 0);
        for (std::size_t voxel = 0; voxel < Medium::brick_voxels; ++voxel) {
            brick->voxels[voxel] = with_alpha(sums.mean(colors, voxel), 1) * min(sums.field(voxel), max_density_);
            if (with_velocities_) brick->velocities[voxel] = sums.mean(velocities, voxel);
        }
        return brick;
    }

    const RenderScene& scene_;
    Frame frame_;  // A copy, whose slots may point into the buffers below.
    Buffer<Vec3f> positions_, velocities_;
    Buffer<float> radii_, opacities_;
    const MetaballSettings& metaballs_;
    double support_;
    std::vector<std::uint32_t> particles_;
    Bounds bounds_;
    double splat_volume_ = 0;  // The sum of the volumes of the particles' bounds.
    double mean_radius_ = 0;
    PointMoments moments_;
    Buffer<FlowField::Sample> followed_;
    float max_density_ = 1;
    bool with_velocities_ = false;
    Medium medium_;
    Vec3 first_voxel_{};  // Where the grid begins, in voxels from the world's origin.
};

}  // namespace

Medium make_particle_medium(const RenderScene& scene, const EmitterSet& emitters, const MetaballSettings& metaballs,
                            std::optional<double> voxel_size) {
    const Frame& frame = scene.frame;
    std::vector<std::uint32_t> particles;
    for (std::uint32_t i = 0; i < frame.count; ++i) {
        if (frame.is_from(emitters, i) && frame.radius[i] > 0 && frame.opacity[i] > 0) particles.push_back(i);
    }
    return MediumBuilder(scene, std::move(particles), metaballs).build_smoke(voxel_size);
}

Medium make_dust_medium(const RenderScene& scene, std::vector<std::uint32_t> particles, const SpriteSet& sprites,
                        double voxel_size) {
    const MetaballSettings default_kernel;
    return MediumBuilder(scene, std::move(particles), default_kernel).build_dust(sprites, voxel_size);
}

// The factor is the mean, over a speck's places among the voxels, of the integral of its interpolated kernel outward.
double dust_self_depth(double cross_section, double voxel_size) { return 0.18 * cross_section / square(voxel_size); }

}  // namespace mote
