#pragma once

#include "core/animation/file_camera.hpp"
#include "io/files/byte_source.hpp"
#include "io/meshes/polygons.hpp"
#include "io/points/point_table.hpp"
#include "io/scenes/affine.hpp"
#include "io/scenes/sample_times.hpp"

namespace mote {

/// `instances` are copies of meshes on points, and serve as either.
enum class ObjectKind { transform, mesh, points, instances, camera, other };

/// One node of a scene file's hierarchy.
struct SceneObject {
    std::string path;
    ObjectKind kind = ObjectKind::transform;
    std::string type{};  ///< The file's own word for an `other`, which mote does not read.
    /// When it or anything that carries it moves, or changes its visibility.
    TimeRange motion{};
    /// True if a mesh's faces come and go, or the points are not the same ones throughout.
    bool changes_topology = false;
    bool is_always_hidden = false;
    bool changes_visibility = false;
    bool is_helper = false;  ///< True for a guide or a proxy, which is not meant to be rendered.
};

/// An Alembic, USD or glTF file: a hierarchy of objects that move. Only its structure is held; samples are read as they
/// are asked for. Times are the file's own seconds. Its functions are thread safe, and throw Errors that name no file.
class SceneFile {
public:
    /// A small file may declare any number of nested objects, or of copies of them.
    static constexpr std::size_t max_objects = 1'000'000;
    static constexpr int max_depth = 1000;

    virtual ~SceneFile() = default;

    /// Returns the transform from an object's coordinates to the file's.
    virtual Affine transform(std::size_t object, double seconds) const = 0;
    /// Returns the transforms that a mesh follows: its own, or those of its skin's joints.
    virtual std::vector<Affine> carriers(std::size_t object, double seconds) const {
        return {transform(object, seconds)};
    }
    virtual bool is_visible(std::size_t object, double /*seconds*/) const { return !objects[object].is_always_hidden; }

    virtual Polygons faces(std::size_t object, double seconds) const = 0;
    /// Returns the vertices that `faces` has at `faces_seconds`, or the points, in the file's coordinates.
    virtual std::vector<Vec3> vertices(std::size_t object, double seconds, double faces_seconds) const = 0;

    /// Returns when an object's points, or a mesh's vertices, are sampled.
    virtual SampleTimes point_times(std::size_t /*object*/) const { return {}; }
    /// Returns one of those samples with its attributes, in the object's coordinates.
    virtual PointTable points(std::size_t object, std::size_t sample) const = 0;

    /// Returns nothing for an orthographic camera. The focus distance is in the file's units.
    virtual std::optional<Lens> lens(std::size_t object, double seconds) const = 0;

    std::string name;           ///< The path that it was opened by.
    std::string format;         ///< The format's name for display.
    bool is_own_cache = false;  ///< True if mote wrote it, and it holds its frames itself.
    std::optional<double> fps;
    CoordinateConvention coordinates;
    std::vector<SceneObject> objects;  ///< Each comes after its parent.
    /// The digest of the whole stage, if that is composed of several files.
    std::optional<Digest> composed_digest;

    /// Returns the transform from the file's coordinates to metres with Y up.
    Affine to_scene() const {
        const double unit = coordinates.metres_per_unit;
        return coordinates.is_z_up ? Affine{{unit, 0, 0}, {0, 0, -unit}, {0, unit, 0}, {}}
                                   : Affine::of_parts({}, {}, Vec3::all(unit));
    }
};

/// Returns what `points` gives for a mesh whose vertices have no attributes. Their positions come from `vertices`.
inline PointTable placeholder_vertices(std::size_t count) {
    static constexpr std::array<float, 3> origin{};
    PointTable table;
    table.count = count;
    table.add("position", StridedView::of(origin.data(), 0), 3).is_standard = true;
    return table;
}

using SceneFilePtr = std::shared_ptr<const SceneFile>;

/// Whether a file is Alembic, USD or glTF, by its content or else its name.
bool is_scene_file(const std::filesystem::path& path);
/// Opens the file, or returns it if it is open already. Throws an Error that names it.
SceneFilePtr open_scene_file(const std::filesystem::path& path);
/// Makes `open_scene_file` read each file again, since those that it names may have changed.
void forget_open_scene_files();
/// Reads a file that is in memory. It cannot be USD that needs `usdcat`.
SceneFilePtr parse_scene_file(const SharedBytes& bytes, const std::string& name);

// The readers of each format. Their Errors name no file.

std::shared_ptr<SceneFile> read_alembic(ByteSource source);
/// A layer that is binary or composed is flattened from `path`, if that is given.
std::shared_ptr<SceneFile> read_usd(const ByteSource& source, const std::optional<std::filesystem::path>& path);
/// Buffers in other files are found beside `name`.
std::shared_ptr<SceneFile> read_gltf(std::string_view bytes, std::string_view name);

/// Throws Error if the copies that a file's instances ask for would take too many bytes to hold or to index.
void require_room_for_copies(double bytes);

/// Whether some text of a layer's metadata marks it as a frame that mote wrote.
inline bool is_own_usd_frame(std::string_view metadata) {
    return metadata.find(R"(string mote = "frame")") != std::string_view::npos;
}

}  // namespace mote
