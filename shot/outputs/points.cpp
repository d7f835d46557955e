#include <numeric>

#include "core/runtime/text.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "render/cloth_mesh.hpp"
#include "shot/outputs/output.hpp"
#include "shot/outputs/usd_stage.hpp"
#include "sim/particles/snapshot.hpp"

namespace mote {

/// The `attributes` of a point cache: standard names in any case, and custom ones, which only the whole scene can
/// check.
struct AttributeChoice {
    std::vector<Node> names;
};
MOTE_CODEC(AttributeChoice, "list of names");

AttributeChoice Codec<AttributeChoice>::read(const Node& node, const ParseContext& context) {
    if (node.is_scalar()) return {{node}};
    if (!node.is_list() || !std::ranges::all_of(node.children, &Node::is_scalar))
        context.fail_expecting(node, "a list of the names of attributes");
    return {node.children};
}

std::string Codec<AttributeChoice>::show(const AttributeChoice& /*value*/) { return ""; }

Schema Codec<AttributeChoice>::schema(const Range& /*range*/) {
    const Schema name = schema::any_of({schema::word(choice_names(Attribute{})), schema::text()});
    return schema::any_of({schema::list(name), name});
}

namespace {

class PointsOutput : public StatelessOutput {
public:
    void declare(Fields& fields) override {
        fields.add(
            "attributes", chosen_,
            "Which [attributes](caches.md) to write besides `position`. By default, all; the two of cloth only if "
            "it has some.");
    }

    std::vector<std::string_view> extensions() const override { return point_extensions(); }
    bool needs_simulation() const override { return true; }
    bool is_lossless_cache() const override {
        return !chosen_ && (path_.extension() == ".ply" || path_.extension() == ".bgeo");
    }

    bool can_stream() const override { return true; }

    void bind(const BindContext& context) override {
        std::vector<CustomColumn> custom = custom_columns(context.world, context.emitters);
        if (chosen_) {
            attributes_ = {Attribute::position};
            for (const Node& name : chosen_->names) choose(name, custom, context.parsed.context);
        } else if (has_cloth(context.parsed.context.scene.topologies, context.emitters)) {
            attributes_.add(ClothMesh::needed_attributes);
        }
        path_ = context.path;
        frames_ = context.world.clock.frames;
        blank_.fps = context.world.clock.fps;
        for (const World::NamedEmitter& emitter : context.world.emitters) blank_.emitter_names.push_back(emitter.name);
        std::erase_if(custom, [&](const CustomColumn& column) { return !is_chosen(column.name); });
        try {
            add_columns(blank_, attributes_, custom);
        } catch (const Error& error) {
            context.parsed.fail(fmt::format("{}; list the 'attributes' that it should hold", error.what()));
        }
    }

    AttributeSet attributes() const override { return attributes_; }

    void write(const WriteContext& context) const override {
        write_points(chosen_columns(context.frame), path_.extension(), context.file, context.warn);
    }

    std::optional<std::filesystem::path> index_path(const FramePath& path) const override {
        return usd_stage_path(path);
    }

    // The index lists all of the scene's frames, so that runs of different frames agree on it.
    void write_index(const FramePath& path, StagedFile& file) const override {
        std::vector<int> frames(static_cast<std::size_t>(frames_.count()));
        std::iota(frames.begin(), frames.end(), frames_.first);
        write_usd_stage(chosen_columns(blank_), path, frames, file);
    }

private:
    void choose(const Node& name, std::span<const CustomColumn> custom, const ParseContext& context) {
        if (std::ranges::count(custom, name.text, &CustomColumn::name) > 0) return attributes_.add_custom();
        if (const std::optional<Attribute> found = attribute_named(lower_case(name.text)))
            return attributes_.add(*found);
        const auto standard = choice_names(Attribute{});
        std::vector<std::string_view> known(standard.begin(), standard.end());
        for (const CustomColumn& column : custom) known.emplace_back(column.name);
        context.child("attributes", any_number)
            .fail(name.where, fmt::format("names {}, which its particles do not have{}", in_quotes(name.text),
                                          suggestion(name.text, known)));
    }

    bool is_chosen(const std::string& custom_name) const {
        return !chosen_ || std::ranges::count(chosen_->names, custom_name, &Node::text) > 0;
    }

    PointTable chosen_columns(const Frame& frame) const {
        PointTable table = table_of(frame, attributes_);
        std::erase_if(table.columns,
                      [&](const Column& column) { return is_custom(column) && !is_chosen(column.name); });
        return table;
    }

    std::optional<AttributeChoice> chosen_;
    AttributeSet attributes_ = AttributeSet::all();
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
