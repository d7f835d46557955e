#pragma once

#include "io/usd/usda_layer.hpp"

namespace mote {

/// Takes tokens from part of a USD text, holding only a piece of it at a time.
class UsdaScanner {
public:
    UsdaScanner(const ByteSource& source, const ByteSource::Extent& extent)
        : source_(source), start_(extent.offset), end_(extent.offset + extent.size) {}

    /// Skips spaces, separators and comments, and returns the next character, or 0 at the end.
    char peek();
    bool accept(char mark);
    void expect(char mark);
    /// Takes a name or a number. It ends before a colon only if `stops_at_colon`.
    std::string take_word(bool stops_at_colon = false);
    /// Takes a string, a path or an asset, and returns its content.
    std::string take_quoted();
    static bool is_quote(char c) { return c == '"' || c == '\'' || c == '<' || c == '@'; }
    /// Passes over a value of any kind.
    UsdaValue skip_value();

    /// Throws an Error that gives the line.
    [[noreturn]] void fail(std::string_view expected);

private:
    std::uint64_t position() const { return start_ + at_; }
    /// Returns the character that is `ahead` places on, or 0 past the end.
    char look(std::size_t ahead = 0) {
        return at_ + ahead < piece_.size() || refill(ahead) ? piece_[at_ + ahead] : '\0';
    }
    bool refill(std::size_t ahead);
    char take();
    void skip_comment();
    char take_escaped();

    const ByteSource& source_;
    std::uint64_t start_, end_;  // Where the piece starts in the source, and where the text ends.
    std::string piece_;
    std::size_t at_ = 0;
};

}  // namespace mote
