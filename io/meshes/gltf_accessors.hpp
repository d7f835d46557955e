#pragma once

#include <tiny_gltf.h>

#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace mote {

/// Throws an Error unless the index is in the list. `kind` is the list's noun.
template <class T>
const T& gltf_item(const std::vector<T>& items, int index, std::string_view kind) {
    if (index < 0 || static_cast<std::size_t>(index) >= items.size())
        throw Error("names {} {}, but there are only {}", kind, index, items.size());
    return items[index];
}

/// The numbers of an accessor whose elements have `width` of them, with its sparse changes made and its normalised
/// integers turned into shares. Throws an Error that says only what is wrong.
std::vector<double> read_accessor(const tinygltf::Model& model, int index, std::size_t width);

}  // namespace mote
