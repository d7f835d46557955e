#pragma once

#include <tiny_gltf.h>

#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace mote {

/// Throws an Error unless the index is in the list. `kind` names the list's items in the message, such as "node".
template <class T>
const T& gltf_item(const std::vector<T>& items, int index, std::string_view kind) {
    if (index < 0 || static_cast<std::size_t>(index) >= items.size())
        throw Error("names {} {}, but there are only {}", kind, index, items.size());
    return items[index];
}

/// Returns the numbers of an accessor that has `width` components an element. Sparse substitutions are applied, and
/// normalised integers become fractions. Throws an Error that names no file.
std::vector<double> read_accessor(const tinygltf::Model& model, int index, std::size_t width);

/// Returns a member of one of `owner`'s extensions, or null if the extension or the member is absent.
template <class Owner>
const tinygltf::Value* extension_member(const Owner& owner, const char* extension, const char* member) {
    const auto found = owner.extensions.find(extension);
    return found != owner.extensions.end() && found->second.Has(member) ? &found->second.Get(member) : nullptr;
}

}  // namespace mote
