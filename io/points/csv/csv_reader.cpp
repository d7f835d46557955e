#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <map>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/csv/csv.hpp"
#include "io/points/csv/csv_colors.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

/// Splits text into records of cells (RFC 4180), passing over those that hold nothing. A run of spaces is one
/// separator.
class CsvRecords {
public:
    CsvRecords(std::string_view text, char separator, std::size_t line)
        : rest_(text), separator_(separator), next_line_(line) {}

    bool next() {
        while (!rest_.empty()) {
            line_ = next_line_++;
            cells_.clear();
            unquoted_.clear();
            is_quoted_.clear();
            for (bool has_more = true; has_more;) {
                cells_.push_back(take_cell());
                has_more = rest_.starts_with(separator_);
                if (separator_ == ' ' && !has_more && cells_.back().empty()) cells_.pop_back();
                rest_.remove_prefix(rest_.empty() ? 0 : 1);
            }
            if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
        }
        return false;
    }

    const std::vector<std::string_view>& cells() const { return cells_; }
    bool is_quoted(std::size_t cell) const { return cell < is_quoted_.size() && is_quoted_[cell]; }
    std::size_t line() const { return line_; }
    bool is_last() const { return trimmed(rest_).empty(); }

private:
    std::string_view take_plain() {
        const auto* const end = std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
        const std::string_view cell(rest_.begin(), end);
        rest_ = {end, rest_.end()};
        return trimmed(cell);
    }

    std::string_view take_cell() {
        while (rest_.starts_with(' ')) rest_.remove_prefix(1);
        is_quoted_.push_back(rest_.starts_with('"'));
        if (!is_quoted_.back()) return take_plain();
        std::string& cell = unquoted_.emplace_back();
        while (rest_.starts_with('"')) {
            const std::size_t end = rest_.find('"', 1);
            if (end == std::string_view::npos) throw Error("line {}: a quote is never closed", line_);
            cell += rest_.substr(1, end - 1);
            rest_.remove_prefix(end + 1);
            if (rest_.starts_with('"')) cell += '"';
        }
        next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
        return cell += take_plain();
    }

    std::string_view rest_;
    char separator_;
    std::size_t next_line_;
    std::size_t line_ = 0;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unquoted_;
    std::vector<bool> is_quoted_;
};

/// Returns a header cell's name, without NumPy's `#` or Thinkbox's type before it, or a unit after it.
std::string column_name(std::string_view cell, bool is_first) {
    if (is_first) cell = trimmed(cell.substr(std::min(cell.size(), cell.find_first_not_of("#/"))));
    if (std::string_view rest = cell; scalar_named(take_word(rest)) && !rest.empty()) cell = trimmed(rest);
    const std::size_t unit = std::min(cell.find('('), cell.find(" ["));
    if (unit != std::string_view::npos && is_flat_standard_name(trimmed(cell.substr(0, unit))))
        cell = trimmed(cell.substr(0, unit));
    return std::string(without_formula_guard(cell));
}

struct CsvHeader {
    char separator;
    std::size_t line;
    std::string_view body;
    std::vector<std::string> names{};
    std::vector<bool> needs_numbers{};
    std::optional<double> declared_count{};
};

/// Scanners and their software may give the number of points on a line of its own before the first.
void take_declared_count(CsvHeader& header) {
    std::string_view rest = header.body;
    const std::string_view line = trimmed(take_line(rest));
    if (line.empty() || line.find_first_not_of("0123456789") != std::string_view::npos) return;
    header.declared_count = parse_number(line);
    header.body = rest;
    ++header.line;
}

