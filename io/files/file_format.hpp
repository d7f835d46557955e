#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace mote {

/// The formats that `sniff_format` recognises. The point caches that mote parses itself come first, up to `csv`.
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

/// The number of bytes at a file's start that suffice to identify its format.
inline constexpr std::size_t sniff_bytes = std::size_t{1} << 18U;

/// Identifies a format from a file's first bytes alone.
FileFormat sniff_format(std::string_view start);

/// True for the extensions of scanner exports: rows of numbers with no header, which content alone cannot identify.
inline bool is_scan_extension(std::string_view extension) {
    return extension == ".xyz" || extension == ".pts" || extension == ".asc";
}

/// Returns an Error that explains why a file beginning with `start` is no point cache. It names the format if that is
/// known, and says what to do instead. `extension` identifies formats that have no signature.
Error not_a_cache_error(std::string_view start, std::string_view extension = "");

}  // namespace mote
