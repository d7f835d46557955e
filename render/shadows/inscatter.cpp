#include "render/shadows/inscatter.hpp"

#include <algorithm>
#include <map>

#include "core/parallel.hpp"
#include "core/sparse_grid.hpp"
#include "render/volumes/lamp_falloff.hpp"

namespace mote {
namespace {

/// The radiance that a white point sends to the camera.
class Inscatter {
public:
    Inscatter(const Stage& stage, const Shadows& shadows, double anisotropy)
        : stage_(stage), shadows_(shadows), anisotropy_(anisotropy) {}

    /// As if nothing cast a shadow. A lamp in the middle of a ball of that `radius` gives it, on average, the
    /// irradiance that it gives at 1 / √3 of the radius, so no lamp gives more.
    Vec3 from_lamp(const Lamp& lamp, const Vec3& point, double radius = 0) const {
        const Incidence light = lamp.toward(point, radius * std::numbers::inv_sqrt3);
        return light.irradiance * phase(point, light.axis, anisotropy_);
    }
    bool is_even(const Lamp& lamp) const { return lamp.is_distant && anisotropy_ == 0; }

    Vec3 past_props(const Lamp& lamp, const Vec3& point) const {
        if (stage_.props.empty()) return Vec3::all(1);
        const Incidence light = lamp.toward(point);
        // Clear of a surface that the point rests on.
        const double clearance = 1e-6 * (1 + max_component(abs(point)));
        return stage_.props.passing({{point + light.axis * clearance, light.axis}, 0}, light.distance);
    }

    Vec3 from_sky(const Vec3& point) const {
        Vec3 radiance{};
        for (std::size_t i = 0; i < shadows_.sky_lamps().size(); ++i) {
            const Lamp& lamp = shadows_.sky_lamps()[i];
            // Each stands for a wide part of the sky, which blunts the phase function.
            const double share = phase(point, -lamp.direction, anisotropy_ / 2) * shadows_.of_sky_lamp(i, point);
            if (share > 1e-5) radiance += lamp.irradiance * past_props(lamp, point) * share;
        }
        return radiance;
    }

private:
    double phase(const Vec3& point, const Vec3& to_light, double g) const {
        return phase_function(g == 0 ? 0 : dot(normalized(point - stage_.exposure.centre().position), to_light), g);
    }

    const Stage& stage_;
    const Shadows& shadows_;
    double anisotropy_;
};

Float4 color_of(const Vec3& rgb) { return with_alpha(rgb.as<float>(), 0); }

/// Something smooth or costly, known at a few points along each side of a brick.
class BrickLattice {
public:
    template <class Function>
    BrickLattice(int side, const Medium& medium, const Medium::Brick& brick, Function function) : side_(side) {
        for_each_cell({}, Vec3i::all(side - 1), [&](const Vec3i& node) {
            const Vec3 voxel = brick.origin.as<double>() + node.as<double>() * (1.0 * Medium::brick_cells / (side - 1));
            values_[index_of(node)] = color_of(function(medium.placement.to_world(voxel)));
            is_even_ = is_even_ && rgb_of(values_[index_of(node)]) == rgb_of(values_[0]);
        });
    }

    bool is_even() const { return is_even_; }

    Float4 at(std::size_t voxel) const {
        if (is_even_) return values_[0];
        const Vec3f place =
            SparseGrid::voxel_of(voxel).as<float>() * (static_cast<float>(side_ - 1) / Medium::brick_cells);
        const Vec3i low = min(place.as<int>(), Vec3i::all(side_ - 2));
        const Vec3f share = place - low.as<float>();
        const auto along_z = [&](int x, int y) {
            const std::size_t index = index_of(low + Vec3i{x, y, 0});
            return mix(values_[index], values_[index + 1], share.z);
        };
        return mix(mix(along_z(0, 0), along_z(0, 1), share.y), mix(along_z(1, 0), along_z(1, 1), share.y), share.x);
    }

private:
    std::size_t index_of(const Vec3i& node) const {
        return (static_cast<std::size_t>(node.x) * side_ + node.y) * side_ + node.z;
    }

