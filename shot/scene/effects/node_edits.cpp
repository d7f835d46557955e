#include "shot/scene/effects/node_edits.hpp"

#include <algorithm>

#include "core/params/varying_codecs.hpp"
#include "core/runtime/text.hpp"
#include "io/yaml/yaml.hpp"
#include "shot/scene/provenance.hpp"

namespace mote {
namespace {

template <class T>
std::optional<T> try_read(const Node& node) {
    Diagnostics ignored_diagnostics;
    SceneContext context{ignored_diagnostics};
    std::optional<T> value;
    try_parse([&] { value = Codec<T>::read(node, {context}); });
    return value;
}

void replace_with_yaml(Node& node, const std::string& yaml) {
    Diagnostics ignored_diagnostics;
    Node parsed = parse_yaml(yaml, node.where.source, ignored_diagnostics);
    for (Node& child : parsed.children) child.where = node.where;
    node.kind = parsed.kind;
    node.text = std::move(parsed.text);
    node.children = std::move(parsed.children);
}

/// Each key of an animated value, and each end of a random one.
void edit_values(Node& node, const NodeEdit& edit) {
    if (!is_keyed_form(node) && !is_random_form(node)) return edit(node);
    Node* const keys = node.find("keys");
    for (Node& part : (keys != nullptr ? *keys : node).children) edit_values(part, edit);
}

}  // namespace

NodeEdit map_vectors(std::function<Vec3(const Vec3&)> edit) {
    return [edit = std::move(edit)](Node& node) {
        if (const auto vector = try_read<Vec3>(node)) {
            const Vec3 result = edit(*vector);
            replace_with_yaml(node, fmt::format("[{}, {}, {}]", result.x, result.y, result.z));
        }
    };
}

NodeEdit multiply_by(double factor) {
    return [factor](Node& node) {
        if (const auto number = node.is_scalar() ? parse_number(node.text) : std::nullopt) {
            node.text = fmt::format("{}", *number * factor);
        } else if (node.is_list()) {
            std::ranges::for_each(node.children, multiply_by(factor));
        } else if (const auto color = try_read<Color>(node)) {
            const Vec3 rgb = color->rgb * factor;
            replace_with_yaml(node, fmt::format("[{}, {}, {}]", rgb.x, rgb.y, rgb.z));
        }
    };
}

NodeEdit offset_by(double term) {
    return [term](Node& node) {
        if (const auto number = parse_number(node.text)) node.text = fmt::format("{}", *number + term);
    };
}

void edit_setting(Node& map, std::string_view path, const std::string& fallback, const NodeEdit& edit) {
    if (map.is_list()) {
        for (Node& item : map.children) edit_setting(item, path, fallback, edit);
        return;
    }
    const std::size_t dot = path.find('.');
    if (Node* const given = map.find(path.substr(0, dot))) {
        return dot == std::string_view::npos ? edit_values(*given, edit)
                                             : edit_setting(*given, path.substr(dot + 1), fallback, edit);
    }
    if (dot != std::string_view::npos || !map.is_map() || fallback.empty() || fallback == "required") return;
    Node value;
    value.key = path;
    value.is_implied = true;
    value.where = value.key_where = map.where;
    replace_with_yaml(value, fallback);
    const Digest before = digest_of_settings(value);
    edit(value);
    if (digest_of_settings(value) != before) map.children.push_back(std::move(value));
}

std::string replace_identifiers(const std::string& formula,
                                const std::function<std::string(const std::string&)>& word_for) {
    std::string text;
    std::string word;
    for (const char letter : formula) {
        if (letter >= 'a' && letter <= 'z') {
            word += letter;
        } else {
            text += word_for(std::exchange(word, {})) + letter;
        }
    }
    return text + word_for(word);
}

void expand_short_form(Node& node) {
    if (node.is_scalar() && (node.key == "shape" || node.key == "matter")) node = node.wrap_in_map("type");
    if (node.is_scalar() && node.key == "extends") node = node.wrap_in_map("file");
}

std::string type_name_of(const Node& entry) {
    const Node* const type = entry.find("type");
    return lower_case(type != nullptr ? type->text : entry.key);
}

bool is_placed_light(const Node& light) { return type_name_of(light) == "point" || type_name_of(light) == "spot"; }

bool emits_by_itself(const Node& emitter) {
    const Node* const shape = emitter.find("shape");
    const std::string type = shape != nullptr ? type_name_of(*shape) : "";
    return type == "points" || type == "line" || type == "grid" ||
           std::ranges::any_of(std::array{"rate", "burst", "fill", "springs"},
                               [&](const char* key) { return emitter.find(key) != nullptr; });
}

}  // namespace mote
