#include "io/meshes/mesh_writer.hpp"

#include <fmt/format.h>

#include "core/runtime/byte_order.hpp"
#include "io/alembic/alembic_writer.hpp"
#include "io/points/writers.hpp"
#include "io/usd/usd_writer.hpp"

namespace mote {
namespace {

/// Writes a file from front to back, a megabyte at a time.
class BufferedWriter {
public:
    explicit BufferedWriter(StagedFile& file) : file_(file) {}

    template <class... Values>
    void print(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(waiting_), format, std::forward<Values>(values)...);
        flush_above(1 << 20);
    }
    template <class T>
    void store(const T& value) {
        append_little_endian(waiting_, value);
        flush_above(1 << 20);
    }
    void flush_above(std::size_t bytes) {
        if (waiting_.size() <= bytes) return;
        file_.append(waiting_);
        waiting_.clear();
    }

private:
    StagedFile& file_;
    std::string waiting_;
};

}  // namespace

void write_ply(const ShadedMesh& mesh, StagedFile& file, const WarningHandler& warn) {
    PointTable attributes;
    static_cast<AttributeTable&>(attributes) = mesh.attributes;
    const std::vector<StoredColumn> stored_columns = stored_columns_for(attributes, ply_capabilities, warn);
    const RowPacker packer(stored_columns, false);
    BufferedWriter out(file);
    out.print("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.vertices.size());
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "vx", "vy", "vz", "red", "green", "blue"})
        out.print("property float {}\n", name);
    out.print("{}", ply_properties(stored_columns));
    out.print("element face {}\nproperty list uchar int vertex_indices\nend_header\n", mesh.triangles.size());
    std::string row(packer.row_bytes(), '\0');
    for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
        out.store(mesh.vertices[i]);
        if (row.empty()) continue;
        packer.pack(i, i + 1, row.data());
        out.print("{}", row);
    }
    for (const auto& triangle : mesh.triangles) {
        out.store(std::uint8_t{3});
        out.store(triangle);
    }
    out.flush_above(0);
}

void write_obj(const ShadedMesh& mesh, StagedFile& file) {
    BufferedWriter out(file);
    out.print("# mote: {} vertices, {} triangles\n", mesh.vertices.size(), mesh.triangles.size());
    for (const ShadedMesh::Vertex& vertex : mesh.vertices)
        out.print("v {} {} {}\n", vertex.position.x, vertex.position.y, vertex.position.z);
    for (const ShadedMesh::Vertex& vertex : mesh.vertices)
        out.print("vn {} {} {}\n", vertex.normal.x, vertex.normal.y, vertex.normal.z);
    for (const auto& corners : mesh.uvs) {
        for (const auto& [u, v] : corners) out.print("vt {} {}\n", u, v);
    }
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const auto& [a, b, c] = mesh.triangles[i];
        if (mesh.uvs.empty()) {
            out.print("f {0}//{0} {1}//{1} {2}//{2}\n", a + 1, b + 1, c + 1);
        } else {
            out.print("f {0}/{3}/{0} {1}/{4}/{1} {2}/{5}/{2}\n", a + 1, b + 1, c + 1, 3 * i + 1, 3 * i + 2, 3 * i + 3);
        }
    }
    out.flush_above(0);
}

PointTable vertex_table(const ShadedMesh& mesh) {
    PointTable table;
    table.count = mesh.vertices.size();
    const char* const first = reinterpret_cast<const char*>(mesh.vertices.data());
    std::size_t offset = 0;
    for (const char* name : {"position", "normal", "velocity", "color"}) {
        table.add(name, {table.count > 0 ? first + offset : first, sizeof(ShadedMesh::Vertex)}, 3).is_standard = true;
        offset += sizeof(Vec3f);
    }
    std::ranges::copy(mesh.attributes.columns, std::back_inserter(table.columns));
    table.storage = mesh.attributes.storage;
    return table;
}

FaceTables::FaceTables(const ShadedMesh& mesh, bool is_clockwise) {
    static constexpr std::int32_t three = 3;
    counts.count = mesh.triangles.size();
    counts.add("counts", StridedView::of(&three, 0), 1);
    indices.count = 3 * counts.count;
    uvs.count = 3 * mesh.uvs.size();
    const std::span<std::int32_t> corners = indices.allocate<std::int32_t>();
    const std::span<float> places = uvs.allocate<float>(2);
    for (std::size_t i = 0; i < indices.count; ++i) {
        const std::size_t corner = is_clockwise ? 2 - i % 3 : i % 3;
        corners[i] = static_cast<std::int32_t>(mesh.triangles[i / 3][corner]);
        if (i < uvs.count) std::ranges::copy(mesh.uvs[i / 3][corner], &places[2 * i]);
    }
    indices.add("indices", StridedView::of(corners.data()), 1);
    uvs.add("uv", StridedView::of(places.data(), 2), 2);
}

std::vector<std::string_view> mesh_extensions() { return {".ply", ".obj", ".abc", ".usda", ".usdc"}; }

void write_mesh(const ShadedMesh& mesh, int frame, const FrameRate& fps, std::string_view extension, StagedFile& file,
                const WarningHandler& warn) {
    if (extension == ".ply") return write_ply(mesh, file, warn);
    if (extension == ".obj") return write_obj(mesh, file);
    if (extension != ".abc")
        return write_usd_frame(usd_mesh(mesh, !mesh.uvs.empty(), warn), frame, fps, extension, file);
    AlembicWriter writer(file);
    writer.add_mesh(mesh, frame, warn);
    writer.finish(fps);
}

ShadedMesh shaded_mesh_of(TriangleMesh faces, const PointTable& table) {
    ShadedMesh mesh{std::vector<ShadedMesh::Vertex>(faces.vertices.size()), std::move(faces.triangles),
                    std::move(faces.uvs)};
    std::vector<Vec3> normals(faces.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 area = cross(faces.vertices[b] - faces.vertices[a], faces.vertices[c] - faces.vertices[a]);
        for (const std::uint32_t corner : {a, b, c}) normals[corner] += area;
    }
    const bool has_attributes = table.count == faces.vertices.size();
    const auto value_of = [&](const Column* column, std::size_t row, const Vec3& otherwise) {
        return (has_attributes && column != nullptr ? column->vector_at(row) : otherwise).as<float>();
    };
    const std::array columns{table.find("normal"), table.find("velocity"), table.find("color")};
    for (std::size_t i = 0; i < faces.vertices.size(); ++i)
        mesh.vertices[i] = {faces.vertices[i].as<float>(), value_of(columns[0], i, normalized(normals[i])),
                            value_of(columns[1], i, {}), value_of(columns[2], i, Vec3::all(1))};
    if (has_attributes) mesh.attributes = table;
    std::erase_if(mesh.attributes.columns, [](const Column& column) { return column.is_standard; });
    return mesh;
}

}  // namespace mote
