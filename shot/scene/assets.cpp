#include "shot/scene/assets.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/geometry/mesh/mesh_sequence.hpp"
#include "core/runtime/parallel.hpp"
#include "io/camera/chan.hpp"
#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "io/vdb/vdb.hpp"
#include "shot/scene/animated_inputs.hpp"
#include "shot/scene/gallery.hpp"
#include "shot/sequences/frame_path.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

void refuse_choice(const InputFile& file, const ObjectChoice& choice, bool has_objects) {
    if (!has_objects && !choice.object.empty())
        throw Error("{}: has no objects to pick; 'object' is for Alembic, USD and glTF", file.path.string());
    if (choice.time_offset.seconds != 0)
        throw Error("{}: has no times of its own; 'time_offset' is for one Alembic, USD or glTF file",
                    file.path.string());
}

/// Tells apart the ways in which a file is played.
std::string variant_of(std::string_view use, const InputFile& file, const ObjectChoice& choice) {
    return fmt::format("{} {} {} {}", use, file.timing.delay, file_seconds_at(file.timing, choice, 0), choice.object);
}

Frame emitter_points(PointTable table, const fs::path& path, const WarningHandler& warn_of_file) {
    // A column that has a standard name but was not taken for that attribute would pose as it in the outputs.
    std::erase_if(table.columns,
                  [](const Column& column) { return !column.is_standard && is_standard_name(column.name); });
    warn_of_integer_colors(table, warn_of_file);
    AttributeSet kept{Attribute::position, Attribute::velocity, Attribute::radius, Attribute::color};
    kept.add_custom();
    return with_error_prefix(path.string(), [&] { return frame_of(table, kept); });
}

}  // namespace

fs::path path_at(const fs::path& path, int frame) {
    std::error_code ignored;
    return fs::exists(path, ignored) ? path : path.parent_path() / FramePath(path.filename().string()).at(frame);
}

std::optional<fs::path> nearest_file(const InputFile& file, int frame) {
    const SequenceTiming& timing = file.timing;
    if ((!timing.is_shifted() && !timing.shot.is_retimed()) || !is_sequence_pattern(file.path))
        return path_at(file.path, frame);
    const int number = frame_before(timing.file_at(timing.shot.simulated_time(frame)) + 0.5);
    const fs::path path = path_at(file.path, number);
    std::error_code ignored;
    const bool is_due = number >= timing.own.frames.first && number <= timing.own.frames.last;
    return is_due || fs::exists(path, ignored) ? std::optional(path) : std::nullopt;
}

void FileAssets::note_digest(const fs::path& path) {
    try {
        input_digests_->of_name(path);
    } catch (const Error&) {  // Loading it gives the better message.
    }
}

template <class Loaded, class Load>
std::shared_ptr<const Loaded> FileAssets::load_once(const fs::path& path, const std::string& variant, Load load) {
    note_digest(path);
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(fs::absolute(path).parent_path(), ignored) / path.filename();
    std::unique_lock all_slots(mutex_);
    Slot* const slot = &slots_[{file, variant}];
    all_slots.unlock();
    const std::scoped_lock lock(slot->mutex);
    auto loaded = std::static_pointer_cast<const Loaded>(slot->loaded.lock());
    if (loaded) return loaded;
    run_isolated([&] { slot->loaded = loaded = load(); });
    if (keeps_all_) kept_.push_back(loaded);
    return loaded;
}

void FileAssets::warn(std::string message) {
    const std::scoped_lock lock(mutex_);
    warnings_.push_back(std::move(message));
}

std::vector<std::string> FileAssets::take_warnings() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(warnings_, {});
}

void FileAssets::release_unused() {
    keeps_all_ = false;
    kept_.clear();
}

SceneFilePtr FileAssets::scene_file(const fs::path& path) {
    const std::optional<std::string_view> built_in = built_in_bytes(path);
    // While it is held here, taking its digest does not open it again.
    SceneFilePtr file =
        built_in ? parse_scene_file(SharedBytes::copy_of(*built_in), path.string()) : open_scene_file(path);
    return load_once<SceneFile>(path, "scene", [&] { return std::move(file); });
}

std::shared_ptr<const MeshSequence> FileAssets::mesh(const InputFile& file, const ObjectChoice& choice) {
    if (is_sequence(file)) {
        refuse_choice(file, choice, is_scene_file(file));
        const FrameRange range = files_of(file);
        const std::string variant = fmt::format("mesh {} {} {} {} {}", range.first, range.last, file.timing.frame_of(0),
                                                file.timing.frame_of(1), choice.object);
        return load_once<MeshSequence>(file.path, variant,
                                       [&] { return make_mesh_sequence(file, range, choice.object); });
    }
    if (is_scene_file(file)) {
        const ObjectSelection meshes(scene_file(file.path), choice.object, ObjectSelection::Use::mesh);
        if (!meshes.unread_surface().empty())
            warn(fmt::format("{}: {} is no mesh, so it is left out", file.path.string(), meshes.unread_surface()));
        const std::string variant =
            meshes.motion().varies() ? variant_of("moving mesh", file, choice) : "mesh " + choice.object;
        return load_once<MeshSequence>(file.path, variant,
                                       [&] { return make_scene_mesh(meshes, file.timing, choice); });
    }
    refuse_choice(file, choice, false);
    return load_once<MeshSequence>(file.path, "mesh", [&] {
        const std::optional<std::string_view> built_in = built_in_bytes(file.path);
        return std::make_shared<const MeshSequence>(built_in ? parse_obj(std::string(*built_in), file.path.string())
                                                             : read_mesh(file.path));
    });
}

