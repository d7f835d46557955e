#pragma once

#include "render/sprites/billboards.hpp"
#include "render/sprites/streak.hpp"
#include "render/stage.hpp"

namespace mote {

/// One particle of a sprite set, with all that follows from that.
class Sprite {
public:
    static constexpr float least_radius_for_passes = 2;  ///< In pixels.

    Sprite(const Stage& stage, const SpriteSet& set, std::size_t particle)
        : stage_(stage), frame_(stage.frame), set_(set), particle_(particle) {}

    bool shows() const {
        return frame_.is_from(*set_.emitters, particle_) && stage_.opacity[particle_] > 0 &&
               stage_.radius[particle_] > 0;
    }
    Vec3 position() const { return frame_.position[particle_].as<double>(); }
    Vec3 velocity() const { return frame_.velocity.empty() ? Vec3{} : frame_.velocity[particle_].as<double>(); }
    double reach() const {
        return set_.billboards != nullptr ? set_.billboards->reach_of(frame_, particle_) : stage_.radius[particle_];
    }
    Way way() const { return {stage_.exposure, position(), velocity(), reach()}; }

    /// A disc's a × colour, and a.
    Float4 source() const { return with_alpha(stage_.color[particle_] * gain(), 1) * stage_.opacity[particle_]; }
    Quad quad() const { return set_.billboards->quad_of(frame_, particle_, stage_.exposure.centre(), gain()); }

    /// Into how many parts the shutter and the lens should be cut, so that its blur hides what is
    /// behind it only while it is really in the way. Small or faint sprites can do without.
    int passes_wanted(const Disc& centre, double travel) const {
        const double alpha =
            stage_.opacity[particle_] * (set_.billboards != nullptr ? set_.billboards->mean_alpha() : 1);
        if (!hides(set_.style->blend) || alpha < 0.3 || centre.radius < least_radius_for_passes) return 1;
        const double blur = (travel + (is_cut_by_lens(centre) ? 2 * std::abs(centre.confusion) : 0)) / centre.radius;
        return blur < 0.25 ? 1 : static_cast<int>(lesser(4 + 8 * blur, 32.0));
    }
    /// In a far wider blur, parts of the lens would show as separate discs, and little is hidden anyway.
    static bool is_cut_by_lens(const Disc& disc) { return std::abs(disc.confusion) < 3 * disc.radius; }

private:
    Vec3f gain() const {
        const auto intensity = static_cast<float>(set_.style->intensity.at(frame_.time));
        return set_.light.empty() ? Vec3f::all(intensity) : set_.light[particle_] * intensity;
    }

    const Stage& stage_;
    const Frame& frame_;
    const SpriteSet& set_;
    std::size_t particle_;
};

/// A way shorter than this, in pixels, is drawn as none.
inline constexpr double least_travel = 0.3;

/// A sprite, or a piece of its streak, that takes one place in the order of depth.
struct Fragment {
    Float4 source;
    float x, y, radius, confusion;  ///< At the middle of the shutter.
    float depth;
    std::uint32_t particle;
    std::uint16_t set;
    std::uint8_t piece, pieces;  ///< No pieces if it stands still.
    bool takes_passes;
    std::uint8_t band = 0;  ///< A billboard that leans is cut by depth, from near to far.
    std::uint8_t bands = 1;

    Disc disc() const { return {x, y, radius, depth, confusion}; }
};

}  // namespace mote
