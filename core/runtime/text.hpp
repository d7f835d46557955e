#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mote {

/// Lowers ASCII letters only, so that no locale changes the result.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

/// True unless the byte continues a UTF-8 character.
inline bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// Escapes control characters, so that text from a file cannot steer a terminal.
std::string printable(std::string_view text);
/// Returns the `printable` text in quotes, cut short if it is long.
std::string in_quotes(std::string_view text);

/// Formats a count with its noun, such as "1 file" or "2 files".
std::string pluralize(std::uint64_t count, std::string_view noun);

/// Joins words as in "a, b or c".
std::string join_words(std::span<const std::string_view> words, std::string_view conjunction = "or");

/// Parses a finite decimal number such as 3, -2.5, 1e6 or 1_000_000; 010 is ten.
std::optional<double> parse_number(std::string_view text);

/// The known word that this one is most likely a misspelling of, if any is close.
std::optional<std::string_view> closest_word(std::string_view word, std::span<const std::string_view> known);

/// What to add after an unknown word: "; did you mean 'lifetime'?" if a known one is close, and
/// otherwise the known ones.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace mote
