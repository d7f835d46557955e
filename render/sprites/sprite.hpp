#pragma once

#include "render/render_scene.hpp"
#include "render/sprites/billboard_settings.hpp"
#include "render/sprites/motion_path.hpp"

namespace mote {

/// One particle of a sprite set, with all that follows from that.
class Sprite {
public:
    static constexpr float min_radius_for_passes = 2;  ///< In pixels.

    Sprite(const RenderScene& scene, const SpriteSet& set, std::size_t particle)
        : scene_(scene), frame_(scene.frame), set_(set), particle_(particle) {}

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
    MotionPath motion_path() const { return {scene_.shutter, position(), velocity(), reach()}; }

    /// A disc's a × colour, and a.
    Float4 source() const { return with_alpha(scene_.color[particle_] * gain(), 1) * scene_.opacity[particle_]; }
    BillboardQuad quad() const { return set_.billboards->quad_of(frame_, particle_, scene_.shutter.centre(), gain()); }

    /// Into how many parts the shutter and the lens should be cut, so that its blur hides what is
    /// behind it only while it is really in the way. Small or faint sprites can do without.
    int passes_wanted(const ScreenDisc& centre, double travel) const {
        const double alpha =
            scene_.opacity[particle_] * (set_.billboards != nullptr ? set_.billboards->mean_alpha() : 1);
        if (!occludes(set_.style->blend) || alpha < 0.3 || centre.radius < min_radius_for_passes) return 1;
        const double blur =
            (travel + (needs_lens_passes(centre) ? 2 * std::abs(centre.coc_radius) : 0)) / centre.radius;
        return blur < 0.25 ? 1 : static_cast<int>(min(4 + 8 * blur, 32.0));
    }
    /// In a far wider blur, parts of the lens would show as separate discs, and little is hidden anyway.
    static bool needs_lens_passes(const ScreenDisc& disc) { return std::abs(disc.coc_radius) < 3 * disc.radius; }

private:
    Vec3f gain() const {
        const auto intensity = static_cast<float>(set_.style->intensity.at(frame_.time));
        return set_.illumination.empty() ? Vec3f::all(intensity) : set_.illumination[particle_] * intensity;
    }

    const RenderScene& scene_;
    const Frame& frame_;
    const SpriteSet& set_;
    std::size_t particle_;
};

/// A way shorter than this, in pixels, is drawn as none.
inline constexpr double min_streak_length = 0.3;

/// A sprite, or a piece of its streak, that takes one place in the order of depth.
struct SpriteFragment {
    Float4 source;
    float x, y, radius, coc_radius;  ///< At the middle of the shutter.
    float depth;
    std::uint32_t particle;
    std::uint16_t set;
    std::uint8_t piece, pieces;  ///< No pieces if it stands still.
    bool uses_blur_passes;
    std::uint8_t band = 0;  ///< A billboard that leans is cut by depth, from near to far.
    std::uint8_t bands = 1;

    ScreenDisc disc() const { return {x, y, radius, depth, coc_radius}; }
};

}  // namespace mote
