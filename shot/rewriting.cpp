#include "shot/rewriting.hpp"

#include <algorithm>

#include "core/params/varying.hpp"
#include "core/text.hpp"
#include "io/yaml/yaml.hpp"
#include "shot/provenance.hpp"

namespace mote {
namespace {

template <class T>
std::optional<T> read_quietly(const Node& node) {
    Diagnostics unheard;
    SceneContext context{unheard};
    std::optional<T> value;
    attempt([&] { value = Spelling<T>::read(node, {context}); });
    return value;
}

void respell(Node& node, const std::string& yaml) {
    Diagnostics unheard;
    Node parsed = parse_yaml(yaml, node.where.source, unheard);
    for (Node& child : parsed.children) child.where = node.where;
    node.kind = parsed.kind;
    node.text = std::move(parsed.text);
    node.children = std::move(parsed.children);
}

/// Each key of an animated value, and each end of a random one.
void change_values(Node& node, const Change& change) {
    if (!is_keyed_form(node) && !is_random_form(node)) return change(node);
    Node* const keys = node.find("keys");
    for (Node& part : (keys != nullptr ? *keys : node).children) change_values(part, change);
}

}  // namespace

Change of_vectors(std::function<Vec3(const Vec3&)> change) {
    return [change = std::move(change)](Node& node) {
        if (const auto vector = read_quietly<Vec3>(node)) {
            const Vec3 result = change(*vector);
            respell(node, fmt::format("[{}, {}, {}]", result.x, result.y, result.z));
        }
    };
}

Change times(double factor) {
    return [factor](Node& node) {
        if (const auto number = node.is_scalar() ? parse_number(node.text) : std::nullopt) {
            node.text = fmt::format("{}", *number * factor);
        } else if (node.is_list()) {
            std::ranges::for_each(node.children, times(factor));
        } else if (const auto color = read_quietly<Color>(node)) {
            const Vec3 rgb = color->rgb * factor;
            respell(node, fmt::format("[{}, {}, {}]", rgb.x, rgb.y, rgb.z));
        }
    };
}

Change plus(double term) {
    return [term](Node& node) {
        if (const auto number = parse_number(node.text)) node.text = fmt::format("{}", *number + term);
    };
}

void change_setting(Node& map, std::string_view path, const std::string& fallback, const Change& change) {
    if (map.is_list()) {
        for (Node& item : map.children) change_setting(item, path, fallback, change);
        return;
    }
    const std::size_t dot = path.find('.');
    if (Node* const given = map.find(path.substr(0, dot))) {
        return dot == std::string_view::npos ? change_values(*given, change)
                                             : change_setting(*given, path.substr(dot + 1), fallback, change);
    }
    if (dot != std::string_view::npos || !map.is_map() || fallback.empty() || fallback == "required") return;
    Node value;
    value.key = path;
    value.is_implied = true;
    value.where = value.key_where = map.where;
    respell(value, fallback);
    const Digest before = digest_of_settings(value);
    change(value);
    if (digest_of_settings(value) != before) map.children.push_back(std::move(value));
}

std::string reworded(const std::string& formula, const std::function<std::string(const std::string&)>& word_for) {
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
    if (node.is_scalar() && (node.key == "shape" || node.key == "matter")) node = node.wrapped_under("type");
    if (node.is_scalar() && node.key == "extends") node = node.wrapped_under("file");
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
