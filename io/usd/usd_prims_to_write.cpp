// Describes points, meshes and instances as the prims that USD has for them.

#include <algorithm>

#include "core/geometry/mesh/smooth_normals.hpp"
#include "core/particles/attributes.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/usd/usd_writer.hpp"

namespace mote {
namespace {

constexpr FormatCapabilities usd_capabilities{.format = "USD", .naming = NamingScheme::usd};
constexpr std::string_view polygons_only = "    uniform token subdivisionScheme = \"none\"\n";

std::string type_of(const StoredColumn& stored, bool is_tuple) {
    if (stored.column->strings) return "string";
    if ((stored.column->is_standard && stored.name == "ids") || stored.type == ScalarType::int64) return "int64";
    if (stored.column->is_standard && is_tuple) {
        if (stored.name == "points") return "point3f";
        return stored.name == "velocities" ? "vector3f" : (stored.name == "normals" ? "normal3f" : "color3f");
    }
    const std::string scalar =
        is_integer(stored.type) ? "int" : (stored.type == ScalarType::float32 ? "float" : "double");
    return is_tuple ? scalar + std::to_string(stored.components.size()) : scalar;
}

std::vector<UsdArray> point_arrays(const PointTable& source, const WarningHandler& warn) {
    const auto table = std::make_shared<const PointTable>(source);
    std::vector<UsdArray> arrays;
    for (const StoredColumn& stored : stored_columns_for(*table, usd_capabilities, warn)) {
        const std::size_t width = stored.components.size();
        const bool is_tuple = width > 1 && width <= 4 && stored.type != ScalarType::int64 && !stored.column->strings;
        const std::string name = stored.column->is_standard ? stored.name : "primvars:" + stored.name;
        const bool has_interpolation = name.starts_with("primvars:") || name == "widths" || name == "normals";
        arrays.push_back(
            {table, stored, type_of(stored, is_tuple), name, is_tuple ? width : 1, has_interpolation ? "vertex" : ""});
    }
    return arrays;
}

/// Describes the one column of a table.
UsdArray array_of(const AttributeTable& source, std::string type, std::string name, std::string interpolation = "") {
    const auto table = std::make_shared<const AttributeTable>(source);
    const Column& column = table->columns[0];
    return {table,           {name, column.components[0].type, column.components, &column},
            std::move(type), std::move(name),
            column.width(),  std::move(interpolation)};
}

/// Returns a table of one column, whose rows are the arrays that `row_of` gives.
template <class RowOf>
AttributeTable table_of_rows(std::size_t count, RowOf row_of) {
    using Row = decltype(row_of(count));
    AttributeTable table;
    table.count = count;
    const auto values = table.allocate<typename Row::value_type>(std::tuple_size_v<Row>);
    for (std::size_t i = 0; i < count; ++i) std::ranges::copy(row_of(i), &values[i * std::tuple_size_v<Row>]);
    table.add("values", StridedView::of(values.data(), std::tuple_size_v<Row>), std::tuple_size_v<Row>);
    return table;
}

std::array<float, 3> floats_of(const Vec3& vector) { return std::bit_cast<std::array<float, 3>>(vector.as<float>()); }

void add_faces(const ShadedMesh& mesh, bool has_uvs, UsdPrimToWrite& prim) {
    const FaceTables faces(mesh, false);
    prim.arrays.push_back(array_of(faces.counts, "int", "faceVertexCounts"));
    prim.arrays.push_back(array_of(faces.indices, "int", "faceVertexIndices"));
    if (has_uvs) prim.arrays.push_back(array_of(faces.uvs, "texCoord2f", "primvars:st", "faceVarying"));
}

/// Returns bounds that hold a ball of `reach` radii round each point.
Bounds padded_bounds(const PointTable& table, double reach) {
    double largest_radius = 0;
    if (const Column* const radius = table.find("radius")) {
        table.for_each_window({.only_column = "radius"}, [&](const PointTable::Window& window) {
            for (std::size_t row = 0; row < window.rows; ++row)
                largest_radius = max(radius->components[0].at(row), largest_radius);
        });
    }
    return bounds_of(table).padded(largest_radius * reach);
}

std::string emitter_names_of(const PointTable& table) {
    if (table.emitter_names.empty()) return "";
    std::string list;
    for (const std::string& name : table.emitter_names) list += (list.empty() ? "" : ", ") + usd_string(name);
    return fmt::format("    custom uniform string[] mote:emitterNames = [{}]\n", list);
}

UsdPrimToWrite prototype_prim(const UsdPrototype& prototype, std::size_t index) {
    const TriangleMesh& mesh = prototype.mesh;
    UsdPrimToWrite prim{
        "Mesh", fmt::format("mesh{}", index), std::string(polygons_only), Bounds{}, {}, !prototype.deforms};
    for (const Vec3& vertex : mesh.vertices) prim.extent->add(vertex);
    prim.arrays.push_back(
        array_of(table_of_rows(mesh.vertices.size(), [&](std::size_t i) { return floats_of(mesh.vertices[i]); }),
                 "point3f", "points"));
    const Buffer<CornerNormals> normals = smooth_normals(mesh.vertices, mesh.triangles, mesh_crease_cosine);
    prim.arrays.push_back(array_of(
        table_of_rows(3 * normals.size(), [&](std::size_t i) { return floats_of(normals[i / 3][i % 3].as<double>()); }),
        "normal3f", "normals", "faceVarying"));
    add_faces({{}, mesh.triangles, mesh.uvs}, !mesh.uvs.empty(), prim);
    return prim;
}

}  // namespace

UsdPrimToWrite usd_particles(const PointTable& table, const WarningHandler& warn) {
    return {"Points", "particles", emitter_names_of(table), padded_bounds(table, 1), point_arrays(table, warn)};
}

UsdPrimToWrite usd_mesh(const ShadedMesh& mesh, bool has_uvs, const WarningHandler& warn) {
    const PointTable vertices = vertex_table(mesh);
    UsdPrimToWrite prim{"Mesh", "mesh", std::string(polygons_only), bounds_of(vertices), point_arrays(vertices, warn)};
    add_faces(mesh, has_uvs, prim);
    return prim;
}

UsdPrimToWrite usd_instancer(const PointTable& table, std::span<const Quaternion> orientations,
                             std::span<const std::int32_t> choices, std::span<const UsdPrototype> prototypes,
                             const WarningHandler& warn) {
    UsdPrimToWrite scope{"Scope", "prototypes"};
    std::string paths;
    double reach = 0;
    for (std::size_t i = 0; i < prototypes.size(); ++i) {
        paths += fmt::format("{}</instances/prototypes/{}>", i > 0 ? ", " : "",
                             scope.children.emplace_back(prototype_prim(prototypes[i], i)).name);
        for (const Vec3& vertex : prototypes[i].mesh.vertices) reach = max(reach, length(vertex));
    }
    PointTable plain = table;
    std::erase_if(plain.columns, [](const Column& column) {
        return column.is_standard ? column.name == "radius"
                                  : column.name == orient_column || column.name == angular_velocity_column;
    });
    UsdPrimToWrite prim{"PointInstancer", "instances",
                        fmt::format("{}    rel prototypes = [{}]\n", emitter_names_of(table), paths),
                        padded_bounds(table, reach), point_arrays(plain, warn)};
    prim.arrays[0].name = "positions";
    const auto add = [&](const char* type, const char* name, auto row_of) {
        prim.arrays.push_back(array_of(table_of_rows(table.count, row_of), type, name));
    };
    const auto orientation_of = [&](std::size_t row) {
        const auto [x, y, z] = floats_of(orientations[row].vector);
        return std::array{static_cast<float>(orientations[row].scalar), x, y, z};
    };
    add("int", "protoIndices", [&](std::size_t row) { return std::array{choices[row]}; });
    // Programs older than USD 24 know only the orientations in half precision.
    add("quath", "orientations", orientation_of);
    add("quatf", "orientationsf", orientation_of);
    add("float3", "scales", [radius = table.find("radius")](std::size_t row) {
        return floats_of(Vec3::all(radius->components[0].at(row)));
    });
    if (const Column* const spin = table.find_angular_velocity())
        add("vector3f", "angularVelocities",
            [&](std::size_t row) { return floats_of(spin->vector_at(row) * (180 / pi)); });
    prim.children.push_back(std::move(scope));
    return prim;
}

}  // namespace mote
