#include "render/shadows/inscatter.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/sparse_grid.hpp"

namespace mote {
namespace {

/// The radiance that a white point sends to the camera.
class Inscatter {
public:
    Inscatter(const Stage& stage, const Shadows& shadows, double anisotropy)
        : stage_(stage), shadows_(shadows), anisotropy_(anisotropy) {}

    /// As if nothing cast a shadow.
    Vec3 from_lamp(const Lamp& lamp, const Vec3& point) const {
        const Incidence light = lamp.toward(point);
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
    /// Henyey and Greenstein 1941.
    double phase(const Vec3& point, const Vec3& to_light, double g) const {
        if (g == 0) return 1 / (4 * pi);
        const double spread =
            1 + square(g) - 2 * g * dot(normalized(point - stage_.exposure.centre().position), to_light);
        return (1 - square(g)) / (4 * pi * spread * std::sqrt(spread));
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

void light_brick(const Stage& stage, const Shadows& shadows, const Inscatter& inscatter, const Medium& medium,
                 Medium::Brick& brick) {
    const Optics& optics = medium.optics;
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
        const BrickShares clear = shadows.of_lamp(index, placement);
        const auto unshadowed = [&](std::size_t i) {
            return color_of(inscatter.from_lamp(lamp, placement.to_world(SparseGrid::voxel_of(i).as<double>())));
        };
        if (inscatter.is_even(lamp)) {
            add([&, even = unshadowed(0)](std::size_t i) { return even * passing.at(i) * clear[i]; });
        } else {
            add([&](std::size_t i) { return unshadowed(i) * passing.at(i) * clear[i]; });
        }
    }
    const Float4 albedo = color_of(optics.albedo);
    const Float4 emission = color_of(optics.emission);
    const auto extinction = static_cast<float>(optics.extinction);
    for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
        const Float4 tint = brick.voxels[i];
        const Float4 per_metre = min(albedo * tint, splat(1)) * light[i] * extinction + emission * tint;
        brick.voxels[i] = with_alpha(rgb_of(per_metre * tint[3]), tint[3]);
    }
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
                radiance += inscatter.from_lamp(lamp, point) * shadows.of_lamp(index, point) *
                            inscatter.past_props(lamp, point);
            }
            sprites.light[i] = radiance.as<float>();
        }
    });
}

void light_medium(const Stage& stage, const Shadows& shadows, Medium& medium) {
    const Inscatter inscatter(stage, shadows, medium.optics.anisotropy);
    parallel_for(medium.bricks.size(),
                 [&](std::size_t i) { light_brick(stage, shadows, inscatter, medium, *medium.bricks[i]); });
}

}  // namespace mote
