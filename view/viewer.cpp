#include "view/viewer.hpp"

#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

Controls initial_controls(const ViewOptions& options) {
    Controls controls;
    controls.frame = options.frame;
    return controls;
}

}  // namespace

Viewer::Viewer(const ViewOptions& options)
    : resources_{options.threads},
      load_(loader_for(options)),
      session_(resources_, initial_controls(options)),
      server_(options.port, options.path.string(), session_, resources_),
      watcher_(options.path, load_, session_, resources_) {}

InputWatcher::Load Viewer::loader_for(const ViewOptions& options) {
    const std::filesystem::path& path = options.path;
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored);
    if (const FileSequence sequence(path); sequence.has_frames()) {
        sequence.frames();
    } else if (!is_folder) {
        const RegularFile readable(path);
    }
    if (!is_folder && format_of_name(path) == FileFormat::unknown) {
        if (options.fps) throw Error("--fps: only applies to finished files; a scene has 'time.fps'");
        return [this, options](const Source* previous, const std::string& /*sequence*/) {
            return load_scene_source(options.path, options.overrides, previous, resources_);
        };
    }
    if (!options.overrides.empty()) throw Error("--set: only applies to a scene, not to {}", path.string());
    return [options](const Source* previous, const std::string& sequence) {
        return load_file_source(options.path, sequence, options.fps, previous);
    };
}

}  // namespace mote
