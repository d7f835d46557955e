// Reads the meshes of an ObjectSelection.

#include "io/scenes/object_selection.hpp"

namespace mote {
namespace {

/// The angle, in radians, that a straight move may stand for. It then strays by a ten-thousandth of its radius.
constexpr double max_chord_angle = 1.5 * pi / 180;
/// The transforms that are looked at to find the quickest turn.
constexpr double max_turn_probes = 50'000;
/// What a vertex takes in a mesh, with its share of the triangles.
constexpr double bytes_per_vertex = 64;

std::vector<Vec3> scene_vertices(const SceneFile& file, std::size_t object, double seconds, double faces_seconds) {
    std::vector<Vec3> vertices = file.vertices(object, seconds, faces_seconds);
    const Affine to_scene = file.to_scene();
    for (Vec3& vertex : vertices) {
        if (to_scene != Affine{}) vertex = to_scene.of_point(vertex);
        if (!is_finite(vertex) || max_component(abs(vertex)) > largest_float)
            throw Error("has a vertex that is not finite");
    }
    return vertices;
}

}  // namespace

TriangleMesh mesh_at(const ObjectSelection& meshes, double seconds) {
    const SceneFile& file = meshes.file();
    TriangleMesh mesh;
    meshes.for_each_shown(seconds, [&](std::size_t object) {
        const std::vector<Vec3> vertices = scene_vertices(file, object, seconds, seconds);
        Polygons faces = file.faces(object, seconds);
        const auto size = static_cast<double>(mesh.vertices.size() + vertices.size()) +
                          static_cast<double>(mesh.triangles.size()) / 2;
        require_room_for_copies(bytes_per_vertex * size / 2);
        faces.is_clockwise = faces.is_clockwise != (file.carriers(object, seconds).front().determinant() < 0);
        faces.add_to(mesh, vertices);
    });
    if (!mesh.uvs.empty()) mesh.uvs.resize(mesh.triangles.size());
    return mesh;
}

std::vector<Vec3> vertices_at(const ObjectSelection& selection, double seconds, double faces_seconds) {
    std::vector<Vec3> all;
    selection.for_each_shown(faces_seconds, [&](std::size_t object) {
        const std::vector<Vec3> own = scene_vertices(selection.file(), object, seconds, faces_seconds);
        all.insert(all.end(), own.begin(), own.end());
    });
    return all;
}

// The whole of the file's motion is searched, so that the result does not depend on which frames a shot uses.
int divisions_needed(const ObjectSelection& meshes, double frame_seconds, int most) {
    const SceneFile& file = meshes.file();
    const TimeRange motion = meshes.motion();
    double needed = motion.rate * frame_seconds - 0.01;
    double carriers = 1;
    meshes.for_each_shown(motion.first, [&](std::size_t object) {
        carriers += static_cast<double>(file.carriers(object, motion.first).size());
    });
    // A quarter of a frame shows turns of up to two revolutions a frame.
    const double probe = min(frame_seconds / 4, motion.last - motion.first);
    const double room = motion.last - motion.first - probe;
    const int probes =
        static_cast<int>(std::clamp(room / frame_seconds + 1, 1.0, max(8.0, max_turn_probes / carriers)));
    for (int i = 0; i < probes && needed < most; ++i) {
        const double time = motion.first + room * (i + 0.5) / probes;
        meshes.for_each_shown(time, [&](std::size_t object) {
            if (!file.objects[object].motion.varies()) return;
            const std::vector<Affine> before = file.carriers(object, time);
            const std::vector<Affine> after = file.carriers(object, time + probe);
            for (std::size_t k = 0; k < min(before.size(), after.size()); ++k) {
                const double angle = length((after[k].rotation() * before[k].rotation().inverse()).turn());
                if (before[k].determinant() * after[k].determinant() > 0)
                    needed = max(needed, angle * frame_seconds / probe / max_chord_angle - 0.01);
            }
        });
    }
    return static_cast<int>(std::clamp<double>(std::ceil(needed), 1, most));
}

}  // namespace mote