/// The cells of the first row, if they are all numbers.
std::vector<double> first_numbers(std::string_view body, char separator) {
    std::vector<double> numbers;
    if (body.substr(0, body.find('\n')).find('"') != std::string_view::npos) return numbers;
    CsvRecords row(take_line(body), separator, 1);
    for (std::size_t i = 0; (i > 0 || row.next()) && i < row.cells().size(); ++i) {
        const std::optional<double> number = parse_stored_number(row.cells()[i]);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::optional<CsvHeader> header_in(std::string_view line, CsvHeader header) {
    const auto cuts = static_cast<std::size_t>(std::ranges::count(line, header.separator));
    if (cuts < 2 || cuts >= PointTable::max_components || std::ranges::count(line, '"') % 2 != 0) return std::nullopt;
    CsvRecords record(line, header.separator, header.line);
    if (!record.next()) return std::nullopt;
    // This trial table has no rows. Each component's stride records the index of its header cell.
    PointTable trial;
    for (const std::string_view cell : record.cells()) {
        header.names.push_back(column_name(cell, header.names.empty()));
        trial.columns.push_back({header.names.back(), {StridedView{nullptr, header.names.size() - 1}}});
    }
    adopt_standard_names(trial, NamingScheme::flat);
    if (trial.find("position") == nullptr) return std::nullopt;
    take_declared_count(header);
    // Any prose may hold the words x, y and z, so only a row of numbers shows that spaces separate columns.
    if (header.separator == ' ' && first_numbers(header.body, ' ').size() != header.names.size()) return std::nullopt;
    header.needs_numbers.resize(header.names.size());
    for (const Column& column : trial.columns) {
        for (const StridedView& component : column.components)
            header.needs_numbers[component.stride] = column.is_standard && !standard_attribute(column.name).is_integer;
    }
    return header;
}

std::optional<CsvHeader> find_header(std::string_view text) {
    constexpr std::size_t most_lines_before = 1000;
    for (std::size_t number = 1; !text.empty() && number <= most_lines_before; ++number) {
        const std::string_view line = take_line(text);
        for (const char separator : {',', '\t', ';'}) {
            if (auto header = header_in(line, {separator, number, text})) return header;
        }
        const std::string_view uncommented = line.substr(std::min(line.size(), line.find_first_not_of("#/")));
        if (auto header = header_in(uncommented, {' ', number, text})) return header;
    }
    return std::nullopt;
}

/// One column's cells, kept in every type that they may turn out to have.
struct CsvCells {
    std::vector<double> reals;
    std::vector<std::int64_t> integers;
    bool is_whole = true;
    bool is_single = true;
    bool is_text = false;
    bool is_blank = true;
    bool has_decimal_commas = false;
    std::string ambiguous_comma_error;  ///< This is thrown unless another cell shows that commas are decimal.

    void add(std::string_view text, double value) {
        reals.push_back(value);
        is_blank = is_blank && text.empty();
        is_single = is_single && is_float32_text(text, value);
        if (!is_whole) return;
        const auto [stop, failure] = std::from_chars(text.begin(), text.end(), integers.emplace_back());
        is_whole = failure == std::errc() && stop == text.end() && text != "-0";
    }

    StridedView store(PointTable& table) const {
        if (!is_whole || reals.empty()) {
            const StridedView all = StridedView::of(reals.data());
            return is_single ? table.copy_as<float>(all) : table.copy_as<double>(all);
        }
        const StridedView all = StridedView::of(integers.data());
        const bool is_small = std::ranges::all_of(integers, std::in_range<std::int32_t, std::int64_t>);
        return is_small ? table.copy_as<std::int32_t>(all) : table.copy_as<std::int64_t>(all);
    }
};

class CsvBody {
public:
    explicit CsvBody(const CsvHeader& header) : header_(header), columns_(header.names.size()) {}

    void read_into(PointTable& table) {
        double declared = header_.declared_count.value_or(0);
        for (CsvRecords rows = records(); rows.next();) {
            if (const std::optional<double> count = count_in(rows)) {
                declared += *count;
            } else {
                read_row(rows);
                ++table.count;
            }
        }
        refuse_ambiguous_commas();
        if (header_.declared_count && declared != static_cast<double>(table.count))
            throw Error("line {}: declares {} points, but {} follow", header_.line, declared, table.count);

        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const CsvCells cells = std::move(columns_[i]);
            if (cells.is_text) {
                add_string_column(i, table);
            } else if (!cells.is_blank || !header_.names[i].empty()) {
                table.add(header_.names[i], {cells.store(table)});
            }
        }
    }

private:
    CsvRecords records() const { return {header_.body, header_.separator, header_.line + 1}; }

    void refuse_ambiguous_commas() const {
        if (std::ranges::any_of(columns_, [](const CsvCells& own) { return !own.is_text && own.has_decimal_commas; }))
            return;
        for (const CsvCells& own : columns_) {
            if (!own.is_text && !own.ambiguous_comma_error.empty()) throw Error(own.ambiguous_comma_error);
        }
    }

    /// True if a cell that looks like a number is text all the same: a code that would lose digits, such as 007, or one
    /// in quotes where the row's numbers have none.
    bool is_code(const CsvRecords& row, std::size_t column) const {
        constexpr std::size_t most_digits = 19;
        const std::string_view cell = row.cells()[column];
        const bool loses_digits = ((cell.size() > 1 && cell[0] == '0') || cell.size() > most_digits) &&
                                  cell.find_first_not_of("0123456789") == std::string_view::npos;
        bool is_quoted_as_text = false;
        for (std::size_t i = 0; row.is_quoted(column) && i < columns_.size(); ++i)
            is_quoted_as_text = is_quoted_as_text || (header_.needs_numbers[i] && !row.is_quoted(i));
        return (loses_digits || (is_quoted_as_text && cell.find(',') == std::string_view::npos)) &&
               !header_.needs_numbers[column] && !is_flat_standard_name(header_.names[column]);
    }

    /// A file of several scans gives the number of points before each.
    std::optional<double> count_in(const CsvRecords& row) const {
        return header_.declared_count && row.cells().size() == 1 && !row.is_last() ? parse_number(row.cells()[0])
                                                                                   : std::nullopt;
    }

    void read_row(const CsvRecords& row) {
        const std::vector<std::string_view>& cells = row.cells();
        const auto is_unused = [&](std::size_t i) {
            return i < cells.size() ? cells[i].empty() : header_.names[i].empty();
        };
        for (std::size_t i = std::min(cells.size(), columns_.size()); i < std::max(cells.size(), columns_.size());
             ++i) {
            if (is_unused(i)) continue;
            const bool is_short = cells.size() < columns_.size();
            throw Error("line {}: has {} cells, but the header has {}{}", row.line(), cells.size(), columns_.size(),
                        is_short ? (row.is_last() ? "; the file is truncated" : "")
                                 : (header_.separator == ',' ? "; with decimal commas, split by semicolons" : ""));
        }
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (!columns_[i].is_text) read_cell(row, i);
        }
    }

    void read_cell(const CsvRecords& row, std::size_t column) {
        const std::string_view cell = column < row.cells().size() ? row.cells()[column] : "";
        CsvCells& cells = columns_[column];
        const auto place = [&] {
            return fmt::format("line {}, column {}", row.line(), in_quotes(header_.names[column]));
        };
        const std::size_t comma = cell.find(',');
        if (comma != std::string_view::npos) {
            cell_with_point_ = cell;
            cell_with_point_[comma] = '.';
        }
        const std::string_view text = trimmed(comma != std::string_view::npos ? cell_with_point_ : cell);
        const std::optional<double> value = parse_stored_number(text);
        if (!value && header_.needs_numbers[column])
            throw Error("{}: {} is not a number", place(), cell.empty() ? "an empty cell" : in_quotes(cell));
        cells.is_text = !text.empty() && (!value || is_code(row, column));
        cells.add(text, value.value_or(std::numeric_limits<double>::quiet_NaN()));

        if (!value || comma == std::string_view::npos) return;
        const bool may_be_thousands = header_.separator != ';' && cell.size() == comma + 4 && std::abs(*value) >= 1;
        cells.has_decimal_commas = cells.has_decimal_commas || !may_be_thousands;
        if (may_be_thousands && cells.ambiguous_comma_error.empty())
            cells.ambiguous_comma_error = fmt::format(
                "{}: {} may have a decimal comma or a thousands separator; save with decimal "
                "points, or split by semicolons",
                place(), in_quotes(cell));
    }

    void add_string_column(std::size_t column, PointTable& table) const {
        const std::span<std::int32_t> places = table.allocate<std::int32_t>();
        std::vector<std::string> strings;
        std::map<std::string, std::int32_t, std::less<>> known;
        std::size_t row = 0;
        for (CsvRecords rows = records(); rows.next();) {
            if (count_in(rows)) continue;
            const std::string word(without_formula_guard(column < rows.cells().size() ? rows.cells()[column] : ""));
            const auto [entry, is_new] = known.try_emplace(word, static_cast<std::int32_t>(strings.size()));
            if (is_new) strings.push_back(word);
            places[row++] = entry->second;
        }
        table.add(header_.names[column], {StridedView::of(places.data())}).strings = std::move(strings);
    }

    const CsvHeader& header_;
    std::vector<CsvCells> columns_;
    std::string cell_with_point_;
};

