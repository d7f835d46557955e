#include "shot/scene/scene_tree.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/yaml/yaml.hpp"
#include "shot/scene/effects/node_edits.hpp"
#include "shot/scene/effects/placement.hpp"
#include "shot/scene/gallery.hpp"
#include "shot/scene/name_typos.hpp"

namespace mote {
namespace {

void remove_key(Node& map, const std::string& key) {
    std::erase_if(map.children, [&](const Node& entry) { return entry.key == key; });
}

/// True if two maps give a value in different forms, such as min/max and mean/spread, which cannot be merged.
bool are_different_forms(const Node& a, const Node& b) {
    static constexpr std::array<std::array<std::string_view, 3>, 4> forms{
        {{"min", "max"}, {"mean", "spread"}, {"kelvin"}, {"keys", "ease", "rate"}}};
    const auto form_of = [](const Node& map) {
        return std::ranges::find_if(forms, [&](const auto& keys) {
            const auto belongs = [&](const Node& entry) { return std::ranges::count(keys, entry.key) > 0; };
            return map.find(keys[0]) != nullptr && std::ranges::all_of(map.children, belongs);
        });
    };
    const auto removes = [](const Node& entry) { return entry.is_empty_or_null(); };
    return form_of(a) != forms.end() && form_of(b) != forms.end() && form_of(a) != form_of(b) &&
           std::ranges::none_of(b.children, removes);
}

void warn_of_removal(const Node& base, const Node& entry, Diagnostics& diagnostics) {
    if (base.find(entry.key) == nullptr) {
        diagnostics.warn(entry.key_where, fmt::format("the scene that this extends has no '{}' to remove", entry.key));
    } else if (entry.kind == Node::Kind::empty) {
        diagnostics.warn(entry.key_where, fmt::format("'{}' is empty, which removes it from the scene that this "
                                                      "extends; write null to mean that, or {{}} to keep it",
                                                      entry.key));
    }
}

/// Warns if merging keeps some of the base's keyframes or curve points, which the author rarely intends.
void warn_of_kept_keys(const Node& base, const Node& entry, Diagnostics& diagnostics) {
    const auto is_number = [](const Node& key) { return parse_number(key.key).has_value(); };
    if (entry.key != "keys" && !std::ranges::all_of(base.children, is_number)) return;
    const auto kept =
        std::ranges::find_if(base.children, [&](const Node& key) { return entry.find(key.key) == nullptr; });
    if (kept == base.children.end() || entry.children.size() < 2) return;
    diagnostics.warn(entry.key_where, fmt::format("these keys join those of the scene that this extends, whose key {} "
                                                  "stays; to replace them all, list the setting in 'extends.without'",
                                                  kept->key));
}

/// Maps merge key by key; anything else replaces; null removes.
void merge_over(Node& base, Node top, Diagnostics& diagnostics) {
    // An entry that `top` also changes or removes cannot be the target of a typo.
    if (std::ranges::any_of(top.children, [&](const Node& entry) { return base.find(entry.key) == nullptr; })) {
        Node untouched = base;
        std::erase_if(untouched.children, [&](const Node& entry) { return top.find(entry.key) != nullptr; });
        for (const Node& entry : top.children) {
            if (entry.is_map() && base.find(entry.key) == nullptr) warn_of_name_typo(untouched, entry, diagnostics);
        }
    }

    for (Node& entry : top.children) {
        Node* const existing = base.find(entry.key);
        if (existing != nullptr && entry.is_map()) expand_short_form(*existing);
        if (entry.is_empty_or_null() && !entry.is_unquoted_color()) {
            warn_of_removal(base, entry, diagnostics);
            remove_key(base, entry.key);
        } else if (existing == nullptr) {
            base.children.push_back(std::move(entry));
        } else if (existing->is_map() && entry.is_map() && !are_different_forms(*existing, entry)) {
            warn_of_kept_keys(*existing, entry, diagnostics);
            merge_over(*existing, std::move(entry), diagnostics);
        } else {
            *existing = std::move(entry);
        }
    }
}

/// Removes and returns the first key of a dotted path. A name with dots in it counts as one key.
std::string take_key(std::string_view& path, const Node& map) {
    std::size_t length = std::min(path.size(), path.find('.'));
    for (const Node& entry : map.children) {
        const bool matches = path == entry.key || path.starts_with(entry.key + ".");
        if (matches) length = std::max(length, entry.key.size());
    }
    std::string key(path.substr(0, length));
    path.remove_prefix(std::min(path.size(), length + 1));
    return key;
}

Node& item_of(Node& list, const std::string& key, const SourceLocation& where) {
    for (std::size_t i = 0; i < list.children.size(); ++i) {
        if (key == std::to_string(i)) return list.children[i];
    }
    throw SceneError(where,
                     fmt::format("'{}' is {}, counted from 0, so it has no '{}'", list.key, list.describe(), key));
}

/// Any name is valid for an emitter or a collider, so a typo would silently add a new one.
void refuse_mistyped_name(const Node& section, const std::string& name, const SourceLocation& where) {
    if (section.key != "emitters" && section.key != "planes" && section.key != "colliders") return;
    std::vector<std::string_view> names;
    names.reserve(section.children.size());
    for (const Node& entry : section.children) names.emplace_back(entry.key);
    throw SceneError(where, fmt::format("'{}' has no '{}'{} (to add one, set {}.{}={{...}})", section.key, name,
                                        suggestion(name, names), section.key, name));
}

/// Sets the value at a dotted path, creating any missing maps on the way.
void set_value(Node& parent, std::string_view path, Node value, const SourceLocation& where, Diagnostics& diagnostics) {
    expand_short_form(parent);
    const std::string key = take_key(path, parent);
    if (key.empty()) throw SceneError(where, "the path has an empty part");
    if (parent.is_scalar())
        throw SceneError(
            where, fmt::format("'{}' is {}, which has no '{}'; set it whole", parent.key, parent.describe(), key));
    if (parent.is_empty_or_null() && path.empty() && parse_number(key)) {
        throw SceneError(
            where, fmt::format("the scene does not give '{}', so it has no item {}; set it whole", parent.key, key));
    }
    if (parent.is_empty_or_null()) parent.kind = Node::Kind::map;

    Node* child = parent.is_list() ? &item_of(parent, key, where) : parent.find(key);
    if (value.kind == Node::Kind::null && parent.is_map()) {
        if (child == nullptr) throw SceneError(where, fmt::format("there is no '{}' to remove", key));
        if (path.empty()) return remove_key(parent, key);
    }
    if (child == nullptr && !path.empty()) refuse_mistyped_name(parent, key, where);
    if (child == nullptr) {
        Node added = path.empty() ? value : Node();
        added.key = key;
        added.where = added.key_where = where;
        if (path != "type") warn_of_name_typo(parent, added, diagnostics);
        child = &parent.children.emplace_back(std::move(added));
    }
    if (!path.empty()) return set_value(*child, path, std::move(value), where, diagnostics);
    value.key = key;
    value.key_where = where;
    *child = std::move(value);
}

void apply_override(Node& root, const std::string& assignment, Diagnostics& diagnostics) {
    const auto source = std::make_shared<const SourceFile>(SourceFile{"--set " + assignment, {}, false});
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
        throw Error("{}: expected PATH=VALUE, such as emitters.sparks.rate=5e4", source->name);
    const std::string text(trimmed(std::string_view(assignment).substr(equals + 1)));
    // The shell has taken the quotes off a colour, and a comment would make no sense here.
    Node value = parse_yaml(text.starts_with('#') ? fmt::format("'{}'", text) : text, source, diagnostics);
    set_value(root, trimmed(std::string_view(assignment).substr(0, equals)), std::move(value), {source}, diagnostics);
}

Node parse_scene_file(const std::filesystem::path& path, Diagnostics& diagnostics) {
    const auto source = std::make_shared<const SourceFile>(
        SourceFile{path.string(), path.parent_path(), true, decode_text(read_file(path), path.string())});
    Node root = parse_yaml(source->text, source, diagnostics);
    if (root.is_empty_or_null() || (root.is_map() && root.children.empty()))
        throw Error("{}: the scene is empty", source->name);
    if (!root.is_map())
        throw SceneError(root.where, fmt::format("a scene must be a map of settings, not {}", root.describe()));
    return root;
}

Placement read_extends(const Node& extends, Diagnostics& diagnostics) {
    if (extends.is_scalar()) return {extends.text};
    if (!extends.is_map())
        throw SceneError(extends.where,
                         fmt::format("'extends' must be the path of a scene, not {}", extends.describe()));
    SceneContext context{diagnostics};
    Placement placement;
    if (!try_parse([&] { read_settings(placement, extends, {context, "", "extends"}); })) diagnostics.throw_if_any();
    return placement;
}

std::string gallery_advice(const std::filesystem::path& path) {
    const std::string name = path.stem().string();
    if (std::ranges::count(gallery_scenes(), name, &GalleryScene::name) == 0) return "";
    return fmt::format("; 'mote init {0}' writes {0}.yaml", name);
}

/// Merges `root` over the scene that it extends. `chain` holds the files read so far, and gains each base file.
Node resolve_extends(Node root, std::vector<std::filesystem::path>& chain, Diagnostics& diagnostics) {
    const Node* const extends = root.find("extends");
    if (extends == nullptr) return root;
    const Placement placement = read_extends(*extends, diagnostics);
    const SourceLocation& place = (extends->is_map() ? extends->find("file") : extends)->where;
    const std::filesystem::path path = place.source->folder / placement.file;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored))
        throw SceneError(place,
                         fmt::format("'extends' names {}, which is no file{}", path.string(), gallery_advice(path)));
    if (std::ranges::any_of(chain,
                            [&](const auto& other) { return std::filesystem::equivalent(other, path, ignored); }))
        throw SceneError(place, fmt::format("'extends' leads in a circle, back to {}", path.string()));

