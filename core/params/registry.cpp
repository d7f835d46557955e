#include "core/params/registry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mote {

std::size_t read_type(const Node& node, const ParseContext& context, std::span<const std::string_view> names,
                      std::string_view fallback) {
    if (const Node* const type = node.find("type")) return read_choice(*type, context.child("type", any_number), names);
    const auto found = std::ranges::find(names, lower_case(fallback));
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());

    const Fields::ParsedMap parsed{node, context};
    if (fallback.empty()) parsed.fail(fmt::format("needs a 'type': {}", join_words(names)));
    parsed.fail(fmt::format("needs a 'type', because its name is not one{}", suggestion(fallback, names)));
}

}  // namespace mote
