#include "core/math/portable_math.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/meshes/ply_file.hpp"

namespace mote {
namespace {

std::vector<Vec3> positions_of(const PlyFile::Element& vertices) {
    const std::array axes{vertices.find("x"), vertices.find("y"), vertices.find("z")};
    std::vector<Vec3> positions;
    if (std::ranges::count(axes, nullptr) > 0) return positions;
    for (std::size_t i = 0; i < vertices.count; ++i) {
        positions.push_back({axes[0]->numbers.at(i), axes[1]->numbers.at(i), axes[2]->numbers.at(i)});
        if (!is_finite(positions.back().as<float>())) throw Error("the x, y or z of vertex {} is not finite", i);
    }
    return positions;
}

/// Only painting needs UVs, so a mesh whose UVs are broken just has none.
std::vector<Uv> uvs_of(const PlyFile::Element& vertices) {
    std::vector<Uv> uvs;
    for (const auto& [u_name, v_name] :
         {std::pair("s", "t"), std::pair("u", "v"), std::pair("texture_u", "texture_v")}) {
        const PlyFile::Property* const u = vertices.find(u_name);
        const PlyFile::Property* const v = vertices.find(v_name);
        if (u == nullptr || v == nullptr || !uvs.empty()) continue;
        for (std::size_t i = 0; i < vertices.count; ++i) {
            uvs.push_back({u->numbers.at<float>(i), v->numbers.at<float>(i)});
            if (!(std::abs(uvs[i][0]) + std::abs(uvs[i][1]) <= 1e6F)) return {};
        }
    }
    return uvs;
}

/// Removes and returns the first of the lists of a property.
std::span<const double> take_list(std::span<const double>& lists) {
    if (lists.empty()) return {};
    const std::span<const double> list = lists.subspan(1, static_cast<std::size_t>(lists[0]));
    lists = lists.subspan(list.size() + 1);
    return list;
}

std::span<const double> lists_of(const PlyFile::Element* element, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (element != nullptr && element->find(name, true) != nullptr) return element->find(name, true)->parsed;
    }
    return {};
}

class PlyFaceReader {
public:
    PlyFaceReader(const PlyFile::Element& vertices, TriangleMesh& mesh) : vertex_uvs_(uvs_of(vertices)), mesh_(mesh) {}

    /// A face's own `texcoord`, which has a u and a v for each corner, overrides the UVs of its vertices.
    void add_faces(const PlyFile::Element* faces) {
        std::span<const double> texcoords = lists_of(faces, {"texcoord"});
        for (auto lists = lists_of(faces, {"vertex_indices", "vertex_index"}); !lists.empty(); ++face_)
            add_face(take_list(lists), take_list(texcoords));
    }

    /// An index of −1 ends one strip and starts the next. Every other triangle is flipped, so that all wind alike.
    void add_strips(const PlyFile::Element* strips) {
        for (auto lists = lists_of(strips, {"vertex_indices", "vertex_index"}); !lists.empty(); ++face_) {
            const std::span<const double> indices = take_list(lists);
            for (std::size_t i = 0, first = 0; i < indices.size(); ++i) {
                if (indices[i] == -1) first = i + 1;
                if (i < first + 2) continue;
                std::array corners{indices[i - 2], indices[i - 1], indices[i]};
                if ((i - first) % 2 == 1) std::swap(corners[0], corners[1]);
                // Strips repeat an index to turn a corner.
                if (corners[0] != corners[1] && corners[1] != corners[2] && corners[0] != corners[2])
                    add_face(corners, {});
            }
        }
    }

private:
    void add_face(std::span<const double> indices, std::span<const double> texcoords) {
        if (indices.size() > TriangleMesh::max_polygon_vertices)
            throw Error("face {} has more than {} corners", face_, TriangleMesh::max_polygon_vertices);
        const bool has_own_uvs = texcoords.size() == 2 * indices.size() &&
                                 std::ranges::all_of(texcoords, [](double value) { return std::abs(value) <= 1e6; });
        corners_.clear();
        corner_uvs_.clear();
        for (std::size_t i = 0; i < indices.size(); ++i) {
            if (!(indices[i] >= 0 && indices[i] < static_cast<double>(mesh_.vertices.size())))
                throw Error("face {} names vertex {}, but there are only {}", face_, indices[i], mesh_.vertices.size());
            corners_.push_back(static_cast<std::uint32_t>(indices[i]));
            if (has_own_uvs) {
                corner_uvs_.push_back({static_cast<float>(texcoords[2 * i]), static_cast<float>(texcoords[2 * i + 1])});
            } else if (!vertex_uvs_.empty()) {
                corner_uvs_.push_back(vertex_uvs_[corners_.back()]);
            }
        }
        mesh_.add_polygon(corners_, corner_uvs_);
    }

    std::vector<Uv> vertex_uvs_;
    TriangleMesh& mesh_;
    std::size_t face_ = 0;
    std::vector<std::uint32_t> corners_;
    std::vector<Uv> corner_uvs_;
};

}  // namespace

TriangleMesh parse_ply_mesh(
    std::string bytes, std::string_view name) {  // NOLINT(performance-unnecessary-value-param): as the other formats.
    return with_error_prefix(name, [&] {
        PlyFile file(bytes);
        file.read_body();
        const PlyFile::Element none{};
        const PlyFile::Element& vertices = file.find("vertex") != nullptr ? *file.find("vertex") : none;
        TriangleMesh mesh{positions_of(vertices), {}};
        PlyFaceReader reader(vertices, mesh);
        reader.add_faces(file.find("face"));
        reader.add_strips(file.find("tristrips"));
        return mesh;
    });
}

}  // namespace mote
