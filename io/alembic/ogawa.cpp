#include "io/alembic/ogawa.hpp"

#include <utility>

#include "core/runtime/byte_order.hpp"

namespace mote {

OgawaReader::OgawaReader(ByteSource source) : source_(std::move(source)) {
    const std::string header = source_.text({0, 8});
    if (header.starts_with("\x89HDF"))
        throw Error(
            "is Alembic in the old HDF5 format, which mote does not read; export it as Ogawa, or convert it with "
            "abcconvert -toOgawa");
    if (!header.starts_with(ogawa_magic)) throw Error("is not an Alembic file, or is damaged");
    if (header[5] != '\xff') throw Error("is truncated: the program that wrote it has not finished it");
    if (header[6] != 0 || header[7] != 1) throw Error("is Ogawa of a version that mote does not read");
}

std::uint64_t OgawaReader::child_count(OgawaRef group) const {
    if (group == 0) return 0;
    if ((group & ogawa_data_flag) != 0) throw Error("is damaged: it has data where a group belongs");
    const auto count = source_.value<std::uint64_t>(group);
    if (count > (source_.size() - group) / 8 - 1) throw Error("is truncated");
    return count;
}

OgawaRef OgawaReader::child(OgawaRef group, std::uint64_t index) const {
    if (index >= child_count(group)) throw Error("is damaged: a group lacks an entry that it should have");
    return source_.value<OgawaRef>(group + 8 + 8 * index);
}

ByteSource::Extent OgawaReader::data(OgawaRef ref) const {
    if ((ref & ogawa_data_flag) == 0) throw Error("is damaged: it has a group where data belongs");
    const std::uint64_t position = ref & ~ogawa_data_flag;
    if (position == 0) return {};
    const ByteSource::Extent extent{ogawa_offset_of(ref), source_.value<std::uint64_t>(position)};
    source_.require(extent);
    return extent;
}

OgawaRef OgawaWriter::reserve_data(std::uint64_t size) {
    if (size == 0) return ogawa_data_flag;
    std::string stored;
    append_little_endian(stored, size);
    file_.write(stored, end_);
    return std::exchange(end_, end_ + 8 + size) | ogawa_data_flag;
}

OgawaRef OgawaWriter::add_data(std::string_view bytes) {
    const OgawaRef data = reserve_data(bytes.size());
    fill(data, 0, bytes);
    return data;
}

OgawaRef OgawaWriter::copy_data(const RegularFile& source, const ByteSource::Extent& extent) {
    const OgawaRef data = reserve_data(extent.size);
    file_.copy_from(source, extent.offset, extent.size, end_ - extent.size);
    return data;
}

OgawaRef OgawaWriter::add_group(std::span<const OgawaRef> children) {
    if (children.empty()) return 0;
    std::string stored;
    append_little_endian(stored, std::uint64_t{children.size()});
    for (const OgawaRef child : children) append_little_endian(stored, child);
    file_.write(stored, end_);
    return std::exchange(end_, end_ + stored.size());
}

void OgawaWriter::finish(OgawaRef root) {
    std::string header = std::string(ogawa_magic) + std::string{'\xff', 0, 1};
    append_little_endian(header, root);
    file_.write(header);
}

}  // namespace mote
