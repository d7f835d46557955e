#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/math/vec3.hpp"

namespace mote {

struct Bitmap;
struct CameraTrack;
struct FileCamera;
struct Frame;
struct ObjectChoice;
struct PlacedGrid;
struct SparseGrid;
struct TriangleMesh;
class MeshSequence;
class VectorField;

/// A file that a scene names, or a sequence of them with `####` in the name.
struct InputFile {
    std::filesystem::path path;  ///< Resolved against the folder of the scene file that names it.
    SequenceTiming timing{};
};

/// Loads the files that settings name. Whatever is in use is loaded once, however many settings name it. The loading
/// functions are thread safe, and throw Error.
class AssetResolver {
public:
    virtual ~AssetResolver() = default;

    /// Returns one mesh, or a sequence that is read at the shot's frames as they are needed.
    virtual std::shared_ptr<const MeshSequence> mesh(const InputFile& file, const ObjectChoice& choice) = 0;
    virtual std::shared_ptr<const MeshSequence> level_set(const std::filesystem::path& path,
                                                          const std::string& grid) = 0;
    virtual std::shared_ptr<const PlacedGrid> fog(const std::filesystem::path& path, const std::string& grid) = 0;
    virtual std::shared_ptr<const VectorField> vector_field(const std::filesystem::path& path,
                                                            const std::string& grid) = 0;
    /// Returns the named vector grid, or with no name that of the usual name for a velocity, or null if there is none.
    virtual std::shared_ptr<const VectorField> fog_velocity(const std::filesystem::path& path,
                                                            const std::string& grid) = 0;
    /// Returns the points of the one line in an OBJ file. A loop ends with its first point.
    virtual std::vector<Vec3> polyline(const std::filesystem::path& path) = 0;
    /// Returns the points of a cache. An animated file is read at the scene's first frame.
    virtual std::shared_ptr<const Frame> points(const InputFile& file, const ObjectChoice& choice) = 0;
    /// Returns those points as the vertices of a sequence. It is null unless they move, and are the same ones
    /// throughout.
    virtual std::shared_ptr<const MeshSequence> point_paths(const InputFile& file, const ObjectChoice& choice) = 0;
    virtual std::shared_ptr<const Bitmap> bitmap(const std::filesystem::path& path) = 0;
    virtual CameraTrack camera_track(const InputFile& file) = 0;
    virtual FileCamera file_camera(const InputFile& file, const ObjectChoice& choice) = 0;
    /// Meshes a level set as those of files are meshed.
    virtual TriangleMesh mesh_of(SparseGrid level_set) const = 0;

    /// True for Alembic, USD and glTF.
    virtual bool is_scene_file(const InputFile& file) const = 0;
    virtual bool is_sequence(const InputFile& file) const = 0;
    virtual std::filesystem::path path_of(const InputFile& sequence, int number) const = 0;
    /// Returns the numbers of the files that the shot needs, and of those around them that exist. Throws Error if one
    /// that it needs is missing.
    virtual FrameRange files_of(const InputFile& sequence) const = 0;
    /// Returns the file that is nearest to a frame of the shot, or nothing where an effect's sequence has none.
    virtual std::optional<std::filesystem::path> path_for_frame(const InputFile& file, int frame) const = 0;

    /// Returns the warnings about the files that were loaded since the last call.
    virtual std::vector<std::string> take_warnings() = 0;
};

using AssetResolverPtr = std::shared_ptr<AssetResolver>;

}  // namespace mote
