#include "core/params/diagnostics.hpp"

#include <algorithm>
#include <tuple>

#include "core/runtime/text.hpp"

namespace mote {
namespace {

std::string report_of(std::vector<Diagnostic> errors, bool with_excerpts) {
    std::ranges::stable_sort(errors, {}, [](const Diagnostic& error) {
        const SourceLocation& where = error.where;
        return std::tuple(where.source ? where.source->name : "", where.line, where.column);
    });
    constexpr std::size_t max_shown = 100;
    std::string report;
    for (std::size_t i = 0; i < std::min(errors.size(), max_shown); ++i)
        report += fmt::format("{}{}{}", i > 0 ? "\n" : "", errors[i].text(), with_excerpts ? errors[i].excerpt() : "");
    if (errors.size() > max_shown) report += fmt::format("\n... and {} more errors", errors.size() - max_shown);
    return report;
}

}  // namespace

std::string Diagnostic::excerpt() const {
    const std::string_view line = SourceLocation{where.source, where.line, 1}.written();
    if (line.empty()) return "";

    constexpr std::size_t reach = 70;  // Bytes on either side of the caret.
    const std::size_t column = std::min(static_cast<std::size_t>(std::max(where.column, 1) - 1), line.size());
    std::size_t begin = column - std::min(column, reach);
    std::size_t end = std::min(line.size(), column + reach);
    while (begin > 0 && !begins_character(line[begin])) --begin;
    while (end < line.size() && !begins_character(line[end])) ++end;
    std::string shown(line.substr(begin, end - begin));
    std::ranges::replace_if(
        shown, [](unsigned char byte) { return byte < 32 || byte == 127; }, ' ');
    const std::string_view cut = begin > 0 ? "..." : "";
    const auto indent = std::ranges::count_if(line.substr(begin, column - begin), begins_character) + std::ssize(cut);
    return fmt::format("\n{:5} | {}{}{}\n      | {:>{}}", where.line, cut, shown, end < line.size() ? "..." : "", "^",
                       indent + 1);
}

SceneError::SceneError(std::vector<Diagnostic> errors) : Error(report_of(errors, false)), errors_(std::move(errors)) {}

std::string SceneError::with_excerpts() const { return report_of(errors_, true); }

}  // namespace mote
