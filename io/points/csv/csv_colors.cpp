#include "io/points/csv/csv_colors.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/points/attribute_names.hpp"

namespace mote {
namespace {

Column* standard_column(PointTable& table, std::string_view name) {
    const Column* const found = table.find(name);
    return found == nullptr ? nullptr : &table.columns[static_cast<std::size_t>(found - table.columns.data())];
}

double largest_of(const Column& column, std::size_t count) {
    double largest = 0;
    for (const StridedView& numbers : column.components) {
        for (std::size_t row = 0; row < count; ++row) largest = max(largest, numbers.at(row));
    }
    return largest;
}

}  // namespace

void decode_csv_colors(std::span<const std::string> header, PointTable& table) {
    Column* const color = standard_column(table, "color");
    if (color == nullptr) return;
    const auto has = [&](std::string_view name) { return std::ranges::count(header, name, lower_case) > 0; };
    const bool is_own = std::ranges::count(header, "red") > 0;
    const bool is_whole = std::ranges::all_of(color->components, is_integer, &StridedView::type);
    const double largest = largest_of(*color, table.count);
    const double white = largest > 255 ? 65535 : 255;
    const bool has_levels = !is_own && is_whole && largest > 1 && largest <= white;
    if (has_levels || (has("rf") && !has("r") && !has("red"))) {
        for (StridedView& numbers : color->components)
            numbers = decode_levels(numbers, has_levels ? white : 1, true, table);
    }

    Column* const alpha = standard_column(table, "opacity");
    if (alpha != nullptr && is_integer(alpha->components[0].type) && largest_of(*alpha, table.count) > 1)
        alpha->components[0] = decode_levels(alpha->components[0], white, false, table);
}

void take_unit_colors_as_normals(PointTable& table) {
    Column& column = *standard_column(table, "color");
    if (std::ranges::all_of(column.components, is_integer, &StridedView::type)) return;
    for (std::size_t row = 0; row < table.count; ++row) {
        const Vec3 vector{column.components[0].at(row), column.components[1].at(row), column.components[2].at(row)};
        if (!(std::abs(length(vector) - 1) < 0.01)) return;
    }
    column.name = "normal";
}

}  // namespace mote
