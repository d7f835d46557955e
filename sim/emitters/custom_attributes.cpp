#include "sim/emitters/custom_attributes.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"

namespace mote {
namespace {

constexpr std::size_t max_custom_attributes = 256;
/// PRT has the shortest names of all the caches.
constexpr std::size_t max_attribute_name = 31;

/// Whether a value, or any of its keys or random ends, is a vector.
bool holds_vector(const Node& node) {
    return node.is_list() || std::ranges::any_of(node.children, [](const Node& child) {
               return child.key != "ease" && holds_vector(child);
           });
}

bool is_attribute_name(std::string_view name) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    return !name.empty() && name.size() <= max_attribute_name && is_letter(name[0]) &&
           std::ranges::all_of(name, [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); });
}

CustomAttribute read_attribute(const Node& entry, const ParseContext& context) {
    if (!is_attribute_name(entry.key))
        context.fail(entry.key_where,
                     fmt::format("cannot add {}: a name is a letter and then letters, digits or _, at most {} in all",
                                 in_quotes(entry.key), max_attribute_name));
    const std::size_t stem_end = entry.key.find_last_not_of("0123456789");
    if (stem_end + 1 < entry.key.size() && entry.key[stem_end] == '_')
        context.fail(entry.key_where, fmt::format("cannot add {}, which PLY and CSV would take for a part of a vector",
                                                  in_quotes(entry.key)));
    const ParseContext own = context.child(entry.key, any_number);
    if (holds_vector(entry)) return {entry.key, Codec<BirthValue<Vec3>>::read(entry, own), entry.key_where};
    return {entry.key, Codec<BirthValue<double>>::read(entry, own), entry.key_where};
}

}  // namespace

const CustomAttribute* CustomAttributes::find(std::string_view name) const {
    const auto found = std::ranges::find(list, name, &CustomAttribute::name);
    return found == list.end() ? nullptr : &*found;
}

CustomAttributes Codec<CustomAttributes>::read(const Node& node, const ParseContext& context) {
    if (!node.is_map()) context.fail_expecting(node, "a map from names to values, such as {heat: 0}");
    if (node.children.size() > max_custom_attributes)
        context.fail(node.where, fmt::format("has more than {} entries", max_custom_attributes));
    CustomAttributes attributes;
    bool valid = true;
    for (const Node& entry : node.children)
        valid = try_parse([&] { attributes.list.push_back(read_attribute(entry, context)); }) && valid;
    if (!valid) throw ParseAborted();
    // The order of a scene's settings must not change its files.
    std::ranges::sort(attributes.list, {}, &CustomAttribute::name);
    return attributes;
}

std::string Codec<CustomAttributes>::show(const CustomAttributes& /*value*/) { return ""; }

Schema Codec<CustomAttributes>::schema(const Range& range) {
    return schema::map_of(
        schema::any_of({Codec<BirthValue<double>>::schema(range), Codec<BirthValue<Vec3>>::schema(range)}));
}

}  // namespace mote
