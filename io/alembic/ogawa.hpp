#pragma once

#include "io/files/byte_source.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// Ogawa, Alembic's container, is a tree of groups and of data. A group is a count and that many references; data is a
/// size and that many bytes. A reference is the position of either, and 0 stands for an empty one.
using OgawaRef = std::uint64_t;
inline constexpr OgawaRef ogawa_data_flag = OgawaRef{1} << 63U;
inline constexpr std::string_view ogawa_magic = "Ogawa";

/// Returns where the bytes of some data start, after their size.
inline std::uint64_t ogawa_offset_of(OgawaRef data) { return (data & ~ogawa_data_flag) + 8; }
inline OgawaRef ogawa_data_at(const ByteSource::Extent& bytes) { return (bytes.offset - 8) | ogawa_data_flag; }

/// Reads an Ogawa file. Every count and size is checked against the file's own.
class OgawaReader {
public:
    explicit OgawaReader(ByteSource source);

    const ByteSource& source() const { return source_; }
    OgawaRef root() const { return source_.value<OgawaRef>(8); }
    std::uint64_t child_count(OgawaRef group) const;
    OgawaRef child(OgawaRef group, std::uint64_t index) const;
    ByteSource::Extent data(OgawaRef ref) const;
    std::string text(OgawaRef ref) const { return source_.text(data(ref)); }

private:
    ByteSource source_;
};

/// Writes an Ogawa file from its leaves to its root.
class OgawaWriter {
public:
    explicit OgawaWriter(StagedFile& file) : file_(file) {}

    OgawaRef add_data(std::string_view bytes);
    /// Adds data that `fill` must then give all its bytes, in any order and from any threads.
    OgawaRef reserve_data(std::uint64_t size);
    void fill(OgawaRef data, std::uint64_t offset, std::string_view bytes) const {
        file_.write(bytes, ogawa_offset_of(data) + offset);
    }
    /// Adds data that is a copy of some bytes of a file.
    OgawaRef copy_data(const RegularFile& source, const ByteSource::Extent& extent);
    OgawaRef add_group(std::span<const OgawaRef> children);
    void finish(OgawaRef root);

private:
    StagedFile& file_;
    std::uint64_t end_ = 16;  // The header is written last.
};

}  // namespace mote
