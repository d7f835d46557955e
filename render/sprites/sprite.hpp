#pragma once

#include "render/render_scene.hpp"
#include "render/sprites/billboard_settings.hpp"
#include "render/sprites/motion_path.hpp"

namespace mote {

/// A view of one particle of a SpriteSet, which derives its colour, quad and motion path.
class Sprite {
public:
    /// Sprites of a smaller radius, in pixels, need no blur passes.
    static constexpr float min_radius_for_passes = 2;

    Sprite(const RenderScene& scene, const SpriteSet& set, std::size_t particle, const ColorChannel& channel = {})
        : scene_(scene), frame_(scene.frame), set_(set), particle_(particle), channel_(channel) {}

    bool is_visible() const {
        return frame_.is_from(*set_.emitters, particle_) && scene_.opacity[particle_] > 0 &&
               scene_.radius[particle_] > 0;
    }
    Vec3 position() const { return frame_.position[particle_].as<double>(); }
    Vec3 velocity() const { return frame_.velocity.empty() ? Vec3{} : frame_.velocity[particle_].as<double>(); }
    double reach() const {
        return set_.billboards != nullptr ? set_.billboards->bounding_radius(frame_, particle_)
                                          : scene_.radius[particle_];
    }
    MotionPath motion_path() const {
        return {scene_.shutter, position(), velocity(), reach(), scene_.streak_interval(particle_)};
    }

    /// Returns the premultiplied RGBA of the sprite drawn as a disc.
    Float4 source() const { return with_alpha(scene_.color[particle_] * gain(), 1) * scene_.opacity[particle_]; }
    BillboardQuad quad() const { return set_.billboards->quad_of(frame_, particle_, scene_.shutter.centre(), gain()); }

    /// Returns into how many passes the shutter and the lens should be stratified, so that the blurred sprite hides
    /// what is behind it only while it is really in the way. Small or faint sprites need only one.
    int passes_wanted(const ScreenDisc& centre, double travel) const {
        const double alpha = scene_.opacity[particle_] *
                             (set_.billboards != nullptr ? set_.billboards->mean_alpha(frame_, particle_) : 1);
        if (!occludes(set_.style->blend) || alpha < 0.3 || centre.radius < min_radius_for_passes) return 1;
        const double blur =
            (travel + (needs_lens_passes(centre) ? 2 * std::abs(centre.coc_radius) : 0)) / centre.radius;
        return blur < 0.25 ? 1 : static_cast<int>(min(4 + 8 * blur, 32.0));
    }
    /// Returns false for a blur far wider than the disc: lens strata would show as separate discs, and little is
    /// hidden.
    static bool needs_lens_passes(const ScreenDisc& disc) { return std::abs(disc.coc_radius) < 3 * disc.radius; }

private:
    Vec3f gain() const {
        const auto intensity = static_cast<float>(set_.style->intensity.at(frame_.time));
        // A sprite that multiplies is a filter, which tints every channel alike.
        const bool is_beauty = channel_.kind == ColorChannel::Kind::beauty || set_.style->blend == BlendMode::multiply;
        if (!set_.style->lit) return Vec3f::all(is_beauty ? intensity : 0);
        if (is_beauty) return set_.illumination[0][particle_] * intensity;
        return channel_.kind == ColorChannel::Kind::albedo
                   ? Vec3f::all(intensity)
                   : set_.illumination[1 + channel_.light][particle_] * intensity;
    }

    const RenderScene& scene_;
    const Frame& frame_;
    const SpriteSet& set_;
    std::size_t particle_;
    ColorChannel channel_;
};

/// A sprite that moves fewer pixels than this is drawn without motion blur.
inline constexpr double min_streak_length = 0.3;

/// A sprite, or a piece of its streak, that is sorted and blended at a single depth.
struct SpriteFragment {
    Float4 source;
    float x, y, radius, coc_radius;  ///< The screen disc at the middle of the shutter interval.
    float depth;
    std::uint32_t particle;
    std::uint16_t set;
    std::uint8_t piece, pieces;  ///< `pieces` is 0 if the sprite has no motion blur.
    bool uses_blur_passes;
    std::uint8_t band = 0;  ///< A tilted billboard is cut into depth bands, numbered from near to far.
    std::uint8_t bands = 1;
    bool tests_visibility = false;  ///< True if a surface may hide it for only some moments or points of the lens.

    ScreenDisc disc() const { return {x, y, radius, depth, coc_radius}; }
};

}  // namespace mote
