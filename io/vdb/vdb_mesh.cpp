#include <openvdb/tools/VolumeToMesh.h>

#include "core/error.hpp"
#include "io/vdb/vdb.hpp"
#include "io/vdb/vdb_file.hpp"

namespace mote {
namespace {

template <class Grid>
TriangleMesh surface_of(const Grid& grid) {
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    openvdb::tools::volumeToMesh(grid, points, quads, 0.0);

    TriangleMesh mesh;
    for (const openvdb::Vec3s& point : points) mesh.vertices.push_back({point.x(), point.y(), point.z()});
    for (const openvdb::Vec4I& quad : quads) {
        // OpenVDB winds clockwise from outside. The shorter diagonal makes the better triangles.
        const auto diagonal = [&](int from) { return (points[quad[from]] - points[quad[from + 2]]).lengthSqr(); };
        const int first = diagonal(0) <= diagonal(1) ? 0 : 1;
        mesh.triangles.push_back({quad[first], quad[first + 2], quad[first + 1]});
        mesh.triangles.push_back({quad[first], quad[(first + 3) % 4], quad[first + 2]});
    }
    return mesh;
}

}  // namespace

TriangleMesh mesh_of(SparseGrid level_set) {
    initialize_openvdb();
    return surface_of(*convert_grid(level_set));
}

TriangleMesh read_level_set(const std::filesystem::path& path, const std::string& grid_name) {
    const openvdb::GridBase::Ptr grid = read_grid(path, GridKind::level_set, grid_name);
    const auto single = openvdb::gridPtrCast<openvdb::FloatGrid>(grid);
    TriangleMesh mesh = single ? surface_of(*single) : surface_of(*openvdb::gridPtrCast<openvdb::DoubleGrid>(grid));
    if (!std::ranges::all_of(mesh.vertices, is_finite<double>))
        throw Error("{}: level set '{}' has values that are not finite", path.string(), grid->getName());
    return mesh;
}

}  // namespace mote
