#include "io/meshes/ply_file.hpp"

#include <algorithm>
#include <array>

#include "core/runtime/text.hpp"
#include "io/files/byte_reader.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

ScalarType ply_type_named(std::string_view word) {
    constexpr auto old_names = std::to_array<std::string_view>(
        {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"});
    const auto* const found = std::ranges::find(old_names, word);
    if (found != old_names.end()) return static_cast<ScalarType>(found - old_names.begin());
    if (const std::optional<ScalarType> type = scalar_named(word)) return *type;
    throw Error("{} is not a PLY number type", in_quotes(word));
}

class PlyBodyReader {
public:
    explicit PlyBodyReader(const PlyFile& file)
        : is_text_(file.format == "ascii"), text_(file.body), bytes_(file.body, file.format == "binary_big_endian") {}

    void read(PlyFile::Element& element) {
        std::size_t least_row = 0;
        bool has_lists = false;
        for (const PlyFile::Property& property : element.properties) {
            least_row += is_text_ ? 2 : size_of(property.count_type.value_or(property.type));
            has_lists = has_lists || property.count_type;
        }
        if (least_row == 0) return;
        const std::size_t room = (is_text_ ? text_.size() + 1 : bytes_.rest().size()) / least_row;
        if (element.count > room)
            throw Error("is truncated: it declares {} of {}, but has room for {}", element.count,
                        in_quotes(element.name), room);
        if (is_text_ || has_lists) return parse_rows(element);

        const char* place = bytes_.take_bytes(element.count, least_row).data();
        for (PlyFile::Property& property : element.properties) {
            property.numbers = {place, least_row, property.type, bytes_.is_big_endian()};
            place += element.count > 0 ? size_of(property.type) : 0;
        }
    }

private:
    double take_number(ScalarType type) {
        if (!is_text_)
            return StridedView{bytes_.take_bytes(size_of(type)).data(), 0, type, bytes_.is_big_endian()}.at(0);
        const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
        const auto* const begin = std::ranges::find_if_not(text_, is_space);
        const auto* const end = std::find_if(begin, text_.end(), is_space);
        if (begin == end) throw Error("is truncated");
        text_ = {end, text_.end()};
        // C libraries spell NaN in many ways, and a mesh is still good with such normals.
        return parse_stored_number({begin, end}).value_or(std::numeric_limits<double>::quiet_NaN());
    }

    void parse_rows(PlyFile::Element& element) {
        for (std::size_t row = 0; row < element.count; ++row) {
            for (PlyFile::Property& property : element.properties) {
                const double length =
                    property.count_type ? property.parsed.emplace_back(take_number(*property.count_type)) : 1;
                if (!(length >= 0 && length <= 1e9))
                    throw Error("{} {} has a list with no valid length", printable(element.name), row);
                for (auto i = static_cast<std::size_t>(length); i > 0; --i)
                    property.parsed.push_back(take_number(property.type));
            }
        }
        for (PlyFile::Property& property : element.properties)
            property.numbers = StridedView::of(property.parsed.data());
    }

    bool is_text_;
    std::string_view text_;
    ByteReader bytes_;
};

}  // namespace

PlyFile::PlyFile(std::string_view bytes) : body(bytes) {
    if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
    if (trimmed(take_line(body)) != "ply") throw Error("is not a PLY file");
    for (std::size_t line_number = 2; !body.empty(); ++line_number) {
        std::string_view line = trimmed(take_line(body));
        const std::string_view keyword = take_word(line);
        if (keyword == "comment") comments.push_back(trimmed(line));
        const std::string_view first = take_word(line);
        if (keyword == "format") format = first;
        if (keyword == "element") {
            const double count = parse_number(take_word(line)).value_or(-1);
            if (count < 0 || count > 2e9) throw Error("line {}: an element needs a count of at most 2e9", line_number);
            elements.push_back({first, static_cast<std::size_t>(count)});
        } else if (keyword == "property" && !body.empty()) {
            if (elements.empty()) throw Error("line {}: a property comes before any element", line_number);
            const auto count_type = first == "list" ? std::optional(ply_type_named(take_word(line))) : std::nullopt;
            const ScalarType type = ply_type_named(count_type ? take_word(line) : first);
            elements.back().properties.push_back({take_word(line), type, count_type});
        } else if (keyword == "end_header") {
            if (format == "ascii" || format == "binary_little_endian" || format == "binary_big_endian") return;
            throw Error("{} is not a PLY format", in_quotes(format));
        }
    }
    throw Error("is truncated: its header does not end");
}

void PlyFile::read_body() {
    PlyBodyReader reader(*this);
    for (Element& element : elements) reader.read(element);
}

const PlyFile::Element* PlyFile::find(std::string_view element_name) const {
    const auto found = std::ranges::find(elements, element_name, &Element::name);
    return found == elements.end() ? nullptr : &*found;
}

const PlyFile::Property* PlyFile::Element::find(std::string_view property_name, bool is_list) const {
    const auto found = std::ranges::find_if(properties, [&](const Property& property) {
        return property.name == property_name && property.count_type.has_value() == is_list;
    });
    return found == properties.end() ? nullptr : &*found;
}

bool PlyFile::is_mesh() const {
    const Element* const faces = find("face");
    const Element* const vertices = find("vertex");
    const Element* const strips = find("tristrips");
    if (strips != nullptr && strips->count > 0) return true;
    return faces != nullptr && (faces->count > 0 || vertices == nullptr || vertices->count == 0);
}

}  // namespace mote
