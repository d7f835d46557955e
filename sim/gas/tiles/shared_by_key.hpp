#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/runtime/parallel.hpp"

namespace mote {

/// Returns a hash of the bytes of an array of plain values.
template <class Array>
std::uint64_t hash_of_bytes(const Array& values) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&values), sizeof values});
}

/// Lets the tiles that have the same key share one object, within a step and from one step to the next.
template <class T>
class SharedByKey {
public:
    /// Returns an object for each key, and forgets all others. `make(i)` is called in parallel, for one index of each
    /// new key.
    std::vector<const T*> update(std::span<const std::uint64_t> keys,
                                 const std::function<void(std::size_t, T&)>& make) {
        Objects kept;
        std::vector<T*> objects(keys.size());
        std::vector<std::size_t> fresh;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            std::unique_ptr<T>& object = kept[keys[i]];
            if (const auto old = object ? objects_.end() : objects_.find(keys[i]); old != objects_.end())
                object = std::move(old->second);
            if (!object) {
                object = std::make_unique_for_overwrite<T>();
                fresh.push_back(i);
            }
            objects[i] = object.get();
        }
        objects_ = std::move(kept);
        parallel_for(fresh.size(), [&](std::size_t i) { make(fresh[i], *objects[fresh[i]]); });
        return {objects.begin(), objects.end()};
    }

private:
    using Objects = std::unordered_map<std::uint64_t, std::unique_ptr<T>>;
    Objects objects_;
};

}  // namespace mote
