#include "io/alembic/alembic_array_store.hpp"

#include <algorithm>
#include <atomic>

#include "core/runtime/buffer.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

std::size_t row_bytes_of(const AlembicArray& array) {
    return RowPacker(std::span(&array.stored, 1), false).row_bytes();
}

/// Calls `use(array, chunk, bytes)` from several threads, for each chunk of the arrays that `is_wanted` at that moment.
void for_each_chunk(const AttributeTable& table, std::span<const AlembicArray> arrays,
                    const std::function<bool(std::size_t)>& is_wanted,
                    const std::function<void(std::size_t, std::size_t, std::string_view)>& use) {
    constexpr std::size_t rows_per_chunk = AlembicArrayStore::rows_per_chunk;
    std::vector<RowPacker> packers;
    bool wants_any = false;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        packers.emplace_back(std::span(&arrays[i].stored, 1), false);
        wants_any = wants_any || is_wanted(i);
    }
    if (!wants_any) return;
    table.for_each_window({}, [&](const AttributeTable::Window& window) {
        parallel_chunks(window.rows, rows_per_chunk, [&](std::size_t begin, std::size_t end) {
            Buffer<float> words;
            for (std::size_t i = 0; i < arrays.size(); ++i) {
                if (!is_wanted(i)) continue;
                words.resize((end - begin) * packers[i].row_bytes() / sizeof(float));
                char* const bytes = reinterpret_cast<char*>(words.data());
                packers[i].pack(window.offset + begin, window.offset + end, bytes);
                for (std::size_t k = 0; arrays[i].is_doubled && k < words.size(); ++k) words[k] *= 2;
                use(i, (window.first + begin) / rows_per_chunk, {bytes, words.size() * sizeof(float)});
            }
        });
    });
}

}  // namespace

std::string alembic_array_key(std::vector<Digest> chunks, const std::string& metadata) {
    chunks.push_back(metadata);
    return alembic_key_of(digest_of_all(chunks));
}

// An array that has changed is given up at the first chunk that differs, so this costs little beside writing it.
std::vector<const AlembicArrayStore::Stored*> AlembicArrayStore::find_repeats(
    const AttributeTable& table, std::span<const AlembicArray> arrays) const {
    std::vector<std::atomic<const Stored*>> repeats(arrays.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const auto last = before_.find({arrays[i].parent, arrays[i].property.name});
        if (last != before_.end() && last->second.metadata == arrays[i].property.metadata &&
            last->second.sample.size == table.count * row_bytes_of(arrays[i]))
            repeats[i] = &last->second;
    }
    for_each_chunk(
        table, arrays, [&](std::size_t i) { return repeats[i] != nullptr; },
        [&](std::size_t i, std::size_t chunk, std::string_view bytes) {
            const Stored* const last = repeats[i];
            if (last != nullptr && last->chunks[chunk] != digest_of(bytes)) repeats[i] = nullptr;
        });
    return {repeats.begin(), repeats.end()};
}

std::vector<AlembicTracks::Sample> AlembicArrayStore::add(const AttributeTable& table,
                                                          std::span<const AlembicArray> arrays) {
    if (table.count == 0) return std::vector<AlembicTracks::Sample>(arrays.size());
    const std::vector<const Stored*> repeats = find_repeats(table, arrays);
    std::vector<Stored> stored(arrays.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (repeats[i] != nullptr) {
            stored[i] = *repeats[i];
            continue;
        }
        stored[i].sample.size = table.count * row_bytes_of(arrays[i]);
        stored[i].sample.data = out_.reserve_data(alembic_key_size + stored[i].sample.size);
        stored[i].metadata = arrays[i].property.metadata;
        stored[i].chunks.resize(chunk_count(table.count, rows_per_chunk));
    }
    for_each_chunk(
        table, arrays, [&](std::size_t i) { return repeats[i] == nullptr; },
        [&](std::size_t i, std::size_t chunk, std::string_view bytes) {
            const AlembicTracks::Sample& sample = stored[i].sample;
            stored[i].chunks[chunk] = digest_of(bytes);
            out_.fill(sample.data, alembic_key_size + chunk * rows_per_chunk * (sample.size / table.count), bytes);
        });
    std::vector<AlembicTracks::Sample> samples;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        AlembicTracks::Sample& sample = stored[i].sample;
        if (repeats[i] == nullptr) {
            sample.key = alembic_array_key(stored[i].chunks, stored[i].metadata);
            out_.fill(sample.data, 0, sample.key);
        }
        samples.push_back(sample);
        current_[{arrays[i].parent, arrays[i].property.name}] = std::move(stored[i]);
    }
    return samples;
}

}  // namespace mote
