#include "io/file_contents.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/files/compression.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/meshes/ply_file.hpp"
#include "io/points/point_file.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

/// Classifies a file whose content was not recognised.
FileKind kind_by_name(const std::filesystem::path& path, bool is_empty) {
    const FileFormat format = format_of_name(path);
    // A CSV file that was not recognised is no point cache, but an empty one is a failed write.
    if (!is_empty && format == FileFormat::csv) return FileKind::other;
    // The point reader explains what is wrong with a file that is a VDB only in name.
    return format == FileFormat::vdb ? FileKind::points : kind_of_format(format);
}

using OptionalVectors = std::vector<std::optional<Vec3>>;

/// Adds a column in which missing vectors are 0. If all are missing, only a position column is still added.
void add_vectors(std::string_view name, const OptionalVectors& vectors, PointTable& table) {
    if (name != "position" && std::ranges::count(vectors, std::optional<Vec3>()) == std::ssize(vectors)) return;
    table.count = vectors.size();
    const std::span<Vec3f> singles = table.allocate<Vec3f>();
    for (std::size_t i = 0; i < vectors.size(); ++i) singles[i] = vectors[i].value_or(Vec3{}).as<float>();
    table.add(name, {reinterpret_cast<const char*>(singles.data()), sizeof(Vec3f)}, 3).is_standard = true;
}

/// Normals belong to the vertices, as in a PLY, unless some vertex has more than one.
void add_shading(const ObjShading& shading, MeshFile& file) {
    OptionalVectors by_vertex(file.mesh.vertices.size());
    OptionalVectors by_corner;
    bool is_smooth = true;
    for (const auto& [vertex, normal] : shading.corners) {
        is_smooth = is_smooth && (!by_vertex[vertex] || by_vertex[vertex] == normal);
        by_vertex[vertex] = by_corner.emplace_back(normal);
    }
    add_vectors("normal", is_smooth ? by_vertex : by_corner, is_smooth ? file.vertices : file.corners);
    add_vectors("color", shading.colors, file.vertices);
}

MeshFile read_ply_mesh_file(const std::filesystem::path& path) {
    const std::string bytes = read_file(path);
    MeshFile file{"", parse_ply_mesh(bytes, path.string()), read_points(path), {}};
    file.format = file.vertices.format;
    const PlyFile header(bytes);
    for (const char* element : {"face", "tristrips"}) {
        std::erase(file.vertices.skipped, "the element " + in_quotes(element));
        if (header.find(element) == nullptr) continue;
        for (const PlyFile::Property& property : header.find(element)->properties) {
            if (!property.name.starts_with("vertex_ind") && property.name != "texcoord")
                file.vertices.skipped.push_back("the face property " + in_quotes(property.name));
        }
    }
    return file;
}

MeshFile read_mesh_file(const std::filesystem::path& path) {
    if (sniff_format(read_start(path, 8)) == FileFormat::ply) return read_ply_mesh_file(path);
    const FileFormat format = format_of_name(path);
    ObjShading shading;
    MeshFile file{format == FileFormat::obj ? "OBJ" : "STL",
                  format == FileFormat::obj ? parse_shaded_obj(read_file(path), path.string(), shading)
                                            : read_mesh_unchecked(path),
                  {},
                  {}};
    add_vectors("position", {file.mesh.vertices.begin(), file.mesh.vertices.end()}, file.vertices);
    add_shading(shading, file);
    return file;
}

}  // namespace

FileKind kind_of(const std::filesystem::path& path) {
    const std::string start = read_start(path, sniff_bytes);
    return with_error_prefix(path.string(), [&] {
        const FileFormat format = sniff_format(start);
        if (format == FileFormat::unknown) return kind_by_name(path, start.empty());
        if (format == FileFormat::ply && PlyFile(start).is_mesh()) return FileKind::mesh;
        if (format != FileFormat::gzip) return kind_of_format(format);
        const FileFormat inner = sniff_format(gunzip_start(start, sniff_bytes));
        if (inner <= FileFormat::csv || inner == FileFormat::usd) return FileKind::points;
        return FileKind::other;
    });
}

bool is_point_cache(const std::filesystem::path& path) {
    try {
        const FileKind kind = kind_of(path);
        // A stage of text is told by its start, so that it need not be flattened.
        if (const std::string start = read_start(path, 512); start.starts_with("#usda")) return is_own_usd_frame(start);
        if (kind == FileKind::scene)
            return format_of_name(path) != FileFormat::gltf && open_scene_file(path)->is_own_cache;
        return kind == FileKind::volume ? has_only_point_grids(path) : kind == FileKind::points;
    } catch (const Error&) {
        return false;
    }
}

std::string_view kind_name(const FileContents& contents) {
    return std::array{"points", "mesh", "volume", "image"}.at(contents.index());
}

FileContents read_contents(const std::filesystem::path& path) {
    const FileKind kind = kind_of(path);
    if (kind == FileKind::mesh) return read_mesh_file(path);
    if (kind == FileKind::scene) {
        const SceneFilePtr file = open_scene_file(path);
        const std::optional<ObjectSelection> content = main_content_of(file);
        const ObjectSelection selection = content ? *content : ObjectSelection(file, "", ObjectSelection::Use::points);
        return contents_at(selection, selection.start());
    }
    if (kind == FileKind::image) return read_image_file(path);
    if (kind == FileKind::volume) {
        VdbContents contents = read_vdb_contents(path);
        if (contents.grids.empty() && contents.points.size() == 1 && contents.skipped.empty())
            return std::move(contents.points[0].table);
        return contents;
    }
    return read_points(path);
}

std::optional<ObjectSelection> main_content_of(const SceneFilePtr& file) {
    const auto shows = [&](ObjectKind kind) {
        return std::ranges::any_of(file->objects, [&](const SceneObject& object) {
            return object.kind == kind && !object.is_always_hidden && !object.is_helper;
        });
    };
    if (shows(ObjectKind::mesh)) return ObjectSelection(file, "", ObjectSelection::Use::mesh);
    if (!shows(ObjectKind::points) && !shows(ObjectKind::instances)) return std::nullopt;
    return ObjectSelection(file, "", ObjectSelection::Use::points);
}

FileContents contents_at(const ObjectSelection& selection, double seconds) {
    if (!selection.has(ObjectKind::mesh)) return points_at(selection, seconds);
    MeshFile file{selection.file().format, mesh_at(selection, seconds), points_at(selection, seconds), {}};
    // The points of an instancer are not the vertices of its copies.
    if (file.vertices.count != file.mesh.vertices.size()) {
        file.vertices.columns.clear();
        add_vectors("position", {file.mesh.vertices.begin(), file.mesh.vertices.end()}, file.vertices);
    }
    return file;
}

}  // namespace mote
