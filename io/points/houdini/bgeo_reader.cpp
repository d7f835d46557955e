// Reads Houdini's classic binary geometry, version 5.

#include <fmt/core.h>

#include "core/runtime/text.hpp"
#include "io/files/byte_reader.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/houdini/bgeo.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

std::size_t take_bgeo_count(ByteReader& in) {
    const auto count = in.take<std::int32_t>();
    if (count < 0) throw Error("has a negative count, {}", count);
    return static_cast<std::size_t>(count);
}

/// Reads a length, which is stored in 16 bits, or as −1 followed by 32 bits.
std::size_t take_bgeo_length(ByteReader& in) {
    const auto length = in.take<std::uint16_t>();
    return length == 0xFFFF ? take_bgeo_count(in) : length;
}

std::string_view take_bgeo_string(ByteReader& in) { return in.take_bytes(take_bgeo_length(in)); }

struct BgeoAttribute {
    std::string_view name;
    std::size_t width;
    ScalarType type;
    std::optional<std::vector<std::string>> strings{};
};

std::vector<BgeoAttribute> take_definitions(ByteReader& in, std::size_t count) {
    std::vector<BgeoAttribute> attributes;
    while (attributes.size() < count) {
        const std::string_view name = take_bgeo_string(in);
        const std::size_t width = take_bgeo_length(in);
        // The upper 16 bits, which tell a normal from a vector and so on, are ignored.
        const auto kind = static_cast<BgeoAttributeType>(in.take<std::uint32_t>() & 0xFFFFU);
        const bool is_float = kind == BgeoAttributeType::real || kind == BgeoAttributeType::vector;
        BgeoAttribute& attribute =
            attributes.emplace_back(BgeoAttribute{name, width, is_float ? ScalarType::float32 : ScalarType::int32});
        if (kind == BgeoAttributeType::text) {
            attribute.strings.emplace();
            for (std::size_t left = take_bgeo_count(in); left > 0; --left)
                attribute.strings->emplace_back(take_bgeo_string(in));
        } else if (is_float || kind == BgeoAttributeType::integer) {
            in.take_bytes(width, 4);  // Skips the attribute's default value.
        } else {
            throw Error("attribute {} is of type {}, which mote does not read; delete it, or save as JSON .bgeo",
                        in_quotes(name), static_cast<int>(kind));
        }
    }
    return attributes;
}

/// Adds the attributes' values to `table`. In rows of points, the first `offset` bytes hold the position.
void take_values(ByteReader& in, std::vector<BgeoAttribute> attributes, std::size_t offset, PointTable& table) {
    std::size_t row_bytes = offset;
    for (const BgeoAttribute& attribute : attributes) row_bytes += 4 * attribute.width;
    const char* const rows = in.take_rows(table.count, row_bytes).data();
    if (offset > 0) table.add("P", {rows, row_bytes, ScalarType::float32, true}, 3);
    for (BgeoAttribute& attribute : attributes) {
        const StridedView first{table.count > 0 ? rows + offset : rows, row_bytes, attribute.type, true};
        if (attribute.width > 0)
            table.add(attribute.name, first, attribute.width).strings = std::move(attribute.strings);
        offset += 4 * attribute.width;
    }
}

}  // namespace

void apply_detail_attributes(const PointTable& details, PointTable& table) {
    for (const Column& detail : details.columns) {
        if (detail.name == "fps" && !detail.strings) {
            table.set_fps(as_decimal(detail.components[0].at<float>(0)));
        } else if (detail.name == "frame" && !detail.strings) {
            table.set_frame(detail.components[0].at(0));
        } else if (detail.name == "emitter_names" && detail.strings) {
            for (std::size_t i = 0; i < detail.width(); ++i) table.emitter_names.emplace_back(detail.string_at(0, i));
        } else if (detail.name != "varmap") {
            table.skipped.push_back(fmt::format("the detail attribute {}", in_quotes(detail.name)));
        }
    }
}

PointTable parse_classic_bgeo(std::string_view bytes) {
    ByteReader in(bytes, true);
    in.take_bytes(5);
    if (const auto version = in.take<std::int32_t>(); version != 5)
        throw Error("is classic bgeo of version {}, and mote reads 5; save it again from Houdini", version);
    std::array<std::size_t, 8> counts{};
    for (std::size_t& count : counts) count = take_bgeo_count(in);
    const auto [points, primitives, point_groups, primitive_groups, point_attributes, vertex_attributes,
                primitive_attributes, detail_attributes] = counts;

    PointTable table;
    table.format = "classic bgeo";
    table.count = points;
    take_values(in, take_definitions(in, point_attributes), 16, table);
    // Details come after the primitives, whose many kinds have no lengths to skip them by.
    if (primitives == 0) {
        take_definitions(in, vertex_attributes + primitive_attributes);
        PointTable details;
        details.count = 1;
        take_values(in, take_definitions(in, detail_attributes), 0, details);
        apply_detail_attributes(details, table);
    } else {
        table.skipped.emplace_back("its primitives");
    }
    if (point_groups + primitive_groups > 0) table.skipped.emplace_back("its groups");
    if (in.rest().size() < 2 || !in.rest().ends_with('\xff')) throw Error("is truncated");
    adopt_standard_names(table, NamingScheme::houdini);
    return table;
}

}  // namespace mote
