#include "io/ply_reader.hpp"

#include <algorithm>
#include <cstring>

#include "core/color.hpp"
#include "core/math.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"

namespace mote {
namespace {

struct NumberType {
    std::string_view name, alias;
    std::size_t size;
    double (*decode)(const char* bytes);
    double largest;  // 0 for a float.
};

template <class T>
constexpr NumberType number_type(std::string_view name, std::string_view alias) {
    const auto decode = [](const char* bytes) {
        T value{};
        std::memcpy(&value, bytes, sizeof value);
        return static_cast<double>(value);
    };
    return {name, alias, sizeof(T), decode,
            std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 0};
}

constexpr std::array number_types{
    number_type<std::int8_t>("char", "int8"),    number_type<std::uint8_t>("uchar", "uint8"),
    number_type<std::int16_t>("short", "int16"), number_type<std::uint16_t>("ushort", "uint16"),
    number_type<std::int32_t>("int", "int32"),   number_type<std::uint32_t>("uint", "uint32"),
    number_type<float>("float", "float32"),      number_type<double>("double", "float64")};

struct Property {
    std::string name;
    const NumberType* type;
    const NumberType* count_type;  // Null unless it is a list.
    std::vector<double> values{};  // A list's length stands before its items.
};

struct Element {
    std::string name;
    std::size_t count;
    std::vector<Property> properties{};
};

class PlyFile {
public:
    PlyFile(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {
        read_header();
        for (Element& element : elements_) read_rows(element);
    }

    /// Null if there is none.
    const Property* find(std::string_view element_name, std::string_view property_name, bool is_list = false) const {
        for (const Element& element : elements_) {
            for (const Property& property : element.properties) {
                if (element.name == element_name && property.name == property_name &&
                    is_list == (property.count_type != nullptr))
                    return &property;
            }
        }
        return nullptr;
    }

    /// Empty unless the vertices have all three.
    std::vector<Vec3> vectors(std::string_view x, std::string_view y, std::string_view z) const {
        const std::array columns{find("vertex", x), find("vertex", y), find("vertex", z)};
        std::vector<Vec3> found;
        if (std::ranges::count(columns, nullptr) > 0) return found;
        for (std::size_t i = 0;
             i < std::min({columns[0]->values.size(), columns[1]->values.size(), columns[2]->values.size()}); ++i) {
            const Vec3& vector =
                found.emplace_back(Vec3{columns[0]->values[i], columns[1]->values[i], columns[2]->values[i]});
            if (!is_finite(vector.as<float>()))
                throw Error("{}: the {}, {} or {} of vertex {} is not finite", name_, x, y, z, i);
        }
        return found;
    }

private:
    const NumberType* type_named(std::string_view word) const {
        const auto* const found = std::ranges::find_if(
            number_types, [&](const NumberType& type) { return word == type.name || word == type.alias; });
        if (found == number_types.end()) throw Error("{}: '{}' is not a PLY number type", name_, word.substr(0, 40));
        return found;
    }

    void read_header() {
        if (trimmed(take_line(rest_)) != "ply") throw Error("{}: is not a PLY file", name_);
        for (std::size_t line_number = 2; !rest_.empty(); ++line_number) {
            std::string_view line = trimmed(take_line(rest_));
            const std::string_view keyword = take_word(line);
            const std::string_view first = take_word(line);
            if (keyword == "format") format_ = first;
            if (keyword == "element") {
                const double count = parse_number(take_word(line)).value_or(-1);
                if (count < 0 || count > 2e9)
                    throw Error("{}:{}: an element needs a count of at most 2e9", name_, line_number);
                elements_.push_back({std::string(first), static_cast<std::size_t>(count)});
            } else if (keyword == "property") {
                if (elements_.empty()) throw Error("{}:{}: a property comes before any element", name_, line_number);
                const NumberType* const count_type = first == "list" ? type_named(take_word(line)) : nullptr;
                const NumberType* const type = type_named(count_type != nullptr ? take_word(line) : first);
                elements_.back().properties.push_back({std::string(take_word(line)), type, count_type});
            } else if (keyword == "end_header") {
                if (format_ == "ascii" || format_ == "binary_little_endian" || format_ == "binary_big_endian") return;
                throw Error("{}: '{}' is not a PLY format", name_, format_.substr(0, 40));
            }
        }
        throw Error("{}: is truncated: its header does not end", name_);
    }

    double take_number(const NumberType& type) {
        if (format_ == "ascii") {
            rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
            const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n"));
            if (word.empty()) throw Error("{}: is truncated", name_);
            rest_.remove_prefix(word.size());
            return parse_number(word).value_or(std::numeric_limits<double>::quiet_NaN());
        }
        if (rest_.size() < type.size) throw Error("{}: is truncated", name_);
        std::array<char, 8> bytes{};
        std::memcpy(bytes.data(), rest_.data(), type.size);
        if (format_ == "binary_big_endian") std::reverse(bytes.data(), bytes.data() + type.size);
        rest_.remove_prefix(type.size);
        return type.decode(bytes.data());
    }

    // Nothing is reserved for a count, so memory follows the bytes that are really there.
    void read_rows(Element& element) {
        for (std::size_t row = 0; row < element.count && !element.properties.empty(); ++row) {
            for (Property& property : element.properties) {
                const double length = property.count_type != nullptr
                                          ? property.values.emplace_back(take_number(*property.count_type))
                                          : 1;
                if (!(length >= 0 && length <= 1e9))
                    throw Error("{}: {} {} has a list with no valid length", name_, element.name, row);
                for (auto i = static_cast<std::size_t>(length); i > 0; --i)
                    property.values.push_back(take_number(*property.type));
            }
        }
    }

    std::string_view rest_;
    std::string_view name_;
    std::string_view format_;
    std::vector<Element> elements_;
};

/// Only painting needs them, so a mesh whose UVs are broken just has none.
std::vector<Uv> uvs_of(const PlyFile& file) {
    std::vector<Uv> uvs;
    for (const auto& [u_name, v_name] :
         {std::pair("s", "t"), std::pair("u", "v"), std::pair("texture_u", "texture_v")}) {
        const Property* const u = file.find("vertex", u_name);
        const Property* const v = file.find("vertex", v_name);
        if (u == nullptr || v == nullptr || !uvs.empty()) continue;
        for (std::size_t i = 0; i < lesser(u->values.size(), v->values.size()); ++i) {
            if (!(std::abs(u->values[i]) + std::abs(v->values[i]) <= 1e6)) return {};
            uvs.push_back({static_cast<float>(u->values[i]), static_cast<float>(v->values[i])});
        }
    }
    return uvs;
}

void store(const std::vector<Vec3>& vectors, Buffer<Vec3f>& column) {
    for (const Vec3& vector : vectors) column.push_back(vector.as<float>());
}

}  // namespace

TriangleMesh parse_ply_mesh(
    std::string bytes, std::string_view name) {  // NOLINT(performance-unnecessary-value-param): as the other formats.
    const PlyFile file(bytes, name);
    TriangleMesh mesh{file.vectors("x", "y", "z"), {}};
    const Property* faces = file.find("face", "vertex_indices", true);
    if (faces == nullptr) faces = file.find("face", "vertex_index", true);
    const std::vector<Uv> uvs = uvs_of(file);
    std::vector<std::uint32_t> corners;
    for (std::size_t at = 0, face = 0; faces != nullptr && at < faces->values.size();
         at += corners.size() + 1, ++face) {
        corners.clear();
        for (const double index :
             std::span(faces->values).subspan(at + 1, static_cast<std::size_t>(faces->values[at]))) {
            if (!(index >= 0 && index < static_cast<double>(mesh.vertices.size()))) {
                throw Error("{}: face {} names vertex {}, but there are only {}", name, face, index,
                            mesh.vertices.size());
            }
            corners.push_back(static_cast<std::uint32_t>(index));
        }
        if (corners.size() > TriangleMesh::most_corners)
            throw Error("{}: face {} has more than {} corners", name, face, TriangleMesh::most_corners);
        std::vector<Uv> corner_uvs;
        for (std::size_t i = 0; i < corners.size() && uvs.size() == mesh.vertices.size(); ++i)
            corner_uvs.push_back(uvs[corners[i]]);
        mesh.add_polygon(corners, corner_uvs);
    }
    return mesh;
}

Frame read_ply_points(const std::filesystem::path& path) {
    const std::string name = path.string();
    const std::string bytes = read_file(path);
    const PlyFile file(bytes, name);
    Frame frame;
    store(file.vectors("x", "y", "z"), frame.position);
    frame.count = frame.position.size();
    store(file.vectors("vx", "vy", "vz"), frame.velocity);
    for (const Vec3& radius : file.vectors("radius", "radius", "radius"))
        frame.radius.push_back(static_cast<float>(greater(radius.x, 0.0)));

    const Property* const red = file.find("vertex", "red");
    for (Vec3 color : file.vectors("red", "green", "blue")) {
        for (int channel = 0; channel < 3 && red->type->largest > 0; ++channel)
            color[channel] = srgb_to_linear(color[channel] / red->type->largest);
        frame.color.push_back(max(color, Vec3{}).as<float>());
    }
    for (const std::size_t size : {frame.velocity.size(), frame.radius.size(), frame.color.size()}) {
        if (size != 0 && size != frame.count) throw Error("{}: its vertices lack x, y or z", name);
    }
    return frame;
}

}  // namespace mote
