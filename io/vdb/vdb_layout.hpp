#pragma once

// The layout of a VDB file, found without OpenVDB. That library trusts every length in a file, so one damaged byte can
// make it allocate gigabytes or overrun a buffer. It is therefore given only grids whose lengths have been checked
// here.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

struct VdbLayout {
    static constexpr std::size_t leaves_per_chunk = 32;

    struct Grid {
        std::string name;         ///< Several grids may have the same, or none.
        std::string unique_name;  ///< As instances refer to it.
        std::string tree_type;    ///< "Tree_float_5_4_3"
        std::string value_type;   ///< "float"; empty for a type that mote does not read.
        std::string grid_class;   ///< "level set"; empty if the file does not say.
        bool is_stored_as_half = false;
        bool has_positive_background = false;
        std::optional<std::size_t> tree_owner;  ///< For an instance, the grid whose tree it shares.
        std::size_t offset = 0;                 ///< Of what follows its descriptor.
        /// For numbers and vectors: where each chunk of leaves begins, so that they can be read in parallel.
        std::vector<std::size_t> chunk_offsets;

        bool is_point_grid() const { return value_type == "ptdataidx32"; }
    };

    std::uint32_t file_version = 0, library_major = 0, library_minor = 0;
    std::uint32_t compression = 0;  ///< Of a file that is too old to give it for each grid.
    std::vector<Grid> grids;
    /// How many more follow one of unknown type, in a file that does not say where its grids end.
    std::size_t unreachable_grids = 0;

    /// Throws an Error that says only what is wrong, also if the file has mote's checksum and fails it.
    explicit VdbLayout(std::string_view bytes);
};

/// Replaces the random UUID in the header with one that holds a checksum of the rest of the file.
void add_vdb_checksum(std::string& bytes);

}  // namespace mote
