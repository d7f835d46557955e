#include "render/transport/transport_scene.hpp"

#include "core/runtime/parallel_algorithms.hpp"
#include "render/sprites/sprite.hpp"

namespace mote {
namespace {

constexpr std::size_t max_key_lights = 4;

bool may_mirror_sprites(const RenderScene& scene, const Instance& instance) {
    const Material* const material = instance.material;
    if (material == nullptr || !material->is_glossy()) return false;
    return TransportScene::is_sharp(material->roughness) || instance.is_glass() ||
           (material->metallic > 0 && !scene.has_bounces());
}

}  // namespace

TransportScene::TransportScene(const RenderScene& render_scene, const ShadowMaps* maps, const ProgressHandler& progress)
    : scene(render_scene),
      shadow_maps(maps),
      occluders(scene),
      lights(scene.lights),
      emitters(scene),
      caustics(scene, occluders, progress),
      has_glass(std::ranges::any_of(scene.instances.all(), &Instance::is_glass)),
      has_glass_plane(mote::has_glass_plane(scene.instances)) {
    if (std::ranges::any_of(scene.instances.all(),
                            [&](const Instance& instance) { return may_mirror_sprites(scene, instance); })) {
        Buffer<SpriteId> sprites;
        for (std::uint32_t set = 0; set < scene.sprites.size(); ++set) {
            const Buffer<SpriteId> own = parallel_map_if(
                scene.frame.count, [&](std::size_t i) { return Sprite(scene, scene.sprites[set], i).is_visible(); },
                [&](std::size_t i) {
                    return SpriteId{set, static_cast<std::uint32_t>(i)};
                });
            sprites.insert(sprites.end(), own.begin(), own.end());
        }
        if (!sprites.empty()) mirrored_sprites.emplace(scene, SpriteBvh::Purpose::images, sprites);
    }
    std::vector<Instance> catching;
    std::ranges::copy_if(scene.instances.all(), std::back_inserter(catching), &Instance::catches_shadows);
    catchers = InstanceSet(std::move(catching));
    for (const AnalyticLight& light : scene.lights.analytic) {
        if (light.is_off()) continue;
        (light.is_area() ? area_lights : key_lights).push_back(&light);
        has_sun = has_sun || light.is_distant;
    }
    if (key_lights.size() > max_key_lights) key_lights.clear();
}

}  // namespace mote