PointTable read_body(const CsvHeader& header) {
    PointTable table;
    table.format = "CSV";
    CsvBody(header).read_into(table);
    const auto is_utf8 = [](const std::string& text) { return utf8::is_valid(text.begin(), text.end()); };
    for (const Column& column : table.columns) {
        if (!is_utf8(column.name) || (column.strings && !std::ranges::all_of(*column.strings, is_utf8)))
            table.warnings.push_back(fmt::format(
                "column {} is not UTF-8, so its accents will not show in other programs; save the file as CSV UTF-8",
                in_quotes(utf8::replace_invalid(column.name))));
    }
    adopt_standard_names(table, NamingScheme::flat);
    decode_csv_colors(header.names, table);
    return table;
}

/// Guesses the header of a scan from the number and the values of the cells in its first row.
std::string_view scan_header(std::span<const double> row) {
    const auto are_levels = [&](std::size_t first) {
        return std::ranges::all_of(row.subspan(first, 3),
                                   [](double value) { return value >= 0 && value == std::floor(value); });
    };
    if (row.size() == 3) return "x y z";
    if (row.size() == 4) return "x y z intensity";
    if (row.size() == 6) return "x y z r g b";
    if (row.size() == 7 && are_levels(4)) return "x y z intensity r g b";
    const auto is_unit = [&](std::size_t first) {
        return std::abs(length(Vec3{row[first], row[first + 1], row[first + 2]}) - 1) < 0.01;
    };
    if (row.size() == 9 && is_unit(3) && !is_unit(6) && are_levels(6)) return "x y z nx ny nz r g b";
    if (row.size() == 9 && are_levels(3)) return "x y z r g b nx ny nz";
    throw Error("has no header line, and its columns are not in a usual order; add one, such as: x y z r g b");
}

}  // namespace

