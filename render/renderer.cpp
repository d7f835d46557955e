#include "render/renderer.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "render/shadows/inscatter.hpp"
#include "render/sprites/painter.hpp"
#include "render/sprites/sprite_bins.hpp"
#include "render/surfaces/tracer.hpp"
#include "render/volumes/marcher.hpp"

namespace mote {
namespace {

Image blank_image(const Studio& studio, const View& view, const Layers& layers) {
    studio.check_size(layers);
    Image image{Bitmap::blank(view.width, view.height)};
    const std::size_t pixels = image.pixels.size();
    image.depth.resize(layers.depth ? pixels : 0, empty_depth);
    image.motion.resize(layers.motion ? pixels : 0);
    image.normal.resize(layers.normal ? pixels : 0);
    for (std::size_t i = 0; layers.looks && i < studio.looks.size(); ++i)
        image.looks.push_back({studio.looks[i].name, Bitmap::blank(view.width, view.height)});
    image.world_to_camera = view.world_to_camera();
    image.world_to_ndc = view.world_to_ndc();
    return image;
}

void fill(Stage& stage, const Studio& studio, const Paintwork& paintwork) {
    for (const auto& light : studio.lights) light->add_to(stage.lighting, stage.frame.time);
    for (const auto& [scenery, material, obstacle] : studio.set)
        stage.props.push_back(
            {scenery->during(stage.exposure, paintwork.contains(obstacle) ? paintwork.at(obstacle) : nullptr),
             material});
    for (std::size_t i = 0; i < studio.looks.size(); ++i)
        studio.looks[i].look->add_to(stage, studio.looks[i].emitters, static_cast<Plane>(i + 1));
}

/// Each thread keeps one, so that its arrays are made only once.
class TileRenderer {
public:
    void draw(const Stage& stage, const Shadows& shadows, const SpriteBins& sprites, const Tile& tile, Image& image) {
        sprites.gather(tile, fragments_);
        deep_.clear();
        if (!stage.props.empty()) trace_props(stage, shadows, tile, deep_);
        if (!stage.media.empty()) march_media(stage, tile, fragments_.empty() && stage.props.empty(), deep_);

        const int passes = std::ranges::any_of(fragments_, &Fragment::takes_passes) ? sprites.passes() : 1;
        SpritePainter painter(stage, tile, canvas_);
        for (int pass = 0; pass < passes; ++pass) {
            canvas_.begin(deep_, stage.background(), 1 + image.looks.size());
            painter.paint(fragments_, {pass, passes});
            add_pass(canvas_.finish(), 1 / static_cast<float>(passes), tile, image);
        }
        if (!stage.layers.has_data()) return;
        DataLayers layers(image, tile);
        mark_props(stage, tile, layers);
        if (!stage.media.empty()) mark_media(stage, tile, layers);
        sprites.mark(tile, layers);
    }

private:
    static void add_pass(const std::vector<Float4>& planes, float share, const Tile& tile, Image& image) {
        tile.for_each_pixel([&](int x, int y) {
            const std::size_t place = tile.place_of(x, y);
            image.at(x, y) += planes[place] * share;
            if (!is_finite(rgb_of(image.at(x, y))))
                throw Error("pixel ({}, {}) is too bright for a 32-bit float; lower the colours or intensities", x, y);
            for (std::size_t look = 0; look < image.looks.size(); ++look)
                image.looks[look].bitmap.at(x, y) += planes[(look + 1) * Tile::area + place] * share;
        });
    }

    std::vector<Fragment> fragments_;
    DeepTile deep_;
    Canvas canvas_;
};

}  // namespace

AttributeSet Studio::attributes(const Layers& layers) const {
    AttributeSet needed;
    if (layers.motion || (camera && (camera->shutter.varies() || camera->shutter.at(0) > 0)))
        needed.add(Attribute::velocity);
    for (const AppliedLook& applied : looks) {
        needed.add(applied.look->attributes());
        if (!applied.emitters.is_all()) needed.add(Attribute::emitter);
    }
    return needed;
}

void Studio::check_size(const Layers& layers) const {
    if (!camera) return;
    // The colours, and as much again while they are encoded.
    const std::size_t each = 32 + (layers.has_data() ? 24 : 0) + (layers.looks ? 24 * looks.size() : 0);
    const auto [width, height] = camera->resolution;
    const double bytes = static_cast<double>(each) * width * height;
    if (bytes > memory_limit())
        throw Error("{} × {} pixels need {}, more than {}; lower 'camera.resolution'", width, height,
                    describe_bytes(bytes), describe_memory_limit());
}

void Studio::reduce_to_preview() {
    if (!camera) return;
    for (int& pixels : camera->resolution) pixels = greater(pixels / 4, 1);
    settings.samples = lesser(settings.samples, 2);
    settings.shadow_resolution = lesser(settings.shadow_resolution, 64);
}

Image render(const Studio& studio, const Frame& frame, const Layers& layers, const Paintwork& paintwork) {
    if (!studio.camera) throw Error("the scene has no 'camera'");
    const Exposure exposure(*studio.camera, frame.time, frame.fps, layers.motion);
    Image image = blank_image(studio, exposure.centre(), layers);
    Stage stage{frame, exposure, studio.settings, layers};
    fill(stage, studio, paintwork);

    const Shadows shadows(stage);
    for (SpriteSet& sprites : stage.sprites) {
        if (sprites.style->lit) light_sprites(stage, shadows, sprites);
    }
    light_media(stage, shadows);

    const SpriteBins sprites(stage);
    parallel_for(Tile::count(image.width, image.height), [&](std::size_t index) {
        thread_local const auto renderer = std::make_unique<TileRenderer>();
        renderer->draw(stage, shadows, sprites, {image.width, image.height, index}, image);
    });
    draw_guides(studio.guides, exposure, image);
    return image;
}

}  // namespace mote
