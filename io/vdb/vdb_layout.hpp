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

/// The header of a VDB file, and the position and type of each of its grids.
struct VdbLayout {
    /// One grid's descriptor, and where its data lies in the file.
    struct Grid {
        std::string name;         ///< The name may be empty, or shared by several grids.
        std::string unique_name;  ///< The name by which instances refer to this grid.
        std::string tree_type;    ///< OpenVDB's name for the tree, such as "Tree_float_5_4_3".
        std::string value_type;   ///< Such as "float"; empty for a type that mote does not read.
        std::string grid_class;   ///< Such as "level set"; empty if the file does not say.
        bool is_stored_as_half = false;
        bool has_positive_background = false;
        std::optional<std::size_t> tree_owner;  ///< For an instance, the grid whose tree it shares.
        std::size_t offset = 0;                 ///< The file offset just after the grid's descriptor.

        bool is_point_grid() const { return value_type == "ptdataidx32"; }
    };

    std::uint32_t file_version = 0, library_major = 0, library_minor = 0;
    std::uint32_t compression = 0;  ///< The compression flags of a file too old to store them per grid.
    std::vector<Grid> grids;
    /// The number of grids that cannot be found, because they follow one of unknown type in a file without offsets.
    std::size_t unreachable_grids = 0;

    /// Throws Error if the layout is damaged, or the file has mote's checksum and fails it. The Error names no file.
    explicit VdbLayout(std::string_view bytes);
};

}  // namespace mote
