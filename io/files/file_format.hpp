#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace mote {

/// The formats that mote reads. The point caches that it knows by content and parses itself come first, up to `csv`.
enum class FileFormat {
    ply,
    classic_bgeo,
    houdini_json,
    prt1,
    prt2,
    houdini_blosc,
    csv,
    alembic,
    usd,
    gzip,
    vdb,
    exr,
    png,
    jpeg,
    hdr,
    movie,
    // Only a file's name identifies the formats below.
    scan,  ///< A scanner's export: rows of numbers with no header.
    obj,
    stl,
    gltf,
    unknown
};

enum class FileKind { points, mesh, scene, volume, image, movie, other };

/// Returns what a format holds. PLY counts as points and VDB as a volume, although either may hold something else.
FileKind kind_of_format(FileFormat format);

/// The number of bytes at a file's start that suffice to identify its format.
inline constexpr std::size_t sniff_bytes = std::size_t{1} << 18U;

/// The number of bytes that suffice for a format that starts with a signature.
inline constexpr std::size_t signature_bytes = 16;

/// Identifies a format from a file's first bytes alone.
FileFormat sniff_format(std::string_view start);

/// True for Alembic, USD and glTF, which hold objects that move.
inline bool is_scene_format(FileFormat format) { return kind_of_format(format) == FileKind::scene; }

/// Returns a name's extension in lower case, with its dot. That of a .bgeo.sc has both its parts.
std::string extension_of(const std::filesystem::path& name);

/// Returns the format that a file's extension suggests, ignoring case. One version stands for all of a format's.
FileFormat format_of_name(const std::filesystem::path& name);

/// Returns an Error that explains why a file beginning with `start` is no point cache. It names the format if that is
/// known, and says what to do instead. `name` identifies formats that have no signature.
Error not_a_cache_error(std::string_view start, const std::filesystem::path& name = {});

}  // namespace mote
