#include "tests/support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "io/files/input_file.hpp"
#include "shot/run.hpp"
#include "sim/retimed_simulation.hpp"

namespace mote::test {
namespace {

AttributeSet every_attribute() {
    AttributeSet all = AttributeSet::all();
    all.add({Attribute::cloth_vertex, Attribute::cloth_torn});
    for (const GasGrid grid : all_gas_grids) all.add(grid);
    return all;
}

}  // namespace
namespace {

Scene load(const TempFolder& folder, const std::string& scene, const FileMap& files,
           const std::vector<std::string>& overrides = {}) {
    for (const auto& [name, content] : files) folder.write(name, content);
    return load_scene(folder.write("shot.yaml", scene), overrides);
}

Frame run_to_end(const World& world) {
    RetimedSimulation simulation(world);
    while (simulation.next_frame() <= world.clock.frames.last) simulation.advance();
    return simulation.snapshot(every_attribute());
}

struct SilentListener : RunListener {
    void frame_done(const FrameReport& /*report*/) override {}
    void warn(const std::string& /*message*/) override {}
};

}  // namespace

TempFolder::TempFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "mote-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make {}", pattern);
    path_ = pattern;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
}

std::map<std::string, std::string> TempFolder::files(const std::string& subfolder) const {
    std::map<std::string, std::string> found;
    if (!std::filesystem::exists(path_ / subfolder)) return found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path_ / subfolder)) {
        const bool is_metadata =
            std::ranges::count(entry.path(), metadata_folder) > 0 && entry.path().extension() != ".part";
        if (entry.is_regular_file() && !is_metadata)
            found[entry.path().lexically_relative(path_ / subfolder)] = read_file(entry.path());
    }
    return found;
}

std::string clock(int last_frame, int substeps, int fps) {
    return fmt::format("time: {{fps: {}, frames: [0, {}], substeps: {}}}\n", fps, last_frame, substeps);
}

std::vector<Frame> simulate(const std::string& scene, const FileMap& files) {
    const TempFolder folder;
    const World world = load(folder, scene, files).world;
    std::vector<Frame> frames;
    for (RetimedSimulation simulation(world); simulation.next_frame() <= world.clock.frames.last;) {
        simulation.advance();
        if (simulation.next_frame() > world.clock.frames.first)
            frames.push_back(simulation.snapshot(every_attribute()));
    }
    return frames;
}

Frame last_frame(const std::string& scene, const FileMap& files) {
    const TempFolder folder;
    return run_to_end(load(folder, scene, files).world);
}

Image picture(const std::string& scene, const FileMap& files, const AovSet& layers) {
    const TempFolder folder;
    const Scene loaded = load(folder, scene, files);
    return render(loaded.render_setup, run_to_end(loaded.world), layers);
}

void run_scene(const TempFolder& folder, const std::string& scene) {
    const Scene loaded = load(folder, scene, {});
    SilentListener listener;
    RunStats stats;
    run_shot({loaded, FrameSelection(loaded.world.clock.frames), folder.path() / "out"}, listener, stats);
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

std::string scene_errors(const std::string& scene, const FileMap& files, const std::vector<std::string>& overrides) {
    const TempFolder folder;
    std::string text = error_of([&] { load(folder, scene, files, overrides); });
    const std::string prefix = folder.path().string() + "/";
    for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix))
        text.erase(at, prefix.size());
    return text;
}

testing::AssertionResult is_near(const Vec3& actual, const Vec3& expected, double tolerance) {
    if (is_finite(actual) && max_component(abs(actual - expected)) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fmt::format("[{}, {}, {}] is not within {} of [{}, {}, {}]", actual.x,
                                                      actual.y, actual.z, tolerance, expected.x, expected.y,
                                                      expected.z);
}

testing::AssertionResult is_near(const Vec3f& actual, const Vec3& expected, double tolerance) {
    return is_near(actual.as<double>(), expected, tolerance);
}

testing::AssertionResult contains(const std::string& text, std::string_view part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fmt::format("\"{}\" is not in \"{}\"", part, text);
}

double mean(std::size_t count, const std::function<double(std::size_t)>& value) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += value(i);
    return sum / static_cast<double>(count);
}

}  // namespace mote::test
