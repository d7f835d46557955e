#pragma once

#include <algorithm>
#include <string_view>

namespace mote {

/// Whether a spreadsheet would run the text, unless an apostrophe is put before it. Text that
/// looks guarded already needs another, so that taking one off gives it back.
constexpr bool needs_formula_guard(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
    return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

constexpr std::string_view without_formula_guard(std::string_view cell) {
    return cell.starts_with('\'') && needs_formula_guard(cell) ? cell.substr(1) : cell;
}

/// Whether `text`, which is `value`, is just what printing some float32 gives: in full, at its
/// shortest, or to that many digits. A column is read as float32 only if all its cells are.
bool is_float32_text(std::string_view text, double value);

}  // namespace mote
