#include "core/runtime/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace mote {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Counts the insertions, deletions, replacements and swaps of neighbours that turn a into b (Damerau 1964).
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const std::size_t replacement = a[i - 1] == b[j - 1] ? 0 : 1;
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + replacement});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a.size()][b.size()];
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lowered;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? std::string_view()
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        shown += byte < ' ' || byte == 127 ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    std::size_t length = 60;
    while (length < text.size() && length > 56 && !begins_character(text[length])) --length;
    return fmt::format("'{}{}'", printable(text.substr(0, length)), text.size() > length ? "..." : "");
}

std::string pluralize(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string join_words(std::span<const std::string_view> words, std::string_view conjunction) {
    std::string list;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) list += i + 1 == words.size() ? fmt::format(" {} ", conjunction) : ", ";
        list += words[i];
    }
    return list;
}

std::optional<double> parse_number(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::string without_separators;
    if (text.find('_') != std::string_view::npos) {
        for (std::size_t i = 0; i < text.size(); ++i) {
            const bool between_digits = i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
            if (text[i] != '_' || !between_digits) without_separators += text[i];
        }
        text = without_separators;
    }
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, failure] = std::from_chars(text.data(), end, value);
    if (failure != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<std::string_view> closest_word(std::string_view word, std::span<const std::string_view> known) {
    const std::string lowered = lower_case(word.substr(0, 64));
    std::optional<std::string_view> closest;
    std::size_t least = std::max<std::size_t>(1, (lowered.size() + 1) / 3) + 1;
    for (const std::string_view candidate : known) {
        const std::size_t distance = edit_distance(lowered, lower_case(candidate.substr(0, 64)));
        if (distance < least) {
            least = distance;
            closest = candidate;
        }
    }
    return closest;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
    if (known.empty()) return "; there are none";
    std::optional<std::string_view> closest = closest_word(word, known);
    if (!closest && word.size() > 2) {  // An abbreviation, such as 'pos' or 'life'.
        const std::string lowered = lower_case(word);
        const auto longer =
            std::ranges::find_if(known, [&](std::string_view name) { return name.starts_with(lowered); });
        if (longer != known.end()) closest = *longer;
    }
    return closest ? fmt::format("; did you mean '{}'?", *closest) : "; expected " + join_words(known);
}

}  // namespace mote
