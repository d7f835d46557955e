#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace mote {

/// For a file that just failed to open or read, with the system's reason.
Error unreadable_file(const std::filesystem::path& path);

/// Throws Error, naming the file, unless it can be read whole.
std::string read_file(const std::filesystem::path& path);

/// Text as editors save it (UTF-8 or UTF-16, with or without a byte order mark, any line ending)
/// as plain UTF-8 with \n. `name` is for the error.
std::string decode_text(std::string bytes, std::string_view name);

/// Removes and returns the first line of `text`.
std::string_view take_line(std::string_view& text);

/// Removes and returns the first word of `line`; empty at its end.
std::string_view take_word(std::string_view& line);

}  // namespace mote
