#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/ply_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

std::string percent_decoded(std::string_view text) {
    std::string name;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::string_view digits = text.substr(i + 1, 2);
        unsigned char byte = 0;
        const bool is_escape = text[i] == '%' && digits.size() == 2 &&
                               std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
        name += is_escape ? static_cast<char>(byte) : text[i];
        i += is_escape ? 2 : 0;
    }
    return name;
}

void read_comments(const PlyFile& file, PointTable& table) {
    for (std::string_view comment : file.comments) {
        const std::string_view key = take_word(comment);
        const std::optional<double> number = parse_number(take_word(comment));
        if (!number) continue;
        if (key == "frame") table.set_frame(*number);
        if (key == "fps") table.set_fps(*number);
        if (key == "emitter") table.add_emitter_name(*number, percent_decoded(take_word(comment)));
    }
}

/// Parsed values are doubles; this gives them the type that the header declares, if they fit it.
StridedView as_declared(const PlyFile::Property& property, PointTable& table) {
    if (property.numbers.type == property.type) return property.numbers;
    if (!is_integer(property.type)) return table.copy_as<float>(property.numbers);
    const double beyond = std::ldexp(1.0, static_cast<int>(8 * size_of(property.type)) - 1);
    const double lowest = name_of(property.type).starts_with('u') ? 0 : -beyond;
    const auto fits = [&](double value) {
        return value == std::floor(value) && value >= lowest && value < lowest + 2 * beyond && value < 0x1p63;
    };
    if (!std::ranges::all_of(property.parsed, fits)) return property.numbers;
    // A little-endian integer begins with its value in any smaller type that holds it.
    StridedView integers = table.copy_as<std::int64_t>(property.numbers);
    integers.type = property.type;
    return integers;
}

}  // namespace

PointTable parse_ply_points(std::string_view bytes) {
    const auto file = std::make_shared<PlyFile>(bytes);
    file->read_body();
    PointTable table;
    table.storage.push_back(file);
    table.format = file->format == "ascii" ? "text PLY" : "binary PLY";
    read_comments(*file, table);

    const PlyFile::Element* const vertices = file->find("vertex");
    if (vertices == nullptr) throw Error("has no 'vertex' element");
    table.count = vertices->count;
    for (const PlyFile::Property& property : vertices->properties) {
        if (property.count_type) {
            table.skipped.push_back(fmt::format("the list property {}", in_quotes(property.name)));
        } else {
            table.add(property.name, {as_declared(property, table)});
        }
    }
    for (const PlyFile::Element& element : file->elements) {
        if (&element != vertices && element.count > 0)
            table.skipped.push_back(fmt::format("the element {}", in_quotes(element.name)));
    }
    adopt_standard_names(table, NamingScheme::flat);
    decode_integer_colors(table);
    return table;
}

}  // namespace mote
