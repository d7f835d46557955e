#pragma once

#include "io/alembic/alembic_archive.hpp"

namespace mote {

/// One frame of a cache that is not yet joined: an Alembic file as AlembicWriter wrote it. If the cache was growing at
/// the time, the arrays lie in a file beside it, and each of its own samples holds only a Reference.
class AlembicPart {
public:
    /// The tag in the archive's metadata that names the file of the arrays.
    static constexpr std::string_view arrays_tag = "mote_arrays";

    /// Where an array is.
    struct Reference {
        OgawaRef data;
        std::uint64_t size, chunk_bytes;
    };
    /// A property of the schema, or of the compound `parent` in it, and its sample.
    struct Entry {
        std::string parent;
        AlembicProperty property;
        std::string key{};
        std::string values{};  ///< Only a sample that is not an array of numbers has these.
        Reference array{};
        std::uint64_t position = 0;  ///< This rises in the order in which the samples were written.
    };

    explicit AlembicPart(const std::filesystem::path& file);

    bool is_mesh() const { return is_mesh_; }
    const std::vector<Entry>& entries() const { return entries_; }
    /// Returns the name of the file of the arrays, which is empty if the part holds them itself.
    const std::string& arrays_name() const { return arrays_name_; }
    ByteSource open_arrays() const;
    /// False if the arrays lie in another file, and are not there as they were written.
    bool has_intact_arrays() const;

private:
    void read_entry(const std::string& parent, const AlembicProperty& property);

    std::filesystem::path folder_;
    AlembicArchive archive_;
    std::string arrays_name_;
    bool is_mesh_ = false;
    std::vector<Entry> entries_;
};

}  // namespace mote
