// Reads the closed polygons of Houdini's JSON geometry as a mesh.

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/meshes/polygons.hpp"
#include "io/points/houdini/bgeo.hpp"
#include "io/points/houdini/geo_tree.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

/// Returns a list's numbers as indices, whether or not the tree holds them as bulk data.
std::vector<std::int32_t> indices_in(const GeoValue& list) {
    std::vector<std::int32_t> values(list.number_count());
    list.numbers().load<std::int32_t>(0, values);
    for (const GeoValue& item : list.items) values.push_back(StridedView::of(&item.number).at<std::int32_t>(0));
    return values;
}

/// Lists the faces by Houdini's vertices, which are their corners. Binary files abbreviate the names of a run's fields.
class PrimitiveReader {
public:
    explicit PrimitiveReader(std::size_t corners) : corners_(corners) {}

    Polygons read(const GeoValue& primitives) {
        for (const GeoValue& primitive : primitives.items) {
            if (primitive.items.size() != 2) throw Error("has a primitive without a type and fields");
            const GeoValue& header = primitive.items[0];
            const std::string_view type = header.at("type").text;
            if (type == "Polygon_run" || type == "p_r") {
                add_polygon_run(primitive.items[1]);
            } else if (type == "run") {
                add_run(header, primitive.items[1]);
            } else {
                add(type, [&](std::string_view key) { return primitive.items[1].find(key); });
            }
        }
        return std::move(faces_);
    }

private:
    using FieldOf = std::function<const GeoValue*(std::string_view)>;

    void add_face(std::span<const std::int32_t> corners) {
        faces_.counts.push_back(static_cast<std::int32_t>(corners.size()));
        faces_.indices.insert(faces_.indices.end(), corners.begin(), corners.end());
    }

    /// Each of a run's faces has the next few vertices. Their sizes are listed, or come as pairs of a size and a count.
    void add_polygon_run(const GeoValue& fields) {
        const auto field = [&](std::string_view key, std::string_view short_key) {
            return fields.find(key) != nullptr ? fields.find(key) : fields.find(short_key);
        };
        const GeoValue* const start = field("startvertex", "s_v");
        const GeoValue* const pairs = field("nvertices_rle", "r_v");
        const GeoValue* const sizes = pairs != nullptr ? pairs : field("nvertices", "n_v");
        if (start == nullptr || sizes == nullptr ||
            !(start->number >= 0 && start->number <= static_cast<double>(corners_)))
            throw Error("has a run of polygons without their vertices");
        auto next = static_cast<std::size_t>(start->number);
        const std::vector<std::int32_t> list = indices_in(*sizes);
        const std::size_t step = pairs != nullptr ? 2 : 1;
        for (std::size_t i = 0; i + step <= list.size(); i += step) {
            const auto size = static_cast<std::size_t>(list[i]);
            for (std::int32_t left = pairs != nullptr ? list[i + 1] : 1; left > 0 && size > 0; --left) {
                if (size > corners_ - next || faces_.indices.size() > 8 * corners_)
                    throw Error("has polygons with more than its {} vertices", corners_);
                faces_.counts.push_back(list[i]);
                for (std::size_t k = 0; k < size; ++k) faces_.indices.push_back(static_cast<std::int32_t>(next++));
            }
        }
    }

    /// An older run lists the fields that differ between its primitives, and holds the others once.
    void add_run(const GeoValue& header, const GeoValue& rows) {
        const std::vector<GeoValue>& varying = header.at("varyingfields").items;
        for (const GeoValue& row : rows.items) {
            add(header.at("runtype").text, [&](std::string_view key) {
                const auto place =
                    static_cast<std::size_t>(std::ranges::find(varying, key, &GeoValue::text) - varying.begin());
                return place < min(varying.size(), row.items.size()) ? &row.items[place]
                                                                     : header.at("uniformfields").find(key);
            });
        }
    }

