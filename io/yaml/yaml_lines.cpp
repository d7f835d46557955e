#include "io/yaml/yaml_lines.hpp"

#include "core/params/diagnostics.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_one_of(char c, std::string_view characters) { return characters.find(c) != none; }

/// Returns the position just past the quote that closes the one at `open`, or `none`.
std::size_t end_of_quote(std::string_view line, std::size_t open) {
    const char quote = line[open];
    for (std::size_t i = open + 1; i < line.size(); ++i) {
        const bool is_escape = quote == '"' ? line[i] == '\\' : line.substr(i).starts_with("''");
        if (is_escape) {
            ++i;
        } else if (line[i] == quote) {
            return i + 1;
        }
    }
    return none;
}

/// Returns the position of a quote that the line does not close, or `none`. Only one that starts a value counts: not
/// the apostrophe in `it's`.
std::size_t unclosed_quote(std::string_view line) {
    char previous = ':';
    for (std::size_t i = 0; i < line.size();) {
        const char c = line[i];
        const bool follows_gap = i == 0 || is_one_of(line[i - 1], " \t");
        if (c == '#' && follows_gap) break;
        if (is_one_of(c, "\"'") && (is_one_of(previous, "[{,:") || (previous == '-' && follows_gap))) {
            const std::size_t end = end_of_quote(line, i);
            if (end == none) return i;
            i = end;
        } else {
            ++i;
        }
        if (!is_one_of(c, " \t")) previous = c;
    }
    return none;
}

/// True if the line ends in the header of a block scalar, such as `|` or `>-`.
bool opens_block_scalar(std::string_view line) {
    line = trimmed(line.substr(0, line.find(" #")));
    line = line.substr(0, line.find_last_not_of("+-123456789") + 1);
    if (line.empty() || !is_one_of(line.back(), "|>")) return false;
    line = trimmed(line.substr(0, line.size() - 1));
    return line.ends_with(':') || line == "-";
}

}  // namespace

YamlLines::YamlLines(std::string_view text, const std::shared_ptr<const SourceFile>& source) {
    Diagnostics errors;
    std::size_t block_indent = none;  // The lines that are indented further than this are a block scalar's text.
    while (!text.empty()) {
        const std::string_view line = lines_.emplace_back(take_line(text));
        const auto report = [&](std::size_t column, const char* fault) {
            if (column != none)
                errors.add({source, static_cast<int>(lines_.size()), static_cast<int>(column) + 1}, fault);
        };
        const std::size_t content = line.find_first_not_of(" \t");
        if (content == none || (block_indent != none && line.find_first_not_of(' ') > block_indent)) continue;
        // A list item's key is indented as far as its first letter.
        block_indent =
            opens_block_scalar(line) ? (line.find(':') != none ? line.find_first_not_of("- ") : content) : none;
        if (line[content] == '#') continue;
        report(line.substr(0, content).find('\t'), "this line is indented with a tab; YAML needs spaces");
        // Text pasted from a web page has non-breaking spaces, which YAML takes for letters.
        constexpr std::string_view no_break_space = "\xC2\xA0";
        report(line.substr(0, line.find_first_of("#\"'")).find(no_break_space),
               "this is a non-breaking space; YAML needs a plain one");
        report(unclosed_quote(line), "this quote is not closed on its line");
    }
    errors.throw_if_any();
}

std::string_view YamlLines::rest_of_line(const SourceLocation& where) const {
    const auto line = static_cast<std::size_t>(where.line - 1);
    const auto column = static_cast<std::size_t>(where.column - 1);
    return line < lines_.size() && column < lines_[line].size() ? lines_[line].substr(column) : std::string_view();
}

std::string_view YamlLines::null_word_at(const SourceLocation& where) const {
    const std::string_view rest = rest_of_line(where);
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t,:]}"));
    return word == "~" || lower_case(word) == "null" ? word : std::string_view();
}

std::string_view YamlLines::comment_after(const SourceLocation& where) const {
    std::string_view rest = rest_of_line(where);
    const std::size_t hash = rest.find(" #");
    if (hash == none) return {};
    rest.remove_prefix(hash);
    return take_word(rest);
}

void YamlLines::refuse_bracketed_color(const std::shared_ptr<const SourceFile>& source) const {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        const std::size_t gap = lines_[i].find(" #");
        if (gap == none || lines_[i].find_first_of("{[") > gap) continue;
        const std::string_view rest = lines_[i].substr(gap + 1);
        const std::string_view color = rest.substr(0, rest.find_first_not_of("0123456789abcdefABCDEF", 1));
        if ((color.size() == 4 || color.size() == 7) && rest.find_first_of("}]") != none)
            throw SceneError(
                {source, static_cast<int>(i) + 1, static_cast<int>(gap) + 2},
                fmt::format("# starts a comment, which hides the rest of the line; quote it: \"{}\"", color));
    }
}

}  // namespace mote
