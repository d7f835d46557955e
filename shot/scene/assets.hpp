#pragma once

#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/params/asset_resolver.hpp"
#include "io/scenes/scene_file.hpp"
#include "shot/scene/input_digests.hpp"

namespace mote {

/// Loads a scene's assets from disk, or from the gallery that is built in.
class FileAssets : public AssetResolver {
public:
    /// Each file's digest is noted in `input_digests` before the file is read.
    explicit FileAssets(std::shared_ptr<InputDigests> input_digests) : input_digests_(std::move(input_digests)) {}

    /// Until this is called every asset is kept, in case another setting names it. Afterward it lasts while in use.
    void release_unused();

    std::shared_ptr<const MeshSequence> mesh(const InputFile& file, const ObjectChoice& choice) override;
    std::shared_ptr<const MeshSequence> level_set(const std::filesystem::path& path, const std::string& grid) override;
    std::shared_ptr<const PlacedGrid> fog(const std::filesystem::path& path, const std::string& grid) override;
    std::shared_ptr<const VectorField> vector_field(const std::filesystem::path& path,
                                                    const std::string& grid) override;
    std::shared_ptr<const VectorField> fog_velocity(const std::filesystem::path& path,
                                                    const std::string& grid) override;
    std::vector<Vec3> polyline(const std::filesystem::path& path) override;
    std::shared_ptr<const Frame> points(const InputFile& file, const ObjectChoice& choice) override;
    std::shared_ptr<const MeshSequence> point_paths(const InputFile& file, const ObjectChoice& choice) override;
    std::shared_ptr<const Bitmap> bitmap(const std::filesystem::path& path) override;
    CameraTrack camera_track(const InputFile& file) override;
    FileCamera file_camera(const InputFile& file, const ObjectChoice& choice) override;
    TriangleMesh mesh_of(SparseGrid level_set) const override;

    bool is_scene_file(const InputFile& file) const override;
    bool is_sequence(const InputFile& file) const override;
    std::filesystem::path path_of(const InputFile& sequence, int number) const override;
    FrameRange files_of(const InputFile& sequence) const override;
    std::optional<std::filesystem::path> path_for_frame(const InputFile& file, int frame) const override;

    std::vector<std::string> take_warnings() override;

private:
    /// Returns the asset that `load` makes of a file, or made before. `variant` tells the uses of one file apart.
    template <class Loaded, class Load>
    std::shared_ptr<const Loaded> load_once(const std::filesystem::path& path, const std::string& variant, Load load);
    SceneFilePtr scene_file(const std::filesystem::path& path);
    void note_digest(const std::filesystem::path& path);
    void warn(std::string message);

    /// One asset. Its own mutex lets other assets load meanwhile.
    struct Slot {
        std::mutex mutex;
        std::weak_ptr<const void> loaded;
    };

    std::shared_ptr<InputDigests> input_digests_;
    std::mutex mutex_;
    std::map<std::pair<std::filesystem::path, std::string>, Slot> slots_;
    bool keeps_all_ = true;
    std::vector<std::shared_ptr<const void>> kept_;
    std::vector<std::string> warnings_;  // Only pictures, meshes and points have any.
};

/// Replaces any `####` in a file name with the frame. A path that exists as it is spelled is returned unchanged.
std::filesystem::path path_at(const std::filesystem::path& path, int frame);
inline bool is_sequence_pattern(const std::filesystem::path& path) { return path_at(path, 0) != path_at(path, 1); }
/// Returns the file that is nearest to a frame of the shot. Outside an effect's own frames, that is only one that
/// exists.
std::optional<std::filesystem::path> nearest_file(const InputFile& file, int frame);

}  // namespace mote