bool has_csv_header(std::string_view start) {
    try {
        return find_header(decode_start(start)).has_value();
    } catch (const Error&) {
        return false;
    }
}

PointTable parse_csv(std::string_view bytes) {
    const std::string text = decode_text(std::string(bytes));
    const std::optional<CsvHeader> header = find_header(text);
    if (!header) throw Error("has no header line that names columns x, y and z");
    for (const char* axis : {"x", "y", "z"}) {
        if (std::ranges::count(header->names, axis, lower_case) > 1)
            throw Error("line {}: two columns are called '{}'", header->line, axis);
    }
    return read_body(*header);
}

PointTable parse_scan(std::string_view bytes) {
    const std::string text = decode_text(std::string(bytes));
    CsvHeader header{' ', 0, text};
    take_declared_count(header);
    std::vector<double> row;
    for (const char separator : {',', ';', '\t', ' '}) {
        if (row.size() >= 3) break;
        header.separator = separator;
        row = first_numbers(header.body, separator);
    }
    for (std::string_view names = scan_header(row); !names.empty();) header.names.emplace_back(take_word(names));
    header.needs_numbers.assign(row.size(), true);
    PointTable table = read_body(header);
    if (row.size() == 6) take_unit_colors_as_normals(table);
    return table;
}

}  // namespace mote
