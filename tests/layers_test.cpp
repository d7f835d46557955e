#include <algorithm>
#include <set>

#include "io/files/input_file.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// Each folder, with the folders and the confined libraries that it may include.
const std::map<std::string, std::set<std::string_view>> may_include{
    {"core", {"tbb"}},
    {"forces", {"core"}},
    {"integrators", {"core"}},
    {"sim", {"core", "forces", "integrators"}},
    {"volumes", {"core"}},
    {"render", {"core", "volumes"}},
    {"io", {"core", "yaml-cpp", "OpenEXR", "openvdb", "OpenColorIO"}},
    {"shot", {"core", "forces", "integrators", "sim", "volumes", "render", "io"}},
    {"view", {"core", "forces", "integrators", "sim", "volumes", "render", "io", "shot"}},
    {"cli", {"core", "forces", "integrators", "sim", "volumes", "render", "io", "shot", "view", "CLI", "spdlog"}}};

bool is_restricted(std::string_view name) {
    return name == "cli" ||
           std::ranges::any_of(may_include, [&](const auto& layer) { return layer.second.contains(name); });
}

TEST(Layers, IncludesRunDownwardOnly) {
    int includes = 0;
    for (const auto& [layer, allowed] : may_include) {
        for (const auto& entry :
             std::filesystem::recursive_directory_iterator(std::filesystem::path(MOTE_SOURCE_DIR) / layer)) {
            const std::string source = entry.is_regular_file() ? read_file(entry.path()) : "";
            for (std::string_view rest = source; !rest.empty();) {
                std::string_view line = take_line(rest);
                if (take_word(line) != "#include") continue;
                const std::string_view path = take_word(line).substr(1);
                const std::string_view folder = path.substr(0, path.find('/'));
                EXPECT_TRUE(folder == layer || !is_restricted(folder) || allowed.contains(folder))
                    << entry.path() << " includes " << path;
                ++includes;
            }
        }
    }
    EXPECT_GT(includes, 100);
}

}  // namespace
}  // namespace mote::test