    int side_;
    std::array<Float4, 125> values_{};
    bool is_even_ = true;
};

/// The light of one lamp in a brick that is left for the rays to integrate.
struct UnresolvedLight {
    std::size_t lamp;
    std::unique_ptr<Medium::Brick> brick;
};

/// For each voxel, the share that `unresolved_share` gives; none if all are 0.
std::optional<BrickShares> unresolved_shares(const Lamp& lamp, const Pose& placement, const Medium::Brick& brick) {
    const double voxel_size = max_component(placement.scale);
    const Vec3 middle = Vec3::all(Medium::brick_cells / 2.0);
    if (unresolved_share(lamp, placement.to_world(middle), voxel_size, length(middle * placement.scale)) == 0)
        return std::nullopt;
    BrickShares shares{};
    for (std::size_t i = 0; i < shares.size(); ++i) {
        if (brick.voxels[i][3] > 0)
            shares[i] = static_cast<float>(
                unresolved_share(lamp, placement.to_world(SparseGrid::voxel_of(i).as<double>()), voxel_size));
    }
    return std::ranges::max(shares) > 0 ? std::optional(shares) : std::nullopt;
}

std::vector<UnresolvedLight> light_brick(const Stage& stage, const Shadows& shadows, const Inscatter& inscatter,
                                         const Medium& medium, Medium::Brick& brick) {
    const Optics& optics = medium.optics;
    const Float4 albedo = color_of(optics.albedo);
    const auto extinction = static_cast<float>(optics.extinction);
    std::vector<UnresolvedLight> unresolved;
    std::array<Float4, Medium::brick_voxels> light{};
    const auto add = [&](auto light_of) {
        for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
            if (brick.voxels[i][3] > 0) light[i] += light_of(i);
        }
    };
    const bool scatters = optics.extinction > 0 && optics.albedo != Vec3{};
    if (scatters && !stage.lighting.skies.empty()) {
        const BrickLattice sky(2, medium, brick, [&](const Vec3& point) { return inscatter.from_sky(point); });
        add([&](std::size_t i) { return sky.at(i); });
    }
    Pose placement = medium.placement;
    placement.position = placement.to_world(brick.origin.as<double>());
    for (std::size_t index = 0; scatters && index < stage.lighting.lamps.size(); ++index) {
        const Lamp& lamp = stage.lighting.lamps[index];
        const auto past_props = [&](const Vec3& point) { return inscatter.past_props(lamp, point); };
        BrickLattice passing(3, medium, brick, past_props);
        if (!passing.is_even()) passing = BrickLattice(5, medium, brick, past_props);
        BrickShares clear = shadows.of_lamp(index, placement);
        if (const std::optional<BrickShares> shares = unresolved_shares(lamp, placement, brick)) {
            Medium::Brick& own =
                *unresolved.emplace_back(UnresolvedLight{index, std::make_unique<Medium::Brick>()}).brick;
            own.origin = brick.origin;
            for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
                const float density = brick.voxels[i][3] * (*shares)[i];
                const Float4 scattered =
                    min(albedo * brick.voxels[i], splat(1)) * color_of(lamp.irradiance) * passing.at(i);
                own.voxels[i] = with_alpha(rgb_of(scattered * (clear[i] * extinction * density)), density);
                clear[i] *= 1 - (*shares)[i];
            }
        }
        const auto unshadowed = [&](std::size_t i) {
            return color_of(inscatter.from_lamp(lamp, placement.to_world(SparseGrid::voxel_of(i).as<double>())));
        };
        if (inscatter.is_even(lamp)) {
            add([&, even = unshadowed(0)](std::size_t i) { return even * passing.at(i) * clear[i]; });
        } else {
            add([&](std::size_t i) { return unshadowed(i) * passing.at(i) * clear[i]; });
        }
    }
    const Float4 emission = color_of(optics.emission);
    for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
        const Float4 tint = brick.voxels[i];
        const Float4 per_metre = min(albedo * tint, splat(1)) * light[i] * extinction + emission * tint;
        brick.voxels[i] = with_alpha(rgb_of(per_metre * tint[3]), tint[3]);
    }
    return unresolved;
}

/// A medium that stops no light, cut down to those bricks of another.
Medium medium_of_lamp(const Medium& whole, const Lamp& lamp, std::vector<std::unique_ptr<Medium::Brick>> bricks) {
    Vec3i low = bricks.front()->origin;
    Vec3i high = low;
    for (const auto& brick : bricks) {
        low = min(low, brick->origin);
        high = max(high, brick->origin);
    }
    for (const auto& brick : bricks) brick->origin = brick->origin - low;
    Medium medium{.optics = {.extinction = 0, .anisotropy = whole.optics.anisotropy},
                  .plane = whole.plane,
                  .placement = whole.placement,
                  .size = (high - low) / Medium::brick_cells + Vec3i::all(1),
                  .bricks = std::move(bricks),
                  .lamp = lamp};
    medium.placement.position = whole.placement.to_world(low.as<double>());
    medium.index();
    return medium;
}

}  // namespace

void light_sprites(const Stage& stage, const Shadows& shadows, SpriteSet& sprites) {
    const Frame& frame = stage.frame;
    const Inscatter inscatter(stage, shadows, sprites.style->anisotropy.at(frame.time));
    sprites.light.resize(frame.count);
    constexpr std::size_t prefetch_lead = 6;  // Particles; lighting them takes about one wait for memory.
    parallel_chunks(frame.count, 1 << 13, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (!frame.is_from(*sprites.emitters, i)) continue;
            shadows.prefetch(frame.position[lesser(i + prefetch_lead, end - 1)].as<double>());
            const Vec3 point = frame.position[i].as<double>();
            Vec3 radiance = inscatter.from_sky(point);
            for (std::size_t index = 0; index < stage.lighting.lamps.size(); ++index) {
                const Lamp& lamp = stage.lighting.lamps[index];
                radiance += inscatter.from_lamp(lamp, point, stage.radius[i]) * shadows.of_lamp(index, point) *
                            inscatter.past_props(lamp, point);
            }
            sprites.light[i] = radiance.as<float>();
        }
    });
}

void light_media(Stage& stage, const Shadows& shadows) {
    std::vector<Medium> of_lamps;
    for (Medium& medium : stage.media) {
        const Inscatter inscatter(stage, shadows, medium.optics.anisotropy);
        std::vector<std::vector<UnresolvedLight>> unresolved(medium.bricks.size());
        parallel_for(medium.bricks.size(), [&](std::size_t i) {
            unresolved[i] = light_brick(stage, shadows, inscatter, medium, *medium.bricks[i]);
        });
        std::map<std::size_t, std::vector<std::unique_ptr<Medium::Brick>>> by_lamp;
        for (std::vector<UnresolvedLight>& lights : unresolved) {
            for (UnresolvedLight& light : lights) by_lamp[light.lamp].push_back(std::move(light.brick));
        }
        for (auto& [lamp, bricks] : by_lamp)
            of_lamps.push_back(medium_of_lamp(medium, stage.lighting.lamps[lamp], std::move(bricks)));
    }
    std::ranges::move(of_lamps, std::back_inserter(stage.media));
}

}  // namespace mote
