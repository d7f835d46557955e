#include "io/usd/usda_scanner.hpp"

#include <algorithm>
#include <charconv>

#include "core/math/portable_math.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

constexpr std::uint64_t piece_size = std::uint64_t{1} << 18U;

bool is_gap(char c) { return c == ' ' || c == ',' || c == ';' || (c >= '\t' && c <= '\r'); }
bool opens(char c) { return c == '(' || c == '[' || c == '{'; }
bool closes(char c) { return c == ')' || c == ']' || c == '}'; }
bool is_in_word(char c) {
    return c != '\0' && c != '=' && c != '#' && c != '/' && !is_gap(c) && !opens(c) && !closes(c) &&
           !UsdaScanner::is_quote(c);
}

}  // namespace

bool UsdaScanner::refill(std::size_t ahead) {
    if (position() + ahead >= end_) return false;
    throw_if_interrupted();
    start_ = position();
    at_ = 0;
    piece_ = source_.text({start_, min(piece_size, end_ - start_)});
    return true;
}

char UsdaScanner::take() {
    const char c = look();
    if (position() >= end_) throw Error("is truncated");
    ++at_;
    return c;
}

void UsdaScanner::skip_comment() {
    if (look() == '/' && look(1) == '*') {
        for (at_ += 2; take() != '*' || look() != '/';) {
        }
        take();
        return;
    }
    while (look() != '\n' && look() != '\r' && look() != '\0') ++at_;
}

char UsdaScanner::peek() {
    for (;;) {
        const char c = look();
        if (is_gap(c)) {
            ++at_;
        } else if (c == '#' || (c == '/' && (look(1) == '/' || look(1) == '*'))) {
            skip_comment();
        } else {
            if (c == '\0' && position() < end_)
                throw Error("is damaged or truncated: it has a zero byte at {}", position());
            return c;
        }
    }
}

bool UsdaScanner::accept(char mark) {
    if (peek() != mark) return false;
    ++at_;
    return true;
}

void UsdaScanner::expect(char mark) {
    if (!accept(mark)) fail(fmt::format("'{}'", mark));
}

std::string UsdaScanner::take_word(bool stops_at_colon) {
    std::string word;
    for (char c = peek(); is_in_word(c) && !(stops_at_colon && c == ':'); c = look()) word += take();
    if (word.empty()) fail("a name or a number");
    return word;
}

char UsdaScanner::take_escaped() {
    const char kind = take();
    constexpr std::string_view letters = "abfnrtv";
    if (const std::size_t index = letters.find(kind); index != std::string_view::npos) return "\a\b\f\n\r\t\v"[index];
    const bool is_octal = kind >= '0' && kind <= '7';
    if (kind != 'x' && !is_octal) return kind;
    std::string digits(is_octal ? 1 : 0, kind);
    const std::string_view allowed = is_octal ? "01234567" : "0123456789abcdefABCDEF";
    while (digits.size() < (is_octal ? 3U : 2U) && allowed.find(look()) != std::string_view::npos) digits += take();
    unsigned char byte = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), byte, is_octal ? 8 : 16);
    return static_cast<char>(byte);
}

std::string UsdaScanner::take_quoted() {
    if (!is_quote(peek())) fail("a string");
    const char opening = take();
    const char closing = opening == '<' ? '>' : opening;
    const bool is_triple = opening != '<' && look() == opening && look(1) == opening;
    if (is_triple) at_ += 2;
    std::string text;
    for (char c = take(); c != closing || (is_triple && (look() != closing || look(1) != closing)); c = take())
        text += c == '\\' && opening != '@' ? take_escaped() : c;
    if (is_triple) at_ += 2;
    return text;
}

UsdaValue UsdaScanner::skip_value() {
    const char first = peek();
    UsdaValue value{{position(), 0}};
    if (is_quote(first)) {
        take_quoted();
        // A reference is an asset and a path.
        if (first == '@' && look() == '<') take_quoted();
    } else if (!opens(first)) {
        value.is_none = take_word() == "None";
    }
    for (std::size_t depth = 0; opens(first);) {
        const char c = look();
        if (is_quote(c)) {
            take_quoted();
        } else if (c == '#' || (c == '/' && (look(1) == '/' || look(1) == '*'))) {
            skip_comment();
        } else {
            take();
            value.tuples += c == '(' ? 1 : 0;
            depth += opens(c) ? 1 : 0;
            if (closes(c) && --depth == 0) break;
        }
    }
    value.text.size = position() - value.text.offset;
    return value;
}

void UsdaScanner::fail(std::string_view expected) {
    if (peek() == '\0' && end_ == source_.size()) throw Error("is truncated");
    std::size_t line = 1;
    for (std::uint64_t from = 0; from < position(); from += piece_size)
        line += static_cast<std::size_t>(
            std::ranges::count(source_.text({from, min(piece_size, position() - from)}), '\n'));
    const std::string next = source_.text({position(), min<std::uint64_t>(20, source_.size() - position())});
    throw Error("line {}: expected {}, before {}", line, expected,
                in_quotes(next.substr(0, next.find_first_of("\r\n"))));
}

}  // namespace mote
