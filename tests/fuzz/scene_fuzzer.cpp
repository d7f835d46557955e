// All that `mote check` does with a scene's text.

#include <unistd.h>

#include <cstdint>
#include <fstream>

#include "core/runtime/memory.hpp"
#include "shot/pipeline/preflight.hpp"

namespace {

/// With the small mesh that the seeds name.
class Scratch {
public:
    Scratch() {
        mote::set_memory_limit("16M");  // So that what is accepted is also quick.
        std::filesystem::create_directory(path);
        std::ofstream(path / "cube.obj") << "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\n"
                                            "f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 1/1 4/2 3/3\nf 2/1 3/2 4/3\n";
    }
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    const std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("mote-fuzz-{}", getpid());
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace mote;
    static const Scratch scratch;
    const std::filesystem::path file = scratch.path / "shot.yaml";
    std::ofstream(file, std::ios::binary) << std::string_view(reinterpret_cast<const char*>(data), size);
    try {
        const Scene scene = load_scene(file);
        const Simulation simulation(scene.world);
        for (const Diagnostic& warning : scene_warnings(scene, &simulation)) warning.excerpt();
        const int last = scene.world.clock.frames.last;
        check_job({scene, FrameSelection(FrameRange{last, last}), scratch.path, {.defers_movies = true}}, &simulation);
    } catch (const SceneError& error) {
        error.with_excerpts();
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
