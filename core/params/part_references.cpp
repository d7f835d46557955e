#include "core/params/part_references.hpp"

#include <algorithm>

namespace mote {
namespace {

/// Returns the parts that a node names, from its own scene: by their name, or by that of their effect.
std::vector<std::size_t> find_parts(const Node& node, const ParseContext& context, std::span<const ScenePart> parts) {
    const std::string name = prefix_of(node) + Codec<std::string>::read(node, context);
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].name == name || parts[i].prefix.starts_with(name + "/")) found.push_back(i);
    }
    return found;
}

[[noreturn]] void fail_unknown_part(const Node& node, const ParseContext& context, std::span<const ScenePart> parts,
                                    std::string_view noun) {
    const std::string prefix = prefix_of(node);
    std::vector<std::string_view> names;
    for (const ScenePart& part : parts) {
        if (part.prefix.starts_with(prefix)) names.push_back(std::string_view(part.name).substr(prefix.size()));
    }
    context.fail(node.where, fmt::format("names the unknown {} {}{}", noun, node.describe(),
                                         names.empty() ? "; the scene has none" : suggestion(node.text, names)));
}

std::span<const Node> items_of(const Node& node, const ParseContext& context, const std::string& kind) {
    if (!node.is_list() && !node.is_scalar()) context.fail_expecting(node, fmt::format("a {}", kind));
    return node.is_list() ? std::span(node.children) : std::span(&node, 1);
}

std::vector<std::size_t> sorted_and_distinct(std::vector<std::size_t> indices) {
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
}

}  // namespace

GasReference Codec<GasReference>::read(const Node& node, const ParseContext& context) {
    const std::vector<std::size_t> found = find_parts(node, context, context.scene.gases);
    if (found.size() != 1) fail_unknown_part(node, context, context.scene.gases, "gas");
    return {found.front()};
}

ForceList Codec<ForceList>::read(const Node& node, const ParseContext& context) {
    std::vector<std::size_t> indices;
    for (const Node& item : items_of(node, context, kind())) {
        const std::vector<std::size_t> found = find_parts(item, context, context.scene.forces);
        if (found.empty()) fail_unknown_part(item, context, context.scene.forces, "force");
        indices.insert(indices.end(), found.begin(), found.end());
    }
    return {sorted_and_distinct(indices)};
}

ObstacleSelection ObstacleSelection::in_scope(const Node& node, const SceneContext& scene) {
    ObstacleSelection list;
    for (std::size_t i = 0; i < scene.obstacles.size(); ++i) {
        if (prefix_of(node).starts_with(scene.obstacles[i].prefix)) list.indices.push_back(i);
    }
    return list;
}

ObstacleSelection Codec<ObstacleSelection>::read(const Node& node, const ParseContext& context) {
    const std::span<const Node> items = items_of(node, context, kind());

    // An effect's list picks among its own colliders, and it meets the shot's in any case. Its planes were left behind.
    std::vector<std::size_t> indices = ObstacleSelection::in_scope(node, context.scene).indices;
    if (node.is_scalar() && node.text == "all") return {indices};
    std::erase_if(indices, [&](std::size_t i) { return context.scene.obstacles[i].prefix == prefix_of(node); });
    for (const Node& item : items) {
        const std::vector<std::size_t> found = find_parts(item, context, context.scene.obstacles);
        if (found.empty() && find_parts(item, context, context.scene.omitted_planes).empty())
            fail_unknown_part(item, context, context.scene.obstacles, "plane or collider");
        indices.insert(indices.end(), found.begin(), found.end());
    }
    return {sorted_and_distinct(indices)};
}

std::string Codec<GasReference>::show(const GasReference& /*value*/) { return ""; }
std::string Codec<ForceList>::show(const ForceList& /*value*/) { return ""; }
std::string Codec<ObstacleSelection>::show(const ObstacleSelection& /*value*/) { return "all"; }

Schema Codec<GasReference>::schema(const Range& /*range*/) { return schema::text(); }
Schema Codec<ForceList>::schema(const Range& range) { return Codec<EmitterSet>::schema(range); }
Schema Codec<ObstacleSelection>::schema(const Range& range) { return Codec<EmitterSet>::schema(range); }

}  // namespace mote
