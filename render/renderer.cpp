// A frame is rendered in three stages. The looks fill a RenderScene. Light is then transported through it: into each
// lit sprite, and along each pixel's paths. Last, each tile composites the traced surfaces, the ray-marched media and
// the analytic sprites from back to front. One thread takes a whole block or tile in a fixed order, so no pixel depends
// on the number of threads.
#include "render/renderer.hpp"

#include "core/error.hpp"
#include "core/geometry/mesh/mesh_interior.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "render/film/tile_renderer.hpp"
#include "render/lights/backdrop.hpp"
#include "render/shadows/inscatter.hpp"
#include "render/surfaces/cutout_shape.hpp"
#include "render/transport/camera_tracer.hpp"
#include "render/transport/sprite_lighting.hpp"

namespace mote {
namespace {

Image blank_image(const RenderSetup& setup, const CameraView& view, const AovSet& layers) {
    setup.check_size(layers);
    const auto blank = [&] { return Bitmap::blank(view.width, view.height); };
    Image image{blank()};
    const std::size_t pixels = image.pixels.size();
    image.depth.resize(layers.depth ? pixels : 0, empty_depth);
    image.motion.resize(layers.motion ? pixels : 0);
    image.normal.resize(layers.normal ? pixels : 0);
    image.deep.resize(layers.deep ? pixels : 0);
    for (std::size_t i = 0; layers.looks && i < setup.looks.size(); ++i)
        image.looks.push_back({setup.looks[i].name, blank()});
    if (layers.albedo) image.albedo = blank();
    for (std::size_t i = 0; layers.lights && i <= setup.lights.size(); ++i)
        image.lights.push_back({i < setup.lights.size() ? setup.lights[i].name : "emission", blank()});
    image.world_to_camera = view.world_to_camera();
    image.world_to_ndc = view.world_to_ndc();
    return image;
}

bool has_streaks(const RenderSetup& setup) {
    const bool blurs = setup.camera && (setup.camera->shutter.varies() || setup.camera->shutter.at(0) > 0);
    return blurs && std::ranges::any_of(setup.looks, [](const RenderSetup::LookAssignment& applied) {
               return applied.look->draws_streaks();
           });
}

void add_lights(RenderScene& scene, const RenderSetup& setup) {
    LightSet& lights = scene.lights;
    for (const RenderSetup::NamedLight& named : setup.lights) {
        const std::size_t analytic = lights.analytic.size();
        const std::size_t environments = lights.environments.size();
        named.light->add_to(lights, scene.frame.time);
        const auto group = static_cast<std::uint32_t>(scene.light_groups++);
        for (AnalyticLight& light : std::span(lights.analytic).subspan(analytic)) light.group = group;
        for (InfiniteLight& light : std::span(lights.environments).subspan(environments)) light.group = group;
    }
}

void populate_scene(RenderScene& scene, const RenderSetup& setup, const PaintTextures& paint_textures) {
    add_lights(scene, setup);
    const bool limits_streaks = has_streaks(setup) && scene.shutter.half_shutter() > 0 && scene.frame.count > 0;
    std::vector<StreakObstacle> streak_obstacles;
    auto object = static_cast<ObjectIndex>(setup.emitter_names.size() + 1);
    for (std::uint32_t i = 0; i < setup.obstacles.size(); ++i, ++object) {
        const auto& [name, animated_shape, appearance, emitters, is_container] = setup.obstacles[i];
        const bool stops_streaks = limits_streaks && !emitters.is_none();
        if (!appearance.is_visible() && !stops_streaks) continue;
        const auto shape =
            animated_shape->shape_during(scene.shutter, paint_textures.contains(i) ? paint_textures.at(i) : nullptr);
        if (stops_streaks) streak_obstacles.push_back({shape, &emitters});
        if (appearance.is_visible())
            scene.pending_instances.push_back({shape,
                                               appearance.material ? &*appearance.material : nullptr,
                                               {0, object},
                                               appearance.holdout.kind == HoldoutKind::shadow});
    }
    if (limits_streaks)
        scene.streak_limits = find_streak_limits(scene.frame, scene.shutter.half_shutter(), streak_obstacles);
    scene.find_walls = [&setup] { return setup.walls(); };
    for (LayerIndex i = 0; i < setup.looks.size(); ++i, ++object) {
        const RenderSetup::LookAssignment& applied = setup.looks[i];
        applied.look->add_to(scene, applied.emitters,
                             {i + 1, applied.look->draws_particles() ? nearest_emitter : object});
    }
    for (Instance& instance : scene.pending_instances) {
        if (instance.material != nullptr && instance.material->hide)
            instance.shape = make_cutout(instance.shape, instance.material->hide, scene.frame.time);
    }
    scene.instances = InstanceSet(std::move(scene.pending_instances));
    const auto is_glossy = [](const Instance& instance) {
        return instance.material != nullptr && instance.material->is_glossy();
    };
    if (setup.settings.has_plate() && (scene.layers.plate || std::ranges::any_of(scene.instances.all(), is_glossy)))
        scene.plate = setup.settings.plate_at(scene.frame.number);
    scene.camera_stack = DielectricStack::at(scene.instances, scene.shutter.centre().position);
}

std::vector<Medium> clone_media(const RenderScene& scene) {
    std::vector<Medium> copies;
    for (const Medium& medium : scene.media) {
        if (static_cast<double>(medium.bricks.size() * sizeof(Medium::Brick)) > available_memory())
            throw MemoryError(
                "without 'render.bounces', the layers 'albedo' and 'lights' need a copy of the volumes each, which is "
                "more than {}",
                describe_memory_limit());
        copies.push_back(medium.clone());
    }
    return copies;
}

/// Works out the single scattering of each lit sprite and each voxel: under all lights, and under each that has a
/// layer.
void bake_direct_light(RenderScene& scene, const ShadowMaps& shadows) {
    std::vector<ColorChannel> channels(1);
    for (std::size_t light = 0; scene.layers.lights && light < scene.light_groups; ++light)
        channels.push_back({ColorChannel::Kind::light, light});
    for (SpriteSet& sprites : scene.sprites) {
        for (std::size_t i = 0; sprites.style->lit && i < channels.size(); ++i)
            sprites.illumination.push_back(compute_sprite_inscatter(scene, shadows, sprites, channels[i]));
    }
    for (std::size_t i = 1; i < channels.size(); ++i)
        bake_media(scene, shadows, channels[i], scene.media_by_light.emplace_back(clone_media(scene)));
    bake_media(scene, shadows, channels[0], scene.media);
}

/// Returns the plate at the picture's size, less the backdrop, which the picture already holds wherever it has no
/// alpha.
Bitmap plate_over_backdrop(const RenderScene& scene) {
    Bitmap plate = resized(*scene.plate, scene.shutter.centre().width, scene.shutter.centre().height);
    const Backdrop backdrop(scene, {});
    parallel_for(static_cast<std::size_t>(plate.height), [&](std::size_t y) {
        for (int x = 0; x < plate.width; ++x) plate.at(x, static_cast<int>(y)) -= backdrop.at(x, static_cast<int>(y));
    });
    return plate;
}

/// Lights the sprites and the volumes, and traces the camera's paths.
void transport_light(RenderScene& scene, TracedImage& traced, const ProgressHandler& progress) {
    std::optional<ShadowMaps> shadows;
    if (!scene.has_bounces()) bake_direct_light(scene, shadows.emplace(scene));
    const auto is_lit = [](const SpriteSet& sprites) { return sprites.style->lit; };
    if (scene.instances.empty() && !traced.volume_light && (shadows || std::ranges::none_of(scene.sprites, is_lit)))
        return;
    const TransportScene transport(scene, shadows ? &*shadows : nullptr, progress);
    for (std::uint32_t set = 0; set < scene.sprites.size() && !shadows; ++set) {
        if (is_lit(scene.sprites[set])) scene.sprites[set].illumination = trace_sprite_light(transport, set, progress);
    }
    trace_camera_paths(transport, traced, progress);
}

}  // namespace

AttributeSet RenderSetup::attributes(const AovSet& layers) const {
    AttributeSet needed;
    if (layers.motion || (camera && (camera->shutter.varies() || camera->shutter.at(0) > 0)))
        needed.add(Attribute::velocity);
    if (layers.cryptomatte) needed.add(Attribute::emitter);
    if (has_streaks(*this)) {
        needed.add({Attribute::age, Attribute::life});
        if (std::ranges::any_of(obstacles, [](const Obstacle& obstacle) {
                return !obstacle.emitters.is_all() && !obstacle.emitters.is_none();
            }))
            needed.add(Attribute::emitter);
    }
    for (const LookAssignment& applied : looks) {
        needed.add(applied.look->attributes());
        if (applied.look->gas() && needed.has(Attribute::velocity)) needed.add(GasGrid::velocity);
        if (!applied.emitters.is_all()) needed.add(Attribute::emitter);
    }
    return needed;
}

std::vector<std::string> RenderSetup::object_names() const {
    std::vector<std::string> names = emitter_names;
    names.emplace_back("particles");
    for (const Obstacle& obstacle : obstacles) names.push_back(obstacle.appearance.is_visible() ? obstacle.name : "");
    for (const LookAssignment& applied : looks) names.push_back(applied.look->draws_particles() ? "" : applied.name);
    return names;
}

void RenderSetup::check_size(const AovSet& layers) const {
    if (!camera) return;
    const auto has_look = [&](Look::Shading shading) {
        return std::ranges::any_of(looks,
                                   [&](const LookAssignment& applied) { return applied.look->shading() == shading; });
    };
    const auto has_obstacle = [&](auto is_wanted) {
        return std::ranges::any_of(obstacles, is_wanted, &Obstacle::appearance);
    };
    // The bytes per pixel count the colours, and as much again while they are encoded. A deep image counts one sample.
    const std::size_t groups = layers.lights ? lights.size() + 1 : 0;
    const std::size_t color_layers = (layers.looks ? looks.size() : 0) + groups + (layers.albedo ? 1 : 0) +
                                     (layers.cryptomatte ? 3 : 0) + (layers.plate ? 1 : 0);
    const double each =
        static_cast<double>(32 + (layers.has_data() ? 24 : 0) + 24 * color_layers + (layers.deep ? 40 : 0)) +
        TracedImage::bytes_per_pixel(
            settings, groups, has_look(Look::Shading::surface) || has_obstacle(&Appearance::is_visible),
            has_look(Look::Shading::volume),
            has_obstacle([](const Appearance& appearance) { return appearance.holdout.kind == HoldoutKind::shadow; }));
    const auto [width, height] = camera->resolution;
    const double bytes = each * width * height;
    if (bytes > memory_limit())
        throw Error("{} × {} pixels need {}, more than {}; lower 'camera.resolution'{}", width, height,
                    describe_bytes(bytes), describe_memory_limit(),
                    settings.denoise || color_layers > 1 || layers.deep
                        ? ", or do without 'render.denoise', 'layers' or 'deep'"
                        : "");
}

void RenderSetup::reduce_to_preview() {
    if (!camera) return;
    for (int& pixels : camera->resolution) pixels = max(pixels / 4, 1);
    settings.samples = min(settings.samples, settings.bounces > 0 ? 4 : 2);
    settings.shadow_resolution = min(settings.shadow_resolution, 64);
}

Image render(const RenderSetup& setup, const Frame& frame, const AovSet& layers, const PaintTextures& paint_textures,
             const ProgressHandler& progress) {
    if (!setup.camera) throw Error("the scene has no 'camera'");
    const CameraShutter shutter(*setup.camera, frame, layers.motion);
    Image image = blank_image(setup, shutter.centre(), layers);
    RenderScene scene{frame, shutter, setup.settings, layers};
    populate_scene(scene, setup, paint_textures);
    const std::vector<Medium> unbaked_media =
        layers.albedo && !scene.has_bounces() ? clone_media(scene) : std::vector<Medium>();

    TracedImage traced(scene);
    transport_light(scene, traced, progress);
    traced.finish(progress);

    const std::vector<std::string> names = setup.object_names();
    std::optional<Cryptomatte> cryptomatte;
    if (layers.cryptomatte) {
        std::vector<const EmitterSet*> emitters_by_look;
        emitters_by_look.reserve(setup.looks.size());
        for (const RenderSetup::LookAssignment& applied : setup.looks)
            emitters_by_look.push_back(
                applied.look->draws_particles() && !applied.look->draws_sprites() ? &applied.emitters : nullptr);
        cryptomatte.emplace(scene, names, setup.emitter_names.size(), emitters_by_look).add_layers_to(image);
    }
    const SpriteBins sprites(scene);
    const FilmSources sources{scene, traced, sprites, unbaked_media, cryptomatte ? &*cryptomatte : nullptr};
    const std::size_t tiles = Tile::count(image.width, image.height);
    const auto deep_storage = std::make_shared<std::vector<std::vector<DeepSample>>>(tiles);
    image.deep_storage = deep_storage;
    StageProgress stage(progress, "compositing", tiles);
    parallel_for(tiles, [&](std::size_t index) {
        render_tile(sources, {image.width, image.height, index}, image, (*deep_storage)[index]);
        stage.advance();
    });
    draw_guides(setup.guides, shutter, image);
    if (layers.plate && scene.plate) image.plate = plate_over_backdrop(scene);
    return image;
}

bool RenderSetup::Obstacle::is_wall() const {
    if (!appearance.material || is_container) return false;
    const CollisionBody& body = animated_shape->body();
    return body.meshes() != nullptr ? body.meshes()->interior().open_edges() == 0 : is_solid(body.geometry);
}

std::vector<const CollisionBody*> RenderSetup::walls() const {
    std::vector<const CollisionBody*> bodies;
    for (const Obstacle& obstacle : obstacles) {
        if (obstacle.is_wall()) bodies.push_back(&obstacle.animated_shape->body());
    }
    return bodies;
}

}  // namespace mote
