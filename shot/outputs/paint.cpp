#include <fmt/core.h>

#include <algorithm>

#include "io/images/exr_writer.hpp"
#include "io/images/png_writer.hpp"
#include "render/paint/paint_texture.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

struct PaintOutputSettings {
    std::shared_ptr<const MeshSequence> meshes;
    Vec3 scale{};
    std::uint32_t collider = 0;
    EmitterSet emitters;
    std::array<int, 2> resolution{1024, 1024};
    Brush brush;
    ExrFormat format;
    bool is_png = false;
    bool shows = false;
};

class PaintWriter : public OutputWriter {
public:
    explicit PaintWriter(const PaintOutputSettings& settings)
        : settings_(settings),
          paint_texture_(settings.meshes->mesh(), settings.scale, settings.resolution[0], settings.resolution[1],
                         settings.brush) {}

    void accumulate(std::span<const PaintSegment> marks, double time) override {
        std::vector<PaintSegment> own;
        std::ranges::copy_if(marks, std::back_inserter(own), [&](const PaintSegment& mark) {
            return mark.stroke_key.collider == settings_.collider && settings_.emitters.has(mark.stroke_key.emitter);
        });
        paint_texture_.add(own, time);
    }

    void add_to(PaintTextures& paint_textures) const override {
        if (settings_.shows) paint_textures[settings_.collider] = &paint_texture_.bitmap();
    }

    void write(const WriteContext& context) override {
        if (settings_.is_png) return write_png(encode_texture(paint_texture_.bitmap()), context.file);
        write_exr(paint_texture_.bitmap(), context.frame.fps, settings_.format, context.file);
    }

    void serialize(Archive& archive) override {
        archive.section("paint", 1, [&](std::uint32_t /*stored_version*/) { paint_texture_.serialize(archive); });
    }

private:
    const PaintOutputSettings& settings_;
    PaintTexture paint_texture_;
};

class PaintOutput : public Output {
public:
    void declare(Fields& fields) override {
        fields.add("collider", collider_, "The name of a mesh collider with UVs.").required();
        fields.add("resolution", settings_.resolution, units::pixels, {.low = 1, .high = 8192}, "Width and height.");
        fields.add("brush", settings_.brush, "What each particle paints with.").required();
        fields.add("show", settings_.shows, "Lays the paint over the collider's `material` in images and movies.");
        fields.add("precision", settings_.format.precision, "Of an EXR.");
    }

    std::vector<std::string_view> extensions() const override { return {".exr", ".png"}; }

    void bind(const BindContext& context) override {
        const Fields::ParsedMap& parsed = context.parsed;
        settings_.is_png = context.path.extension() == ".png";
        settings_.emitters = context.emitters;
        if (settings_.is_png && parsed.has("precision")) parsed.fail("precision", "only applies to an .exr");

        const std::vector<std::string>& names = parsed.context.scene.collider_names;
        if (std::ranges::find(names, collider_) == names.end())
            parsed.fail("collider", "names no collider" + suggestion(collider_, std::vector<std::string_view>(
                                                                                    names.begin(), names.end())));
        std::vector<World::ColliderEntry>& collider_entries = context.world.collider_entries;
        const auto collider_entry = std::ranges::find(collider_entries, collider_, &World::ColliderEntry::collider);
        // The collider has already reported an error.
        if (collider_entry == collider_entries.end()) throw ParseAborted();
        const auto* const mesh_geometry = std::get_if<MeshGeometry>(&collider_entry->body.geometry);
        if (mesh_geometry == nullptr || mesh_geometry->is_solid)
            parsed.fail("collider", fmt::format("names '{}', which is not a mesh", collider_));
        if (mesh_geometry->meshes->changes_topology())
            parsed.fail("collider",
                        fmt::format("names '{}', whose faces change, so paint has nothing to stay on", collider_));
        if (mesh_geometry->meshes->mesh().uvs.empty())
            parsed.fail("collider", fmt::format("names '{}', whose mesh has no UVs to paint in", collider_));

        settings_.meshes = mesh_geometry->meshes;
        settings_.scale = collider_entry->body.trajectory.pose_at(0).scale;
        settings_.collider = static_cast<std::uint32_t>(collider_entry - collider_entries.begin());
        if (settings_.shows && !context.render_setup.obstacles[settings_.collider].appearance.material)
            parsed.fail("show", "needs the collider to have a 'material'");
        collider_entry->surface.canvas = settings_.collider;
    }

    bool needs_simulation() const override { return true; }
    bool affects_images() const override { return settings_.shows; }
    double state_bytes() const override { return 16.0 * settings_.resolution[0] * settings_.resolution[1]; }
    std::string_view memory_advice() const override { return "lower its 'resolution' or its brush's 'radius'"; }
    std::unique_ptr<OutputWriter> make_writer() const override { return std::make_unique<PaintWriter>(settings_); }

private:
    std::string collider_;
    PaintOutputSettings settings_;
};

}  // namespace

TypeEntry<Output> paint_output_type() {
    return {"paint",
            "What particles have painted on a mesh so far, in its UVs: a premultiplied `.exr`, or an sRGB `.png` with "
            "straight alpha.",
            make_default<Output, PaintOutput>};
}

}  // namespace mote