    /// A soup lists the sizes of its faces, how many in a row have each, and their corners.
    void add_soup(const GeoValue& info) {
        if (info.items.size() != 3) throw Error("has a polygon soup without its faces");
        const std::vector<std::int32_t> sizes = indices_in(info.items[0]);
        const std::vector<std::int32_t> repeats = indices_in(info.items[1]);
        const std::vector<std::int32_t> corners = indices_in(info.items[2]);
        std::span<const std::int32_t> rest = corners;
        for (std::size_t i = 0; i < min(sizes.size(), repeats.size()); ++i) {
            for (std::int32_t left = repeats[i]; left > 0 && sizes[i] > 0; --left) {
                if (sizes[i] > std::ssize(rest)) throw Error("has a polygon soup with too few corners");
                add_face(rest.first(sizes[i]));
                rest = rest.subspan(sizes[i]);
            }
        }
    }

    void add(std::string_view type, const FieldOf& field) {
        constexpr auto no_surfaces = std::to_array<std::string_view>(
            {"PolygonCurve_run", "c_r", "Part", "Volume", "VDB", "BezierCurve", "NURBCurve"});
        if (std::ranges::count(no_surfaces, type) > 0) return;
        const GeoValue* const vertices = field("vertex");
        if ((type != "Poly" && type != "PolySoup") || vertices == nullptr)
            throw Error("has primitives of the type {}; unpack them and convert them to polygons in Houdini",
                        in_quotes(type));
        if (const GeoValue* const info = field("polyinfo")) return add_soup(*info);
        if (const GeoValue* const closed = field("closed"); closed != nullptr && closed->number != 0)
            add_face(indices_in(*vertices));
    }

    std::size_t corners_;
    Polygons faces_{{}, {}, {}, true};
};

/// Returns two numbers for each row of a table's `uv`, or none.
std::vector<double> uvs_in(const PointTable& table) {
    const auto uv = std::ranges::find(table.columns, "uv", &Column::name);
    std::vector<double> numbers;
    for (std::size_t row = 0; uv != table.columns.end() && uv->width() >= 2 && row < table.count; ++row)
        numbers.insert(numbers.end(), {uv->components[0].at(row), uv->components[1].at(row)});
    return numbers;
}

TriangleMesh mesh_of_geo(std::string_view bytes) {
    const FileFormat format = sniff_format(bytes.substr(0, sniff_bytes));
    if (format == FileFormat::classic_bgeo)
        throw Error("is classic bgeo, whose polygons mote does not read; save it as .bgeo.sc");
    if (format != FileFormat::houdini_json) throw not_a_cache_error(bytes);
    const PointTable points = parse_houdini_json(bytes);
    const GeoTree tree(bytes, GeoTree::Parts::polygons);
    const std::vector<std::int32_t> point_of = indices_in(tree.root().at("topology").at("pointref").at("indices"));
    Polygons faces = PrimitiveReader(point_of.size()).read(tree.root().at("primitives"));

    PointTable corners;
    corners.count = point_of.size();
    add_geo_attributes(tree.root().at("attributes").find("vertexattributes"), bytes.size(), corners);
    faces.set_uvs(uvs_in(corners), 2, {}, true);
    for (std::int32_t& index : faces.indices) {
        if (static_cast<std::size_t>(index) >= point_of.size())
            throw Error("a polygon names vertex {}, but there are only {}", index, point_of.size());
        index = point_of[index];
    }
    if (faces.uvs.empty()) faces.set_uvs(uvs_in(points), 2, {}, true);

    const Column* const position = points.find("position");
    std::vector<Vec3> vertices(position != nullptr ? points.count : 0);
    for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i] = position->vector_at(i);
    TriangleMesh mesh;
    faces.add_to(mesh, vertices);
    return mesh;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): all mesh parsers have one signature.
TriangleMesh parse_houdini_mesh(std::string bytes, std::string_view name) {
    return with_error_prefix(name, [&] { return mesh_of_geo(unpacked(SharedBytes::copy_of(bytes)).view()); });
}

}  // namespace mote
