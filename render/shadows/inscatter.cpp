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

    /// As if there were no props.
    Vec3 from_lamp(std::size_t lamp, const Vec3& point) const {
        const Incidence light = stage_.lighting.lamps[lamp].toward(point);
        return light.irradiance * (phase(point, light.axis, anisotropy_) * shadows_.of_lamp(lamp, point));
    }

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

/// Something smooth or costly, known at a few points along each side of a brick.
class BrickLattice {
public:
    template <class Function>
    BrickLattice(int side, const Medium& medium, const Medium::Brick& brick, Function function) : side_(side) {
        for_each_cell({}, Vec3i::all(side - 1), [&](const Vec3i& node) {
            const Vec3 voxel = brick.origin.as<double>() + node.as<double>() * (1.0 * Medium::brick_cells / (side - 1));
            values_[index_of(node)] = with_alpha(function(medium.placement.to_world(voxel)).template as<float>(), 0);
            is_even_ = is_even_ && rgb_of(values_[index_of(node)]) == rgb_of(values_[0]);
        });
    }

    bool is_even() const { return is_even_; }

    Vec3 at(const Vec3i& voxel) const {
        if (is_even_) return rgb_of(values_[0]).as<double>();
        const Vec3f place = voxel.as<float>() * (static_cast<float>(side_ - 1) / Medium::brick_cells);
        const Vec3i low = min(place.as<int>(), Vec3i::all(side_ - 2));
        const Vec3f share = place - low.as<float>();
        const auto along_z = [&](int x, int y) {
            const std::size_t index = index_of(low + Vec3i{x, y, 0});
            return mix(values_[index], values_[index + 1], share.z);
        };
        return rgb_of(
                   mix(mix(along_z(0, 0), along_z(0, 1), share.y), mix(along_z(1, 0), along_z(1, 1), share.y), share.x))
            .as<double>();
    }

private:
    std::size_t index_of(const Vec3i& node) const {
        return (static_cast<std::size_t>(node.x) * side_ + node.y) * side_ + node.z;
    }

    int side_;
    std::array<Float4, 125> values_{};
    bool is_even_ = true;
};

void light_brick(const Stage& stage, const Inscatter& inscatter, const Medium& medium, Medium::Brick& brick) {
    const Optics& optics = medium.optics;
    std::array<Vec3, Medium::brick_voxels> light{};
    const auto for_each_voxel = [&](auto visit) {
        for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
            if (brick.voxels[i][3] > 0) visit(SparseGrid::voxel_of(i), light[i]);
        }
    };
    const bool scatters = optics.extinction > 0 && optics.albedo != Vec3{};
    if (scatters && !stage.lighting.skies.empty()) {
        const BrickLattice sky(2, medium, brick, [&](const Vec3& point) { return inscatter.from_sky(point); });
        for_each_voxel([&](const Vec3i& voxel, Vec3& sum) { sum += sky.at(voxel); });
    }
    for (std::size_t lamp = 0; scatters && lamp < stage.lighting.lamps.size(); ++lamp) {
        const auto past_props = [&](const Vec3& point) {
            return inscatter.past_props(stage.lighting.lamps[lamp], point);
        };
        BrickLattice passing(3, medium, brick, past_props);
        if (!passing.is_even()) passing = BrickLattice(5, medium, brick, past_props);
        for_each_voxel([&](const Vec3i& voxel, Vec3& sum) {
            sum += passing.at(voxel) *
                   inscatter.from_lamp(lamp, medium.placement.to_world((brick.origin + voxel).as<double>()));
        });
    }
    for (std::size_t i = 0; i < Medium::brick_voxels; ++i) {
        const Vec3 tint = rgb_of(brick.voxels[i]).as<double>();
        const float density = brick.voxels[i][3];
        const Vec3 per_metre =
            min(optics.albedo * tint, Vec3::all(1)) * light[i] * optics.extinction + optics.emission * tint;
        brick.voxels[i] = with_alpha(per_metre.as<float>() * density, density);
    }
}

}  // namespace

void light_sprites(const Stage& stage, const Shadows& shadows, SpriteSet& sprites) {
    const Frame& frame = stage.frame;
    const Inscatter inscatter(stage, shadows, sprites.style->anisotropy.at(frame.time));
    sprites.light.resize(frame.count);
    parallel_chunks(frame.count, 1 << 13, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (!frame.is_from(*sprites.emitters, i)) continue;
            const Vec3 point = frame.position[i].as<double>();
            Vec3 radiance = inscatter.from_sky(point);
            for (std::size_t lamp = 0; lamp < stage.lighting.lamps.size(); ++lamp)
                radiance += inscatter.from_lamp(lamp, point) * inscatter.past_props(stage.lighting.lamps[lamp], point);
            sprites.light[i] = radiance.as<float>();
        }
    });
}

void light_medium(const Stage& stage, const Shadows& shadows, Medium& medium) {
    const Inscatter inscatter(stage, shadows, medium.optics.anisotropy);
    parallel_for(medium.bricks.size(),
                 [&](std::size_t i) { light_brick(stage, inscatter, medium, *medium.bricks[i]); });
}

}  // namespace mote
