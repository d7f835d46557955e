#include <fmt/core.h>

#include "core/runtime/text.hpp"
#include "io/points/csv/csv.hpp"
#include "io/points/writers.hpp"

namespace mote {
namespace {

void append_text_cell(std::string& line, std::string_view text) {
    const bool needs_quotes = text.find_first_of(",;\"\t\r\n") != std::string_view::npos || trimmed(text) != text ||
                              parse_stored_number(text);
    if (needs_quotes) line += '"';
    if (needs_formula_guard(text)) line += '\'';
    for (const char c : text) line.append(c == '"' ? 2 : 1, c);
    if (needs_quotes) line += '"';
}

void append_cell(std::string& line, const StoredColumn& stored, std::size_t row) {
    if (stored.column->strings)
        return append_text_cell(line, stored.column->string_at(row, stored.component_in_column(0)));
    const std::size_t start = line.size();
    append_number(line, stored.components[0], row, stored.type);
    // Only a decimal point tells a reader that a custom column is not of integers.
    if (!stored.column->is_standard && !is_integer(stored.type) &&
        line.find_first_of(".en", start) == std::string::npos)
        line += ".0";
    // Only extra digits tell a reader that a value such as 0.1 is a float64.
    const double value = stored.type == ScalarType::float64 ? stored.components[0].at(row) : 0;
    if (static_cast<float>(value) != value && !std::isnan(value) &&
        is_float32_text(std::string_view(line).substr(start), value))
        line.replace(start, std::string::npos, fmt::format("{:.17e}", value));
}

}  // namespace

void write_csv(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    const std::vector<StoredColumn> stored_columns = stored_columns_for(
        table, {.format = "CSV", .naming = NamingScheme::flat, .names = FormatCapabilities::Names::any}, warn);
    std::string header;
    for (const StoredColumn& stored : stored_columns) {
        std::string name = stored.name;
        std::ranges::replace_if(
            name, [](char c) { return c == '\n' || c == '\r' || c == '\0'; }, ' ');
        append_text_cell(header, name);
        header += ',';
    }
    header.back() = '\n';
    file.append(header);
    const auto lines_of = [&](std::size_t begin, std::size_t end) {
        std::string lines;
        for (std::size_t row = begin; row < end; ++row) {
            for (const StoredColumn& stored : stored_columns) {
                append_cell(lines, stored, row);
                lines += ',';
            }
            lines.back() = '\n';
        }
        return lines;
    };
    table.for_each_window({}, [&](const PointTable::Window& window) {
        file.append_chunks(window.rows, 1 + 65536 / stored_columns.size(), lines_of);
    });
}

}  // namespace mote
