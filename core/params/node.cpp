#include "core/params/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime/text.hpp"

namespace mote {
namespace {

template <class Self>
Self* find_child(Self& node, std::string_view name) {
    if (!node.is_map()) return nullptr;
    const auto found = std::ranges::find(node.children, name, &Node::key);
    return found == node.children.end() ? nullptr : &*found;
}

}  // namespace

std::string SourceLocation::text() const {
    if (!source) return "scene";
    return line > 0 && source->has_lines ? fmt::format("{}:{}:{}", source->name, line, column) : source->name;
}

const Node* Node::find(std::string_view name) const { return find_child(*this, name); }

Node* Node::find(std::string_view name) { return find_child(*this, name); }

Node Node::wrap_in_map(std::string_view name) const {
    Node map{Kind::map, where, "", {*this}, key, key_where, scope};
    map.children.front().key = name;
    return map;
}

std::string Node::describe() const {
    if (is_scalar()) return in_quotes(text);
    if (is_list()) return fmt::format("a list of {}", children.size());
    return is_map() ? "a map" : "an empty value";
}

std::string_view SourceLocation::written() const {
    if (!source || line < 1 || column < 1) return {};
    std::string_view rest = source->text;
    for (int i = 1; i < line; ++i) rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest = rest.substr(0, rest.find('\n'));
    return rest.substr(std::min(rest.size(), static_cast<std::size_t>(column - 1)));
}

}  // namespace mote
