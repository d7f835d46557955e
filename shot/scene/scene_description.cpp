#include "shot/scene/scene_description.hpp"

#include <set>

#include "shot/scene/tree/name_typos.hpp"

namespace mote {
namespace {

class SceneReader {
public:
    SceneReader(const SceneTree& tree, SceneContext& context) : tree_(tree), context_(context) {}

    SceneDescription read() {
        context_.clock = tree_.clock;
        for_each_entry("emitters", [&](const Node& entry, std::size_t /*source*/) {
            context_.emitter_names.push_back(prefix_of(entry) + entry.key);
            context_.emitter_prefixes.push_back(prefix_of(entry));
        });
        for_each_entry("colliders", [&](const Node& entry, std::size_t /*source*/) {
            context_.collider_names.push_back(prefix_of(entry) + entry.key);
        });

        list_parts("gases", context_.gases);
        list_parts("forces", context_.forces);
        list_parts("planes", context_.obstacles);
        list_parts("colliders", context_.obstacles);
        context_.omitted_planes = tree_.omitted_planes;
        read_map(tree_.root(), "camera", [&](const Node& node, const ParseContext& context) {
            scene_.camera = Codec<Camera>::read(node, context);
        });
        read_map(tree_.root(), "render",
                 [&](const Node& node, const ParseContext& context) { read_settings(scene_.render, node, context); });
        read_mpm();
        read_section("emitters", scene_.emitters, Codec<EmitterSettings>::read);
        read_section("gases", scene_.gases, Codec<GasSettings>::read);
        read_section("forces", scene_.forces, [](const Node& node, const ParseContext& context) {
            ForceSpec spec;
            spec.force = read_typed(force_types(), node, context, node.key, spec.filter, spec.region_settings);
            return spec;
        });
        read_section("planes", scene_.planes, Codec<ColliderSpec<PlaneSettings>>::read);
        read_section("colliders", scene_.colliders, Codec<ColliderSpec<ColliderSettings>>::read);
        read_section("lights", scene_.lights, [](const Node& node, const ParseContext& context) {
            return read_typed(light_types(), node, context, node.key);
        });
        read_section("looks", scene_.looks, [](const Node& node, const ParseContext& context) {
            LookSpec spec;
            spec.look = read_typed(look_types(), node, context, node.key, spec.filter, spec.edit);
            return spec;
        });
        read_section("outputs", scene_.outputs, [](const Node& node, const ParseContext& context) {
            OutputSpec spec;
            spec.output = read_typed(output_types(), node, context, node.key, spec.destination, spec.edit);
            return spec;
        });
        for (const SceneTree::Source& source : tree_.sources) read_top_level(source);
        return std::move(scene_);
    }

private:
    void for_each_entry(std::string_view key, const std::function<void(const Node&, std::size_t)>& visit) const {
        for (std::size_t source = 0; source < tree_.sources.size(); ++source) {
            const Node* const section = tree_.sources[source].root.find(key);
            for (std::size_t i = 0; section != nullptr && section->is_map() && i < section->children.size(); ++i)
                visit(section->children[i], source);
        }
    }

    void list_parts(std::string_view key, std::vector<ScenePart>& parts) const {
        for_each_entry(key, [&](const Node& entry, std::size_t /*source*/) {
            parts.push_back({prefix_of(entry) + entry.key, prefix_of(entry)});
        });
    }

    void read_map(const Node& root, std::string_view key,
                  const std::function<void(const Node&, const ParseContext&)>& read_value) {
        keys_read_.insert(key);
        if (const Node* const node = root.find(key))
            try_parse([&] { read_value(*node, {context_, "", std::string(key)}); });
        note_files(key);
    }

    void note_files(std::string_view key) {
        for (InputFile& file : std::exchange(context_.named_files, {})) scene_.files.emplace_back(key, std::move(file));
    }

    /// Reads a section that maps names to entries, from the shot and then from each effect.
    template <class T, class Read>
    void read_section(std::string_view key, SceneDescription::Section<T>& entries, Read read_entry) {
        for (const SceneTree::Source& source : tree_.sources) {
            read_map(source.root, key, [](const Node& section, const ParseContext& context) {
                if (!section.is_map()) context.fail_expecting(section, "a map from names to settings");
            });
        }
        std::map<std::string, const Node*> by_name;
        for_each_entry(key, [&](const Node& node, std::size_t source) {
            const std::string name = prefix_of(node) + node.key;
            const ParseContext context{context_, fmt::format("{} '{}'", entry_noun(key), name)};
            try_parse([&] {
                if (const auto [first, is_new] = by_name.emplace(name, &node); !is_new)
                    context.fail(
                        first->second->key_where,
                        "has the name of a part of an effect; rename it, or change that part with the effect's 'set'");
                entries.push_back({name, context.owner, &node, source, read_entry(node, context)});
            });
        });
        note_files(key);
    }

    /// An effect's matter has a grid of its own, unless only the scene around it gives a cell size.
    void read_mpm() {
        for (const SceneTree::Source& source : tree_.sources) {
            MpmSettings own;
            read_map(source.root, "mpm",
                     [&](const Node& node, const ParseContext& context) { read_settings(own, node, context); });
            const std::size_t outer = source.root.scope ? scene_.mpm_grid_of_source[source.parent] : 0;
            const bool joins = source.root.scope && !own.cell_size && scene_.mpm_grids[outer].cell_size;
            scene_.mpm_grid_of_source.push_back(joins ? outer : scene_.mpm_grids.size());
            if (!joins) scene_.mpm_grids.push_back(own);
        }
    }

    /// An effect's seed adds to that of the scene around it, and its integrator is that scene's by default.
    void read_top_level(const SceneTree::Source& source) {
        const SceneSettings outer = source.root.scope ? scene_.scene_settings[source.parent] : SceneSettings();
        SceneSettings settings{.integrator = outer.integrator};
        Fields fields;
        for (const std::string_view key : keys_read_) fields.reserve(key);
        settings.declare(fields);
        // These keys are already resolved; they are here for typo suggestions.
        for (const char* key : {"time", "extends", "effects"}) fields.reserve(key);
        const std::string prefix = prefix_of(source.root);
        const std::string owner = prefix.empty() ? "" : fmt::format("effect '{}'", prefix.substr(0, prefix.size() - 1));
        try_parse([&] { fields.read(source.root, {context_, owner}); });
        settings.seed += outer.seed;
        scene_.scene_settings.push_back(settings);
    }

    const SceneTree& tree_;
    SceneContext& context_;
    std::set<std::string_view> keys_read_;
    SceneDescription scene_;
};

}  // namespace

SceneDescription describe_scene(const SceneTree& tree, SceneContext& context) {
    return SceneReader(tree, context).read();
}

}  // namespace mote