    chain.push_back(path);
    Node base = resolve_extends(parse_scene_file(path, diagnostics), chain, diagnostics);
    for (std::size_t i = 0; i < placement.without.size(); ++i) {
        Node nothing;
        nothing.kind = Node::Kind::null;
        set_value(base, placement.without[i], nothing, extends->find("without")->children[i].where, diagnostics);
    }
    place_effect(base, placement, diagnostics);
    remove_key(root, "extends");
    merge_over(base, std::move(root), diagnostics);
    return base;
}

bool sets_extends(std::string_view assignment) {
    return trimmed(assignment.substr(0, assignment.find_first_of(".="))) == "extends";
}

}  // namespace

Node load_scene_tree(const std::filesystem::path& path, std::span<const std::string> overrides,
                     std::vector<std::filesystem::path>& files, Diagnostics& diagnostics) {
    Node root = parse_scene_file(path, diagnostics);
    files.push_back(path);
    for (const std::string& assignment : overrides) {
        if (sets_extends(assignment)) apply_override(root, assignment, diagnostics);
    }
    root = resolve_extends(std::move(root), files, diagnostics);
    for (const std::string& assignment : overrides) {
        if (!sets_extends(assignment)) apply_override(root, assignment, diagnostics);
    }
    return root;
}

}  // namespace mote
