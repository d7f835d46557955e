#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace mote {

/// What the index of an MP4 says of its first video track. All fields are 0 if it has none.
struct MovieInfo {
    int width = 0, height = 0;
    std::uint64_t frames = 0;
    double fps = 0;
};

/// Throws an Error that names the file unless its top-level boxes fill it exactly, and one is a valid index (`moov`).
MovieInfo read_movie_info(const std::filesystem::path& path);

/// Parses the content of the `moov` box. Throws an Error that names no file.
MovieInfo parse_movie_index(std::string_view index);

}  // namespace mote
