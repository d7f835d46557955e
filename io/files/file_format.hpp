#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace mote {

/// The point caches that mote parses itself come first, up to `csv`.
enum class FileFormat {
    ply,
    classic_bgeo,
    houdini_json,
    prt1,
    prt2,
    usda_frame,
    csv,
    gzip,
    vdb,
    exr,
    png,
    jpeg,
    hdr,
    movie,
    unknown
};

/// How much of a file's start tells its format.
inline constexpr std::size_t sniff_bytes = std::size_t{1} << 18U;

/// By content alone.
FileFormat sniff_format(std::string_view start);

/// Whether a file with that extension and in no known format is rows of numbers, whose content cannot tell what they
/// are.
inline bool is_scan_extension(std::string_view extension) {
    return extension == ".xyz" || extension == ".pts" || extension == ".asc";
}

/// Why a file that begins so is no point cache, by its format's name where that is known, and
/// what to do instead. `extension` helps with formats that have no signature.
Error not_a_cache_error(std::string_view start, std::string_view extension = "");

}  // namespace mote
