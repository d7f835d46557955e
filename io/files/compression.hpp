#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/files/shared_bytes.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

// These throw an Error that says only what is wrong.

/// Deflate cannot shrink anything further, so no more than this can come of a file.
inline constexpr std::size_t max_deflate_ratio = 1032;

/// All the members of a gzip file. Memory follows what really comes out.
SharedBytes gunzip(std::string_view bytes);
/// As much of its start as `bytes`, which may be cut short, can give; at most `size`.
std::string gunzip_start(std::string_view bytes, std::size_t size);

/// Each must give exactly `size` bytes.
SharedBytes inflate_zlib(std::string_view bytes, std::size_t size);
SharedBytes inflate_lz4(std::string_view bytes, std::size_t size);

using ChunkSource = std::function<std::string(std::size_t, std::size_t)>;

/// Appends one zlib stream of `count` items. `bytes_of(begin, end)` gives them, and each chunk is
/// compressed on its own, so the stream is the same on any number of threads.
void append_zlib(StagedFile& file, std::size_t count, std::size_t chunk_size, const ChunkSource& bytes_of);
/// Such a stream in memory, at one of zlib's levels.
std::vector<std::string> zlib_pieces(std::size_t count, std::size_t chunk_size, int level, const ChunkSource& bytes_of);

}  // namespace mote
