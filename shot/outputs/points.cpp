#include <numeric>

#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "render/cloth_mesh.hpp"
#include "shot/outputs/output.hpp"
#include "shot/outputs/usd_stage.hpp"

namespace mote {
namespace {

class PointsOutput : public StatelessOutput {
public:
    void declare(Fields& fields) override {
        fields.add("attributes", chosen_,
                   "Which to write besides `position`. By default, all; the two of cloth only if it has some.");
    }

    std::vector<std::string_view> extensions() const override { return point_extensions(); }
    bool needs_simulation() const override { return true; }
    bool is_lossless_cache() const override {
        return !chosen_ && (path_.extension() == ".ply" || path_.extension() == ".bgeo");
    }

    void bind(const BindContext& context) override {
        if (has_cloth(context.parsed.context.scene.topologies, context.emitters)) all_.add(ClothMesh::attributes);
        path_ = context.path;
        frames_ = context.world.clock.frames;
        blank_.fps = context.world.clock.fps;
        for (const World::NamedEmitter& emitter : context.world.emitters) blank_.emitter_names.push_back(emitter.name);
    }

    AttributeSet attributes() const override {
        if (!chosen_) return all_;
        AttributeSet set{Attribute::position};
        for (const Attribute attribute : *chosen_) set.add(attribute);
        return set;
    }

    void write(const WriteContext& context) const override {
        write_points(table_of(context.frame, attributes()), path_.extension(), context.file, context.warn);
    }

    std::optional<std::filesystem::path> index_path(const FramePath& path) const override {
        return usd_stage_path(path);
    }

    // The index lists all of the scene's frames, so that runs of different frames agree on it.
    void write_index(const FramePath& path, StagedFile& file) const override {
        std::vector<int> frames(static_cast<std::size_t>(frames_.count()));
        std::iota(frames.begin(), frames.end(), frames_.first);
        write_usd_stage(table_of(blank_, attributes()), path, frames, file);
    }

private:
    std::optional<std::vector<Attribute>> chosen_;
    AttributeSet all_ = AttributeSet::all();
    FramePath path_;
    FrameRange frames_;
    Frame blank_;
};

}  // namespace

TypeEntry<Output> points_output_type() {
    return {"points", "A point cache: `.ply`, `.bgeo`, `.usda`, `.prt`, `.vdb` or `.csv`.",
            make_default<Output, PointsOutput>};
}

}  // namespace mote
