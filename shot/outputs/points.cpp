#include "core/runtime/text.hpp"
#include "io/alembic/alembic_writer.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "render/cloth_mesh.hpp"
#include "shot/outputs/geometry_output.hpp"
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

class PointsOutput : public GeometryOutput {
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
        return !chosen_ && (extension() == ".ply" || extension().starts_with(".bgeo"));
    }

    bool can_stream() const override { return true; }

    void bind(const BindContext& context) override {
        GeometryOutput::bind(context);
        const std::vector<CustomColumn> custom = custom_columns(context.world, context.emitters);
        if (chosen_) {
            attributes_ = {Attribute::position};
            for (const Node& name : chosen_->names) choose(name, custom, context.parsed.context);
        } else if (has_cloth(context.parsed.context.scene.topologies, context.emitters)) {
            attributes_.add(ClothMesh::needed_attributes);
        }
        blank_ = blank_frame(context, attributes_, std::bind_front(&PointsOutput::is_chosen, this));
    }

    AttributeSet attributes() const override { return attributes_; }

    void write(const WriteContext& context) const override {
        const PointTable table = chosen_columns(context.frame);
        if (context.alembic != nullptr) return context.alembic->add_points(table, context.frame.number, context.warn);
        write_points(table, extension(), context.file, context.warn);
    }

private:
    UsdPrimToWrite usd_model() const override { return usd_particles(chosen_columns(blank_), ignore_warning); }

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
    Frame blank_;
};

}  // namespace

TypeEntry<Output> points_output_type() {
    return {"points",
            "A point cache: `.ply`, `.bgeo`, `.bgeo.sc`, `.usda`, `.usdc`, `.prt`, `.vdb` or `.csv`, or one `.abc` for "
            "the shot.",
            make_default<Output, PointsOutput>};
}

}  // namespace mote
