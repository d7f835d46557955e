#pragma once

#include "render/shadows/shadow_maps.hpp"
#include "render/transport/caustic_map.hpp"
#include "render/transport/emitter_sampler.hpp"
#include "render/transport/light_sampler.hpp"

namespace mote {

/// A RenderScene with all that paths of light need built over it. It does not change while they are traced.
struct TransportScene {
    /// `maps` is null if there are bounces.
    TransportScene(const RenderScene& render_scene, const ShadowMaps* maps, const ProgressHandler& progress);

    const RenderScene& scene;
    const ShadowMaps* shadow_maps;
    Occluders occluders;
    LightSampler lights;
    EmitterSampler emitters;
    CausticMap caustics;
    std::optional<SpriteBvh> mirrored_sprites;  ///< All the sprites, if there is a mirror or glass to show them.
    InstanceSet catchers;                       ///< The shadow catchers alone.
    bool has_glass, has_glass_plane;
    bool has_sun = false;
    std::vector<const AnalyticLight*> area_lights;
    /// The few suns and lamps whose direct light each lit sprite works out for itself. It is empty if there are many.
    std::vector<const AnalyticLight*> key_lights;

    /// True if a reflection is sharp enough to show sprites. A rougher one gets their light by sampling them.
    static bool is_sharp(double roughness) { return roughness < 0.17; }
};

}  // namespace mote
