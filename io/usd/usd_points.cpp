// Reads the attributes of a prim's points as a table.

#include <algorithm>
#include <numeric>

#include "core/particles/attributes.hpp"
#include "core/runtime/text.hpp"
#include "io/points/attribute_names.hpp"
#include "io/usd/usd_schemas.hpp"

namespace mote {
namespace {

std::size_t numbers_in_type(std::string_view type) {
    if (type.starts_with("quat")) return 4;
    const std::size_t digit =
        type.find("int64") != std::string_view::npos ? std::string_view::npos : type.find_first_of("234");
    if (digit == std::string_view::npos) return 1;
    const auto size = static_cast<std::size_t>(type[digit] - '0');
    return type.starts_with("matrix") || type.starts_with("frame") ? size * size : size;
}

/// Returns the name under which an attribute becomes a column, or nothing if it is not about the points.
std::optional<std::string_view> column_name_of(const UsdNode& node, std::string_view name) {
    if (name == "positions") return "points";
    if (name == "orientationsf" || (name == "orientations" && node.find("orientationsf") == nullptr))
        return orient_column;
    if (name == "angularVelocities") return angular_velocity_column;
    // A primvar takes precedence over the plain attribute of its name.
    if (name == "normals" || name == "widths") {
        const UsdaProperty* const primvar = node.find("primvars:" + std::string(name));
        if (primvar != nullptr && ((primvar->value && !primvar->value->is_none) || !primvar->samples.empty()))
            return std::nullopt;
    }
    if (name.starts_with("primvars:skel:") || name.ends_with(":indices")) return std::nullopt;
    if (name.starts_with("primvars:")) return name.starts_with("primvars:display") ? name : name.substr(9);
    constexpr auto plain = std::to_array<std::string_view>(
        {"points", "velocities", "accelerations", "normals", "widths", "ids", "scales", "protoIndices"});
    return std::ranges::count(plain, name) > 0 ? std::optional(name) : std::nullopt;
}

template <class T, class From>
void add_values(std::string_view name, const std::vector<From>& values, std::size_t width, PointTable& table) {
    table.count = values.size() / width;
    const std::span<T> kept = table.allocate<T>(width);
    StridedView::of(values.data()).load(0, kept);
    table.add(name, StridedView::of(kept.data(), width), width);
}

/// Returns a table with the one column, in as many rows as the value has.
PointTable column_of(const UsdPrims& prims, const UsdaProperty& property, const UsdaValue& value,
                     std::string_view name) {
    const UsdaLayer& layer = prims.layer();
    const std::string_view type = property.type;
    const double elements = layer.number_in(property.metadata, "elementSize").value_or(1);
    const std::size_t width =
        numbers_in_type(type) * (elements >= 1 ? static_cast<std::size_t>(min(elements, 1e6)) : 1);
    PointTable own;
    if (type.starts_with("string") || type.starts_with("token") || type.starts_with("asset")) {
        std::vector<std::string> strings = layer.strings(value);
        std::vector<std::int64_t> places(strings.size());
        std::iota(places.begin(), places.end(), 0);
        add_values<std::int32_t>(name, places, width, own);
        own.columns[0].strings = std::move(strings);
    } else if (type.starts_with("int64") || type.starts_with("uint")) {
        add_values<std::int64_t>(name, layer.numbers<std::int64_t>(value), width, own);
    } else if (type.starts_with("int") || type.starts_with("bool") || type.starts_with("uchar")) {
        add_values<std::int32_t>(name, layer.numbers<std::int64_t>(value), width, own);
    } else {
        std::vector<double> reals = layer.numbers<double>(value);
        const double factor = name == "widths" ? 0.5 : (property.name == "angularVelocities" ? pi / 180 : 1);
        for (double& real : reals) real *= factor;
        type.starts_with("double") || type.find("d[") != std::string_view::npos
            ? add_values<double>(name, reals, width, own)
            : add_values<float>(name, reals, width, own);
        std::vector<StridedView>& components = own.columns[0].components;
        if (type.starts_with("quat")) std::rotate(components.begin(), components.begin() + 1, components.end());
    }
    return own;
}

void add_attribute(const UsdPrims& prims, const UsdNode& node, const UsdaProperty& property, double seconds,
                   PointTable& table) {
    const std::optional<std::string_view> name = column_name_of(node, property.name);
    const UsdaValue* const value = name ? prims.value(&property, seconds) : nullptr;
    if (value == nullptr || value->is_none || property.type == "rel") return;
    const std::string spread = prims.layer().string_in(property.metadata, "interpolation");
    if (spread == "faceVarying" && property.type.starts_with("texCoord")) return;
    if (spread == "faceVarying" || (spread == "uniform" && node.prim->type == "Mesh") ||
        property.type.starts_with("uint64"))
        return table.skipped.push_back("the attribute " + in_quotes(property.name));

    PointTable own = column_of(prims, property, *value, *name);
    if (&property == usd_positions(node)) table.count = own.count;
    const std::vector<std::int32_t> indices = prims.integers(node.find(property.name + ":indices"), seconds);
    std::vector<std::uint32_t> rows(indices.begin(), indices.end());
    if ((rows.empty() ? own.count : rows.size()) == 1 && table.count > 1)
        rows.assign(table.count, rows.empty() ? 0 : std::uint32_t{rows[0]});
    if (std::ranges::any_of(rows, [&](std::uint32_t row) { return row >= own.count; }))
        throw Error("{} has an index past its values", in_quotes(property.name));
    if (!rows.empty()) own.keep_rows(rows);
    if (own.count != table.count) {
        if (own.count == 0 || table.count == 0 || spread == "constant") return;
        throw Error("{} has {} values for {} points", in_quotes(property.name), own.count, table.count);
    }
    table.add(*name, own.columns[0].components).strings = std::move(own.columns[0].strings);
    std::ranges::copy(own.storage, std::back_inserter(table.storage));
}

}  // namespace

const UsdaProperty* usd_positions(const UsdNode& node) {
    return node.find(node.prim->type == "PointInstancer" ? "positions" : "points");
}

PointTable usd_points(const UsdPrims& prims, const UsdNode& node, double seconds) {
    PointTable table;
    const UsdaProperty* const positions = usd_positions(node);
    if (positions != nullptr) add_attribute(prims, node, *positions, seconds, table);
    if (table.columns.empty()) table.add("points", StridedView{}, 3);
    if (table.columns[0].width() != 3 || table.columns[0].strings)
        throw Error("its points do not have three coordinates");
    for (const UsdaProperty& property : node.prim->properties) {
        if (&property != positions) add_attribute(prims, node, property, seconds, table);
    }
    // An instance is its mesh times its radius.
    if (const Column* const scales = table.find_custom("scales", 3)) table.add("radius", {scales->components[0]});
    table.emitter_names = prims.strings(node.find("mote:emitterNames"));
    adopt_standard_names(table, NamingScheme::usd);
    return table;
}

}  // namespace mote
