#include "io/input_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace mote {
namespace {

/// The flavour of UTF-16, told by its byte order mark or by the zero half of an ASCII first character.
const char* utf16_encoding(std::string_view bytes) {
    if (bytes.size() < 2) return nullptr;
    if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
    return bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0) ? "UTF-16BE" : nullptr;
}

std::string to_utf8(std::string bytes, const char* encoding, std::string_view name) {
    std::string text(2 * bytes.size(), '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    iconv_t converter = iconv_open("UTF-8", encoding);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (in_left > 0) throw Error("{}: is not valid UTF-8 or UTF-16 text", name);
    text.resize(text.size() - out_left);
    return text;
}

}  // namespace

Error unreadable_file(const std::filesystem::path& path) {
    return {"{}: cannot be read: {}", path.string(), std::generic_category().message(errno)};
}

std::string read_file(const std::filesystem::path& path) {
    const auto close = [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
    if (!file) throw unreadable_file(path);
    if (std::filesystem::is_character_file(path)) throw Error("{}: is a device, not a file", path.string());
    std::string bytes;
    std::array<char, 1 << 16> chunk{};
    while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get()))
        bytes.append(chunk.data(), count);
    if (std::ferror(file.get()) != 0) throw unreadable_file(path);
    return bytes;
}

std::string decode_text(std::string bytes, std::string_view name) {
    const char* const encoding = utf16_encoding(bytes);
    std::string text = encoding != nullptr ? to_utf8(std::move(bytes), encoding, name) : std::move(bytes);
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    if (text.find('\0') != std::string::npos) throw Error("{}: is not a text file", name);

    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
    text.resize(kept);
    return text;
}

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
