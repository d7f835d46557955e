#include "shot/scene/tree/overlay.hpp"

#include <algorithm>
#include <array>

#include "core/params/effect_scope.hpp"
#include "core/runtime/text.hpp"
#include "io/yaml/yaml.hpp"
#include "shot/scene/tree/name_typos.hpp"

namespace mote {
namespace {

/// Lets `shape: sphere` take a `radius` from a later file or an override, and `extends: a.yaml` a `scale`.
void expand_short_form(Node& node) {
    if (node.is_scalar() && (node.key == "shape" || node.key == "matter")) node = node.wrap_in_map("type");
    if (node.is_scalar() && node.key == "extends") node = node.wrap_in_map("file");
}

/// What the keys of a map are, where that decides how they are matched.
enum class KeyKind {
    sections,     ///< The keys at the top of a scene.
    settings,     ///< The keys of any other map.
    effects,      ///< The names of effects.
    effect,       ///< The settings of one effect.
    paths,        ///< The keys of an effect's `set`, whose values are not merged, and may be null.
    times,        ///< The keys of an animation, which a delay has changed.
    speeds,       ///< The keys of a curve over speed, which a scale has changed.
    life_shares,  ///< The keys of a curve over life, which nothing changes.
};

/// Returns the kind of the keys in the map at `key` of a map whose own keys are of the kind `around`.
KeyKind key_kind_under(std::string_view key, KeyKind around) {
    switch (around) {
        case KeyKind::sections:
            return key == "effects" ? KeyKind::effects : (key == "extends" ? KeyKind::effect : KeyKind::settings);
        case KeyKind::effects: return KeyKind::effect;
        case KeyKind::effect: return key == "set" ? KeyKind::paths : KeyKind::settings;
        case KeyKind::speeds:
        case KeyKind::life_shares: return around;
        default: break;
    }
    if (key == "by_speed") return KeyKind::speeds;
    if (key == "over_life") return KeyKind::life_shares;
    return key == "keys" ? KeyKind::times : KeyKind::settings;
}

/// Returns an entry's key as the file of `viewer` would write it. Under a delay of 0.5, the key 1 is that file's 1.5.
std::string key_seen_from(const Node& entry, const Node& viewer, KeyKind kind) {
    const Placement& own = placement_of(entry);
    const Placement& other = placement_of(viewer);
    const bool is_frame = lower_case(entry.key).ends_with('f');
    const std::optional<double> number =
        parse_number(std::string_view(entry.key).substr(0, entry.key.size() - (is_frame ? 1 : 0)));
    if (number && kind == KeyKind::speeds && own.scale != other.scale)
        return fmt::format("{}", *number * own.scale / other.scale);
    if (!number || kind != KeyKind::times || own.delay == other.delay || !entry.scope) return entry.key;
    const double later = own.delay - other.delay;
    return is_frame ? fmt::format("{:.12g}f", *number + later * entry.scope->clock.fps.per_second())
                    : fmt::format("{:.12g}", *number + later);
}

/// Finds the entry of a map that `viewer`'s file means by `key`.
Node* find_entry(Node& map, const std::string& key, const Node& viewer, KeyKind kind) {
    if (kind != KeyKind::times && kind != KeyKind::speeds) return map.find(key);
    const auto found =
        std::ranges::find(map.children, key, [&](const Node& entry) { return key_seen_from(entry, viewer, kind); });
    return found != map.children.end() ? &*found : nullptr;
}

void remove_entry(Node& map, const Node* entry) {
    map.children.erase(map.children.begin() + (entry - map.children.data()));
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

void warn_of_removal(const Node* existing, const Node& entry, Diagnostics& diagnostics) {
    if (existing == nullptr) {
        diagnostics.warn(entry.key_where, fmt::format("the scene that this extends has no '{}' to remove", entry.key));
    } else if (entry.kind == Node::Kind::empty) {
        diagnostics.warn(entry.key_where, fmt::format("'{}' is empty, which removes it from the scene that this "
                                                      "extends; write null to mean that, or {{}} to keep it",
                                                      entry.key));
    }
}

/// Warns if merging keeps some of the base's keyframes or curve points, which the author rarely intends.
void warn_of_kept_keys(const Node& base, const Node& entry, KeyKind kind, Diagnostics& diagnostics) {
    const auto is_number = [](const Node& key) { return parse_number(key.key).has_value(); };
    if (entry.key != "keys" && !std::ranges::all_of(base.children, is_number)) return;
    const auto kept = std::ranges::find_if(
        base.children, [&](const Node& key) { return entry.find(key_seen_from(key, entry, kind)) == nullptr; });
    if (kept == base.children.end() || entry.children.size() < 2) return;
    diagnostics.warn(entry.key_where, fmt::format("these keys join those of the scene that this extends, whose key {} "
                                                  "stays; to replace them all, list the setting in 'extends.without'",
                                                  key_seen_from(*kept, entry, kind)));
}

void merge_maps(Node& base, Node top, KeyKind kind, Diagnostics& diagnostics) {
    // An entry that `top` also changes or removes cannot be the target of a typo.
    if (std::ranges::any_of(top.children, [&](const Node& entry) { return base.find(entry.key) == nullptr; })) {
        Node untouched = base;
        std::erase_if(untouched.children, [&](const Node& entry) { return top.find(entry.key) != nullptr; });
        for (const Node& entry : top.children) {
            if (entry.is_map() && base.find(entry.key) == nullptr) warn_of_name_typo(untouched, entry, diagnostics);
        }
    }

    for (Node& entry : top.children) {
        Node* const existing = find_entry(base, entry.key, entry, kind);
        if (existing != nullptr && entry.is_map()) expand_short_form(*existing);
        if (kind == KeyKind::paths) {
            remove_key(base, entry.key);
            base.children.push_back(std::move(entry));
        } else if (entry.is_empty_or_null() && !entry.is_unquoted_color()) {
            warn_of_removal(existing, entry, diagnostics);
            if (existing != nullptr) remove_entry(base, existing);
        } else if (existing == nullptr) {
            base.children.push_back(std::move(entry));
        } else if (existing->is_map() && entry.is_map() && !are_different_forms(*existing, entry)) {
            const KeyKind inner = key_kind_under(entry.key, kind);
            warn_of_kept_keys(*existing, entry, inner, diagnostics);
            merge_maps(*existing, std::move(entry), inner, diagnostics);
        } else {
            *existing = std::move(entry);
        }
    }
}

/// Removes and returns the first key of a dotted path. A name with dots in it counts as one key.
std::string take_key(std::string_view& path, const Node& map, const Node& viewer, KeyKind kind) {
    std::size_t length = std::min(path.size(), path.find('.'));
    for (const Node& entry : map.children) {
        const std::string key = key_seen_from(entry, viewer, kind);
        if (path == key || path.starts_with(key + ".")) length = std::max(length, key.size());
    }
    // A curve's key may have a decimal point, unless the part before it is a key whose list is being indexed.
    if (const std::string_view longer = path.substr(0, path.find('.', length + 1));
        kind >= KeyKind::times && parse_number(longer)) {
        const auto is_indexed = [&](const Node& entry) {
            return entry.is_list() && key_seen_from(entry, viewer, kind) == path.substr(0, length);
        };
        if (std::ranges::none_of(map.children, is_indexed) && !map.is_list()) length = longer.size();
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

std::vector<std::string_view> keys_of(const Node& map) {
    std::vector<std::string_view> keys(map.children.size());
    std::ranges::transform(map.children, keys.begin(), &Node::key);
    return keys;
}

/// Any name is valid for an emitter or a collider, so a typo would silently add a new one.
void refuse_mistyped_name(const Node& section, const std::string& name, const Override& change) {
    const auto is_any = [&](auto... keys) { return ((section.key == keys) || ...); };
    if (!is_any("emitters", "gases", "sources", "planes", "colliders", "effects") &&
        !(change.is_from_effect && is_any("forces", "lights", "looks", "outputs")))
        return;
    throw SceneError(change.where, fmt::format("'{}' has no '{}'{} (to add one, set {}.{}={{...}})", section.key, name,
                                               suggestion(name, keys_of(section)), section.key, name));
}

/// Refuses a path such as `emitters.hit/sparks.rate`, which names a part as the shot knows it.
void refuse_part_of_effect(const Node& root, const Override& change) {
    const Node* const effects = root.find("effects");
    const std::string_view section = change.section();
    if (effects == nullptr || section.size() == change.path.size()) return;
    const std::string_view rest = std::string_view(change.path).substr(section.size() + 1);
    for (const Node& effect : effects->children) {
        if (section != "outputs" && rest.starts_with(effect.key + "/"))
            throw SceneError(change.where,
                             fmt::format("that belongs to an effect; change it with the path effects.{}.set.{}.{}",
                                         effect.key, section, rest.substr(effect.key.size() + 1)));
    }
}

/// Warns if an effect's `set` replaces a whole map where its author probably meant to change part of it.
void warn_of_lost_settings(const Node& old, const Override& change, Diagnostics& diagnostics) {
    if (!change.is_from_effect || !old.is_map() || !change.value.is_map() || std::ranges::count(change.path, '.') > 1)
        return;
    const auto lost =
        std::ranges::find_if(old.children, [&](const Node& entry) { return change.value.find(entry.key) == nullptr; });
    if (lost == old.children.end() && change.path.find('.') != std::string::npos) return;
    diagnostics.warn(
        change.where,
        fmt::format("this replaces all of '{}'; to change only a part, write the whole dotted path to it as one key",
                    change.path));
}

/// Follows `path` from `parent`, whose keys are of that kind.
void set_value(Node& parent, KeyKind kind, std::string_view path, const Override& change, Diagnostics& diagnostics) {
    const SourceLocation& where = change.where;
    expand_short_form(parent);
    const std::string key =
        kind == KeyKind::paths ? std::string(std::exchange(path, {})) : take_key(path, parent, change.value, kind);
    if (key.empty()) throw SceneError(where, "the path has an empty part");
    if (parent.is_scalar())
        throw SceneError(
            where, fmt::format("'{}' is {}, which has no '{}'; set it whole", parent.key, parent.describe(), key));
    if (parent.is_empty_or_null() && path.empty() && parse_number(key))
        throw SceneError(
            where, fmt::format("the scene does not give '{}', so it has no item {}; set it whole", parent.key, key));
    if (kind == KeyKind::effect && !path.empty() && key != "set" && key != "position" && key != "rotation" &&
        key != "without")
        throw SceneError(
            where,
            fmt::format("a setting in an effect is changed through its 'set', with a path that ends in {}.set.{}.{}",
                        parent.key, key, path));
    if (parent.is_empty_or_null()) parent.kind = Node::Kind::map;

    const KeyKind inner = key_kind_under(key, kind);
    Node* child = parent.is_list() ? &item_of(parent, key, where) : find_entry(parent, key, change.value, kind);
    const bool is_for_set = kind == KeyKind::paths || (inner == KeyKind::paths && !path.empty());
    if (change.value.kind == Node::Kind::null && parent.is_map() && !is_for_set) {
        if (child == nullptr)
            throw SceneError(where, fmt::format("there is no '{}' to remove{}", key, suggestion(key, keys_of(parent))));
        if (path.empty()) return remove_entry(parent, child);
    }
    if (child == nullptr && !path.empty()) refuse_mistyped_name(parent, key, change);
    if (child == nullptr) {
        Node added = path.empty() ? change.value : Node();
        added.key = key;
        added.where = added.key_where = where;
        added.scope = change.value.scope;
        if (path != "type") warn_of_name_typo(parent, added, diagnostics);
        child = &parent.children.emplace_back(std::move(added));
    } else if (path.empty()) {
        warn_of_lost_settings(*child, change, diagnostics);
    }
    if (!path.empty()) return set_value(*child, inner, path, change, diagnostics);
    Node value = change.value;
    value.key = key;
    value.key_where = where;
    if (parent.is_list() && parent.scope != value.scope)
        value.replaced = child->replaced ? child->replaced : std::make_shared<const Node>(*child);
    *child = std::move(value);
}

}  // namespace

void remove_key(Node& map, std::string_view key) {
    std::erase_if(map.children, [&](const Node& entry) { return entry.key == key; });
}

void merge_over(Node& base, Node top, Diagnostics& diagnostics) {
    merge_maps(base, std::move(top), KeyKind::sections, diagnostics);
}

Override Override::of_flag(const std::string& assignment, Diagnostics& diagnostics) {
    const auto source = std::make_shared<const SourceFile>(SourceFile{"--set " + assignment, {}, false});
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
        throw Error("{}: expected PATH=VALUE, such as emitters.sparks.rate=5e4", source->name);
    const std::string text(trimmed(std::string_view(assignment).substr(equals + 1)));
    // The shell has taken the quotes off a colour, and a comment would make no sense here.
    Node value = parse_yaml(text.starts_with('#') ? fmt::format("'{}'", text) : text, source, diagnostics);
    return {std::string(trimmed(std::string_view(assignment).substr(0, equals))), std::move(value), {source}};
}

void Override::apply(Node& root, Diagnostics& diagnostics) const {
    refuse_part_of_effect(root, *this);
    set_value(root, KeyKind::sections, path, *this, diagnostics);
}

}  // namespace mote
