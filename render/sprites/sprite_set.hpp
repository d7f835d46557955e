#pragma once

#include "core/params/varying_codecs.hpp"
#include "core/particles/frame.hpp"
#include "render/film/blend_mode.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

class BillboardSettings;

/// The blending and lighting settings that points and billboards share.
struct SpriteStyle {
    BlendMode blend = BlendMode::add;
    Animated<double> intensity = 1.0;
    bool lit = false;
    Animated<double> anisotropy;

    void declare(Fields& fields);
};

/// One sprite, by the index of its SpriteSet and its row in the frame. The default is no sprite.
struct SpriteId {
    std::uint32_t set = ~0U;
    std::uint32_t particle = 0;

    friend bool operator==(const SpriteId&, const SpriteId&) = default;
};

/// The particles that one look draws as discs or squares.
struct SpriteSet {
    const EmitterSet* emitters;
    LayerIndex layer;
    const SpriteStyle* style;
    const BillboardSettings* billboards;  ///< This is null for discs.
    /// If the sprites are lit, the radiance that each would have if white: from all lights, and then from each alone if
    /// the picture has a layer for each.
    std::vector<Buffer<Vec3f>> illumination{};

    /// Returns the share of a disc of the particle's radius that its sprite covers, at an opacity of 1.
    double coverage(const Frame& frame, std::size_t particle) const {
        return billboards != nullptr ? billboard_coverage(frame, particle) : 1;
    }
    bool glows() const { return !style->lit && (style->blend == BlendMode::add || occludes(style->blend)); }
    /// Without bounces only lit sprites cast shadows.
    bool stops_light(bool has_bounces) const { return style->lit || (has_bounces && occludes(style->blend)); }

private:
    double billboard_coverage(const Frame& frame, std::size_t particle) const;
};

}  // namespace mote
