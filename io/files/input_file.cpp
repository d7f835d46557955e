#include "io/files/input_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>

#include "core/runtime/parallel.hpp"
#include "io/files/byte_source.hpp"

namespace mote {
namespace {

/// The encoding that a byte order mark names, as iconv spells it. Null for UTF-8, which needs no conversion.
const char* marked_encoding(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? "UTF-16" : nullptr;
}

/// Converts text to UTF-8 with \n line endings. Unless `is_whole`, the bytes may end within a character.
std::string decode(std::string bytes, bool is_whole) {
    std::string text;
    if (const char* const encoding = marked_encoding(bytes)) {
        text.resize(2 * bytes.size());
        char* in = bytes.data();
        char* out = text.data();
        std::size_t in_left = bytes.size();
        std::size_t out_left = text.size();
        iconv_t converter = iconv_open("UTF-8", encoding);
        iconv(converter, &in, &in_left, &out, &out_left);
        iconv_close(converter);
        if (in_left > 0 && is_whole) throw Error("is not valid {} text", encoding);
        text.resize(text.size() - out_left);
    } else {
        text = std::move(bytes.erase(0, bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    }
    if (text.find('\0') != std::string::npos) throw Error(std::string(not_text_message));

    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
    text.resize(kept);
    return text;
}

}  // namespace

// Without O_NONBLOCK, opening a pipe would wait for its writer.
RegularFile::RegularFile(const std::filesystem::path& path)
    : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw read_error(path);
    struct stat status {};
    const bool is_regular = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
    size_ = static_cast<std::size_t>(status.st_size);
    if (is_regular) return;
    close(descriptor_);
    throw Error("{}: is {}, not a file", path.string(), S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
}

RegularFile::~RegularFile() { close(descriptor_); }

void RegularFile::read(std::size_t offset, std::span<char> out) const {
    while (!out.empty()) {
        const ssize_t count = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) throw read_error(path_);
        if (count == 0) throw Error("{}: was truncated while it was read", path_.string());
        out = out.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::size_t>(count);
    }
}

Digest RegularFile::digest(std::size_t size) const {
    constexpr std::size_t piece = std::size_t{1} << 18U;
    std::vector<Digest> pieces(chunk_count(size, piece));
    parallel_chunks(size, piece, [&](std::size_t begin, std::size_t end) {
        thread_local std::string buffer(piece, '\0');
        read(begin, {buffer.data(), end - begin});
        pieces[begin / piece] = digest_of({buffer.data(), end - begin});
    });
    return digest_of_all(pieces);
}

Digest digest_of_file(const std::filesystem::path& path) {
    const RegularFile file(path);
    return file.digest(file.size());
}

Error read_error(const std::filesystem::path& path) {
    return {"{}: cannot be read: {}", path.string(), std::generic_category().message(errno)};
}

std::string read_file(const std::filesystem::path& path) {
    const auto close = [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
    if (!file) throw read_error(path);
    if (std::filesystem::is_character_file(path)) throw Error("{}: is a device, not a file", path.string());
    std::string bytes;
    std::array<char, 1 << 16> chunk{};
    while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get()))
        bytes.append(chunk.data(), count);
    if (std::ferror(file.get()) != 0) throw read_error(path);
    return bytes;
}

SharedBytes read_bytes(const std::filesystem::path& path) {
    const ByteSource source(path);
    return with_error_prefix(path.string(), [&] { return source.bytes({0, source.size()}); });
}

std::string read_start(const std::filesystem::path& path, std::size_t size) {
    const RegularFile file(path);
    std::string start(std::min(size, file.size()), '\0');
    file.read(0, start);
    return start;
}

std::string decode_text(std::string bytes, std::string_view name) {
    return with_error_prefix(name, [&] { return decode_text(std::move(bytes)); });
}

std::string decode_text(std::string bytes) { return decode(std::move(bytes), true); }

std::string decode_start(std::string_view start) { return decode(std::string(start), false); }

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

std::string_view take_word(std::string_view& line) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto* const begin = std::ranges::find_if_not(line, is_blank);
    const auto* const end = std::find_if(begin, line.end(), is_blank);
    line = {end, line.end()};
    return {begin, end};
}

}  // namespace mote
