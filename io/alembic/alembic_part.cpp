#include "io/alembic/alembic_part.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "io/alembic/alembic_array_store.hpp"

namespace mote {

AlembicPart::AlembicPart(const std::filesystem::path& file)
    : folder_(file.parent_path()),
      archive_(ByteSource(file)),
      arrays_name_(alembic_tag(archive_.metadata(), arrays_tag)) {
    const AlembicObject shape = archive_.children(archive_.children(archive_.top()).at(0)).at(0);
    const AlembicProperties outer = archive_.properties(shape);
    const AlembicProperties geometry = archive_.properties(find_property(outer, ".geom"));
    is_mesh_ = find_property(geometry, ".faceCounts") != nullptr;
    for (const AlembicProperty& property : geometry) {
        if (property.kind != AlembicProperty::Kind::compound) read_entry("", property);
        for (const AlembicProperty& inner : archive_.properties(&property)) read_entry(property.name, inner);
    }
}

void AlembicPart::read_entry(const std::string& parent, const AlembicProperty& property) {
    const ByteSource& source = archive_.ogawa().source();
    const ByteSource::Extent extent = archive_.sample(property, 0);
    Entry& entry = entries_.emplace_back(Entry{parent, property});
    if (extent.size == 0) return;
    entry.key = source.text({extent.offset, alembic_key_size});
    const ByteSource::Extent values{extent.offset + alembic_key_size, extent.size - alembic_key_size};
    entry.position = extent.offset;
    if (property.kind == AlembicProperty::Kind::scalar || property.pod == AlembicPod::string) {
        entry.values = source.text(values);
    } else {
        entry.array = arrays_name_.empty() ? Reference{ogawa_data_at(extent), values.size, 0}
                                           : source.value<Reference>(values.offset);
    }
}

ByteSource AlembicPart::open_arrays() const {
    return arrays_name_.empty() ? archive_.ogawa().source() : ByteSource(folder_ / arrays_name_);
}

bool AlembicPart::has_intact_arrays() const {
    if (arrays_name_.empty()) return true;
    const ByteSource source = open_arrays();
    return std::ranges::all_of(entries_, [&](const Entry& entry) {
        const Reference& array = entry.array;
        if (array.size == 0) return true;
        const std::uint64_t start = ogawa_offset_of(array.data);
        std::vector<Digest> chunks(chunk_count(array.size, array.chunk_bytes));
        parallel_chunks(array.size, array.chunk_bytes, [&](std::size_t begin, std::size_t end) {
            chunks[begin / array.chunk_bytes] =
                digest_of(source.bytes({start + alembic_key_size + begin, end - begin}).view());
        });
        return source.text({start, alembic_key_size}) == entry.key &&
               alembic_array_key(std::move(chunks), entry.property.metadata) == entry.key;
    });
}

}  // namespace mote
