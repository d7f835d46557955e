#pragma once

#include <algorithm>
#include <string_view>

namespace mote {

/// True if a spreadsheet would evaluate the text as a formula unless an apostrophe precedes it. Text that looks guarded
/// already needs another apostrophe, so that removing one restores it.
constexpr bool needs_formula_guard(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
    return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

constexpr std::string_view without_formula_guard(std::string_view cell) {
    return cell.starts_with('\'') && needs_formula_guard(cell) ? cell.substr(1) : cell;
}

/// True if `text`, which parses as `value`, is exactly what printing some float32 gives: in full, at its shortest, or
/// to that many digits. A column is read as float32 only if all its cells are.
bool is_float32_text(std::string_view text, double value);

}  // namespace mote
