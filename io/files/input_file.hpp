#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/runtime/digest.hpp"
#include "core/runtime/shared_bytes.hpp"

namespace mote {

/// An open file, which several threads may read. Every failure is an Error that names it.
class RegularFile {
public:
    explicit RegularFile(const std::filesystem::path& path);
    ~RegularFile();
    RegularFile(const RegularFile&) = delete;
    RegularFile& operator=(const RegularFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::size_t size() const { return size_; }
    int descriptor() const { return descriptor_; }
    void read(std::size_t offset, std::span<char> out) const;
    /// Returns the digest of the file's first `size` bytes.
    Digest digest(std::size_t size) const;

private:
    std::filesystem::path path_;
    int descriptor_;
    std::size_t size_ = 0;
};

Digest digest_of_file(const std::filesystem::path& path);

/// Returns the Error for a file that just failed to open or read, with the reason from `errno`.
Error read_error(const std::filesystem::path& path);

/// Throws Error, naming the file, unless it can be read whole.
std::string read_file(const std::filesystem::path& path);

/// Like `read_file`, but reads a large regular file on several threads.
SharedBytes read_bytes(const std::filesystem::path& path);
/// Reads at most the first `size` bytes. The file must be a regular one, not a pipe, so that it can be read again.
std::string read_start(const std::filesystem::path& path, std::size_t size);

/// Puts `name` before any Error that `work` throws.
template <class Work>
auto with_error_prefix(std::string_view name, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error("{}: {}", name, error.what());
    }
}

/// Why a file with zero bytes and no byte order mark cannot be read as text.
inline constexpr std::string_view not_text_message =
    "is not a text file, or is UTF-16 without a byte order mark; save it as UTF-8";

/// Converts text from the encoding that its byte order mark names, or else from UTF-8, to UTF-8 with \n for every line
/// ending. Bytes that are not UTF-8 pass unchanged, so an accent in a comment harms nothing. `name` is for the error.
std::string decode_text(std::string bytes, std::string_view name);
/// This overload throws an Error that names no file.
std::string decode_text(std::string bytes);
/// Like `decode_text`, for the start of a file, which may end within a character.
std::string decode_start(std::string_view start);

/// Removes and returns the first line of `text`.
std::string_view take_line(std::string_view& text);

/// Removes and returns the first word of `line`; empty at its end.
std::string_view take_word(std::string_view& line);

}  // namespace mote