std::shared_ptr<const MeshSequence> FileAssets::level_set(const fs::path& path, const std::string& grid) {
    return load_once<MeshSequence>(path, "level set " + grid,
                                   [&] { return std::make_shared<const MeshSequence>(read_level_set(path, grid)); });
}

std::shared_ptr<const PlacedGrid> FileAssets::fog(const fs::path& path, const std::string& grid) {
    return load_once<PlacedGrid>(path, "fog " + grid,
                                 [&] { return std::make_shared<const PlacedGrid>(read_fog(path, grid)); });
}

std::shared_ptr<const VectorField> FileAssets::vector_field(const fs::path& path, const std::string& grid) {
    return load_once<VectorField>(path, "vector field " + grid, [&] { return read_vector_field(path, grid); });
}

std::shared_ptr<const VectorField> FileAssets::fog_velocity(const fs::path& path, const std::string& grid) {
    return load_once<VectorField>(path, "fog velocity " + grid, [&] { return read_fog_velocity(path, grid); });
}

std::shared_ptr<const Frame> FileAssets::points(const InputFile& file, const ObjectChoice& choice) {
    const SceneFilePtr scene = is_scene_file(file) ? scene_file(file.path) : nullptr;
    if (!scene) refuse_choice(file, choice, false);
    const WarningHandler warn_of_file = [&](const std::string& message) {
        warn(fmt::format("{}: {}", file.path.string(), message));
    };
    return load_once<Frame>(file.path, scene ? variant_of("points", file, choice) : "points", [&] {
        PointTable table = scene ? points_at({scene, choice.object, ObjectSelection::Use::points},
                                             file_seconds_at(file.timing, choice, file.timing.delay))
                                 : read_points_in_scene_units(file.path, warn_of_file);
        if (scene) std::ranges::for_each(table.warnings, warn_of_file);
        return std::make_shared<const Frame>(emitter_points(std::move(table), file.path, warn_of_file));
    });
}

std::shared_ptr<const MeshSequence> FileAssets::point_paths(const InputFile& file, const ObjectChoice& choice) {
    return is_scene_file(file) ? make_point_paths({scene_file(file.path), choice.object, ObjectSelection::Use::points},
                                                  file.timing, choice)
                               : nullptr;
}

std::shared_ptr<const Bitmap> FileAssets::bitmap(const fs::path& path) {
    return load_once<Bitmap>(path, "bitmap", [&] {
        const std::optional<std::string_view> built_in = built_in_bytes(path);
        return std::make_shared<const Bitmap>(parse_bitmap(built_in ? std::string(*built_in) : read_file(path),
                                                           path.string(),
                                                           [&](const std::string& message) { warn(message); }));
    });
}

std::vector<Vec3> FileAssets::polyline(const fs::path& path) {
    if (format_of_name(path) != FileFormat::obj)
        throw Error("{}: is not an OBJ file, which is what a curve is read from", path.string());
    note_digest(path);
    const std::optional<std::string_view> built_in = built_in_bytes(path);
    return parse_obj_polyline(built_in ? std::string(*built_in) : read_file(path), path.string());
}

CameraTrack FileAssets::camera_track(const InputFile& file) {
    note_digest(file.path);
    return read_chan(file.path, file.timing.shot);
}

FileCamera FileAssets::file_camera(const InputFile& file, const ObjectChoice& choice) {
    return make_file_camera({scene_file(file.path), choice.object, ObjectSelection::Use::camera}, file.timing, choice);
}

bool FileAssets::is_scene_file(const InputFile& file) const { return mote::is_scene_file(file.path); }

TriangleMesh FileAssets::mesh_of(SparseGrid level_set) const { return mote::mesh_of(std::move(level_set)); }

bool FileAssets::is_sequence(const InputFile& file) const { return is_sequence_pattern(file.path); }

fs::path FileAssets::path_of(const InputFile& sequence, int number) const { return path_at(sequence.path, number); }

std::optional<fs::path> FileAssets::path_for_frame(const InputFile& file, int frame) const {
    return nearest_file(file, frame);
}

// Those of its own scene's frames that the shot shows must exist. Any consecutive earlier ones are included for a
// preroll, and later ones as far as the shutter of the shot's last frame.
FrameRange FileAssets::files_of(const InputFile& sequence) const {
    const auto exists = [&](int number) {
        std::error_code ignored;
        return fs::exists(path_of(sequence, number), ignored);
    };
    const SequenceTiming& timing = sequence.timing;
    const int last_shown = frame_after(timing.file_at(timing.shot.simulation_end()));
    const auto own = [&](int number) { return std::clamp(number, timing.own.frames.first, timing.own.frames.last); };
    FrameRange range{own(frame_before(timing.file_at(0))), own(last_shown)};
    for (int number = range.first; number <= range.last; ++number) {
        if (!exists(number))
            throw Error("{}: is missing; a sequence needs a file for each of frames {} to {}",
                        path_of(sequence, number).string(), range.first, range.last);
    }
    while (exists(range.first - 1)) --range.first;
    while (range.last <= last_shown && exists(range.last + 1)) ++range.last;
    return range;
}

}  // namespace mote
