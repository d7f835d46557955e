#pragma once

#include "io/scenes/scene_file.hpp"

namespace mote {

/// The objects of a scene file that a path picks for one use. Its Errors name the file, and the object at fault.
class ObjectSelection {
public:
    /// What the objects are wanted as. For `points`, a pick without any gives its meshes' vertices.
    enum class Use { mesh, points, camera };

    /// An empty `path` picks all that is visible. Throws an Error, which lists the file's objects, if it picks nothing.
    ObjectSelection(SceneFilePtr file, std::string_view path, Use use);

    const SceneFile& file() const { return *file_; }
    std::span<const std::size_t> objects() const { return objects_; }
    /// Whether some of the objects are of that kind.
    bool has(ObjectKind kind) const;
    /// Describes what lies within the pick and is not read for this use.
    const std::vector<std::string>& skipped() const { return skipped_; }

    /// Describes one of those that a mesh would be expected to include, such as a NURBS surface, or is empty.
    const std::string& unread_surface() const { return unread_surface_; }

    TimeRange motion() const;
    /// Returns the times of the motion, or else of the points' samples. It is empty if the file has no times.
    TimeRange times() const;
    /// Returns a time at which the objects can be read: their first.
    double start() const { return times().is_empty() ? 0 : times().first; }
    bool changes_topology() const;

    /// Calls `visit(object)` for each object that shows at that time.
    void for_each_shown(double seconds, const std::function<void(std::size_t)>& visit) const;

private:
    SceneFilePtr file_;
    std::vector<std::size_t> objects_;
    std::vector<std::string> skipped_;
    std::string unread_surface_;
};

std::string_view name_of(ObjectKind kind);

// These read a selection in metres, with Y up.

TriangleMesh mesh_at(const ObjectSelection& meshes, double seconds);
/// Returns where the vertices of the mesh at `faces_seconds`, or the points of that time, are at `seconds`.
std::vector<Vec3> vertices_at(const ObjectSelection& selection, double seconds, double faces_seconds);
/// Returns into how many straight moves a frame must be divided to follow the meshes' turns and their samples.
int divisions_needed(const ObjectSelection& meshes, double frame_seconds, int most);

/// Returns the points of all the objects as one table. Between samples they are interpolated by id.
PointTable points_at(const ObjectSelection& points, double seconds);

FileCamera::State camera_at(const ObjectSelection& camera, double seconds);

}  // namespace mote
