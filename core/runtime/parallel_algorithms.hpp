#pragma once

// Parallel map, filter, prefix sum and sort. No result depends on the number of threads.

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include "core/runtime/buffer.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {

inline constexpr std::size_t parallel_grain_size = 1 << 13;

/// Returns the result of `part_of(begin, end)` for each chunk, in order.
template <class PartOf>
auto parallel_map_chunks(std::size_t count, std::size_t chunk_size, PartOf part_of) {
    std::vector<decltype(part_of(count, count))> parts(chunk_count(count, chunk_size));
    parallel_chunks(count, chunk_size,
                    [&](std::size_t begin, std::size_t end) { parts[begin / chunk_size] = part_of(begin, end); });
    return parts;
}

/// Appends the items that `items_of(begin, end)` returns for each chunk, in order.
template <class Items, class ItemsOf>
void parallel_append(Items& items, std::size_t count, std::size_t chunk_size, ItemsOf items_of) {
    for (const auto& part : parallel_map_chunks(count, chunk_size, items_of))
        items.insert(items.end(), part.begin(), part.end());
}

/// Returns `make(i)` for each i below `count`.
template <class Make>
auto parallel_map(std::size_t count, Make make) {
    Buffer<decltype(make(count))> items(count);
    parallel_chunks(count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) items[i] = make(i);
    });
    return items;
}

/// Returns the exclusive prefix sum of `size_of(i)` at the start of each chunk of `parallel_grain_size`, and then the
/// total.
template <class SizeOf>
std::vector<std::size_t> chunk_offsets(std::size_t count, SizeOf size_of) {
    std::vector<std::size_t> offsets =
        parallel_map_chunks(count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            std::size_t sum = 0;
            for (std::size_t i = begin; i < end; ++i) sum += static_cast<std::size_t>(size_of(i));
            return sum;
        });
    offsets.push_back(0);
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::size_t{0});
    return offsets;
}

/// Returns `make(i)` for each i that satisfies `predicate`, in order.
template <class Predicate, class Make>
auto parallel_map_if(std::size_t count, Predicate predicate, Make make) {
    const std::vector<std::size_t> offsets = chunk_offsets(count, predicate);
    Buffer<decltype(make(count))> items(offsets.back());
    parallel_chunks(count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin, place = offsets[begin / parallel_grain_size]; i < end; ++i) {
            if (predicate(i)) items[place++] = make(i);
        }
    });
    return items;
}

/// A stable merge sort. Each chunk of a merge finds its part of the two runs by binary search, so even the last merge
/// is parallel.
template <class T, class Key>
void parallel_stable_sort(Buffer<T>& items, Key key) {
    const std::size_t count = items.size();
    parallel_chunks(count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        std::ranges::stable_sort(std::span(items).subspan(begin, end - begin), {}, key);
    });
    Buffer<T> merged(count > parallel_grain_size ? count : 0);
    for (std::size_t run = parallel_grain_size; run < count; run *= 2) {
        parallel_chunks(count, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            const std::size_t first = begin / (2 * run) * (2 * run);
            const std::size_t middle = std::min(first + run, count);
            const std::size_t last = std::min(middle + run, count);
            // Where the merge stands in both runs when it has filled all before `place`.
            const auto cursors_at = [&](std::size_t place) {
                std::size_t low = place - std::min(place - first, last - middle);
                for (std::size_t high = std::min(place, middle); low < high;) {
                    const std::size_t left = (low + high) / 2;
                    if (std::invoke(key, items[middle + place - left - 1]) < std::invoke(key, items[left])) {
                        high = left;
                    } else {
                        low = left + 1;
                    }
                }
                return std::pair(items.data() + low, items.data() + (middle + place - low));
            };
            const auto from = cursors_at(begin);
            const auto to = cursors_at(end);
            std::ranges::merge(from.first, to.first, from.second, to.second, &merged[begin], {}, key, key);
        });
        items.swap(merged);
    }
}

}  // namespace mote
