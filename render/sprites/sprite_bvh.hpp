#pragma once

#include "render/render_scene.hpp"
#include "render/surfaces/wide_bvh.hpp"

namespace mote {

/// Sprites in a WideBvh, for rays other than the camera's. Each is a disc that faces the ray. Its coverage is
/// calculated over its streak and over the ray's cone, so that small, fast sparks give little noise.
class SpriteBvh {
public:
    /// For images, a billboard's disc holds its quad. For shadows it is the disc that stops as much light.
    enum class Purpose { images, shadows };

    SpriteBvh(const RenderScene& scene, Purpose purpose, std::span<const SpriteId> sprites);

    /// A ray with a cone around it.
    struct Cone {
        TimedRay ray;
        double limit;
        float width = 0;   ///< The cone's radius at the origin.
        float spread = 0;  ///< How much that grows in a metre.
        /// The share of the shutter interval, around the ray's time, over which a sprite's motion is averaged.
        float shutter_share = 1;
    };
    /// A sprite that a cone meets.
    struct Hit {
        float distance;
        float coverage;
        SpriteId sprite;
    };
    /// Returns the hits from near to far. Those behind an opaque sprite may be left out.
    void find(const Cone& cone, std::vector<Hit>& hits) const;

    /// Returns the share of the light that passes all sprites but the two that are `skipped`.
    double transmittance(const TimedRay& ray, double limit, const std::array<SpriteId, 2>& skipped) const;

    /// Returns a hit's premultiplied colour. For a lit sprite that is what it scatters of its light.
    Float4 source_of(const Cone& cone, const Hit& hit) const;

private:
    /// Up to eight sprites.
    struct Leaf {
        Vec3x8 centre, half_travel;
        Float8 radius;
        Float8 opacity;  ///< A lower bound on the share that each stops of what lies behind it.
        std::array<SpriteId, 8> sprites;
    };
    class Queries;

    const RenderScene& scene_;
    Purpose purpose_;
    float max_spread_;  // A wider cone would hold too many sprites.
    Buffer<Leaf> leaves_;
    WideBvh tree_;
};

}  // namespace mote
