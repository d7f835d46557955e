#include "render/renderer.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "render/tracer.hpp"

namespace mote {
namespace {

Image blank_image(const View& view, bool with_depth) {
    const std::size_t pixels = static_cast<std::size_t>(view.width) * static_cast<std::size_t>(view.height);
    return {view.width,
            view.height,
            std::vector<Vec3f>(pixels),
            std::vector<float>(pixels),
            std::vector<float>(with_depth ? pixels : 0, empty_depth),
            view.world_to_camera(),
            view.world_to_ndc()};
}

void finish(Tile& tile, const Vec3f& background) {
    for (int y = tile.top(); y < tile.bottom(); ++y) {
        for (int x = tile.left(); x < tile.right(); ++x) {
            tile.color(x, y) += background * (1 - tile.alpha(x, y));
            if (!is_finite(tile.color(x, y)))
                throw Error("pixel ({}, {}) is too bright for a 32-bit float; lower the colours or intensities", x, y);
        }
    }
}

}  // namespace

void RenderSettings::declare(Fields& fields) {
    fields.add(
        "samples", samples, "", {.low = 1, .high = 4096},
        "Rays a pixel, for surfaces and obstacles and for how much of a point they hide. Powers of two spread best.");
    fields.add("background", background, "", non_negative, "A colour under everything. It adds no alpha.");
}

AttributeSet Studio::attributes() const {
    AttributeSet needed;
    if (camera && (camera->shutter.varies() || camera->shutter.at(0) > 0)) needed.add(Attribute::velocity);
    for (const AppliedLook& applied : looks) {
        needed.add(applied.look->attributes());
        if (!applied.emitters.is_all()) needed.add(Attribute::emitter);
    }
    return needed;
}

Image render(const Studio& studio, const Frame& frame, bool with_depth) {
    if (!studio.camera) throw Error("the scene has no 'camera'");
    const Exposure exposure(*studio.camera, frame.time, frame.fps);
    Stage stage;
    for (const auto& [scenery, material] : studio.set) stage.props.push_back({scenery->during(exposure), material});
    for (const Studio::AppliedLook& applied : studio.looks)
        applied.look->add_to(stage, frame, applied.emitters, exposure);

    Image image = blank_image(exposure.centre(), with_depth);
    const Tracer tracer(stage.props, studio.lights, exposure, studio.settings.samples);
    const int tiles = Tile::count_along(image.width) * Tile::count_along(image.height);
    parallel_for(static_cast<std::size_t>(tiles), [&](std::size_t index) {
        Tile tile(image, index);
        if (!stage.props.empty()) {
            if (!stage.sprites.empty()) tile.keep_sample_depths(studio.settings.samples);
            tracer.draw(tile);
        }
        for (const auto& sprites : stage.sprites) sprites->draw(tile);
        finish(tile, studio.settings.background.rgb.as<float>());
    });
    return image;
}

}  // namespace mote
