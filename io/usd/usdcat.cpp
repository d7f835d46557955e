#include "io/usd/usdcat.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "core/runtime/text.hpp"
#include "io/files/file_format.hpp"
#include "io/files/subprocess.hpp"

namespace mote {
namespace {

/// `usdcat` tells a file's format by its name, so it works in a temporary folder.
class ScratchFolder {
public:
    ScratchFolder() {
        std::error_code ignored;
        std::string name = (std::filesystem::temp_directory_path(ignored) / "mote-usd-XXXXXX").string();
        if (mkdtemp(name.data()) == nullptr)
            throw Error("cannot make the temporary folder {}; set TMPDIR to one that can be written", name);
        path_ = name;
    }
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// A reference that does not resolve is only a warning to OpenUSD, but would leave part of the scene out. A MaterialX
/// file holds nothing that mote reads.
bool reports_lost_part(std::string_view line) {
    const auto says = [&](const char* words) { return line.find(words) != std::string_view::npos; };
    return !says(".mtlx@") &&
           std::ranges::any_of(std::array{"Could not open asset", "Could not load sublayer", "Unresolved reference",
                                          "Unresolved payload", "Cycle detected", "has cycles", "Unable to open clip"},
                               says);
}

/// Takes OpenUSD's own source file, and its addresses in memory, off one of its messages.
std::string_view plain_message(std::string_view line) {
    if (const std::size_t dashes = line.find(" -- "); dashes != std::string_view::npos) line.remove_prefix(dashes + 4);
    return trimmed(line.substr(0, line.find(" (instantiating stage")));
}

std::string run_usdcat(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "usdcat");
    std::optional<Subprocess> process;
    try {
        process.emplace(std::move(arguments));
    } catch (const Error& error) {
        throw Error("binary or composed USD {}; it comes with OpenUSD and with Houdini", error.what());
    }
    const Subprocess::Result result = process->finish(std::size_t{1} << 20U);
    std::string report;
    for (std::string_view rest = result.errors; !rest.empty() && report.size() < 400;) {
        const std::string_view line = plain_message(take_line(rest));
        if (result.has_succeeded ? reports_lost_part(line) : !line.empty())
            report += fmt::format("{}{}", report.empty() ? "" : " ", line);
    }
    if (result.has_succeeded && report.empty()) return result.output;
    throw Error("usdcat cannot read or write all of it: {}",
                report.empty() ? "it gave no reason, so the file may be damaged or truncated" : report);
}

/// Returns nothing for a layer that cannot be read. Loading its stage reports why.
std::string layer_text(const std::filesystem::path& layer) {
    try {
        if (read_start(layer, 5) == "#usda") return read_file(layer);
        const ScratchFolder folder;
        run_usdcat({"-o", (folder.path() / "layer.usda").string(), std::filesystem::absolute(layer).string()});
        return read_file(folder.path() / "layer.usda");
    } catch (const Error&) {
        return "";
    }
}

}  // namespace

void require_usdcat() { run_usdcat({"--help"}); }

// The open file outlives its folder.
ByteSource flatten_usd(const std::filesystem::path& path) {
    const ScratchFolder folder;
    const std::filesystem::path flat = folder.path() / "flat.usda";
    run_usdcat({"--flatten", "--skipSourceFileComment", "-o", flat.string(), std::filesystem::absolute(path).string()});
    return ByteSource(flat);
}

// An asset path stands between two @ on one line.
std::vector<std::filesystem::path> usd_layer_files(const std::filesystem::path& root) {
    constexpr std::size_t max_layers = 1000;
    std::vector<std::filesystem::path> layers{root.lexically_normal()};
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const std::string text = layer_text(layers[i]);
        for (std::size_t begin = text.find('@'); begin != std::string::npos && layers.size() < max_layers;) {
            const std::size_t end = text.find_first_of("@\n", begin + 1);
            const std::filesystem::path named =
                (layers[i].parent_path() / text.substr(begin + 1, end - begin - 1)).lexically_normal();
            if (is_scene_format(format_of_name(named)) && std::ranges::count(layers, named) == 0)
                layers.push_back(named);
            begin = end == std::string::npos ? end : text.find('@', end + 1);
        }
    }
    return layers;
}

std::string usd_layer_metadata(const std::filesystem::path& path) {
    return run_usdcat({"--layerMetadata", std::filesystem::absolute(path).string()});
}

void write_usd_layer(std::string_view extension, StagedFile& file, const std::function<void(StagedFile&)>& write_text) {
    if (extension != ".usdc") return write_text(file);
    const ScratchFolder folder;
    StagedFile text(folder.path() / "layer.usda", folder.path());
    write_text(text);
    text.commit_without_sync();
    run_usdcat({"-o", (folder.path() / "layer.usdc").string(), text.target().string()});
    const ByteSource binary(folder.path() / "layer.usdc");
    file.append_chunks(binary.size(), std::size_t{1} << 20U, [&](std::size_t begin, std::size_t end) {
        return binary.text({begin, end - begin});
    });
}

}  // namespace mote
