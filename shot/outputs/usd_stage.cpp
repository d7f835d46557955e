#include "shot/outputs/usd_stage.hpp"

#include "io/files/input_file.hpp"
#include "io/usd/usdcat.hpp"

namespace mote {
namespace {

/// Returns the comment that ends a USD stage. It shows that the stage belongs to those frames, and is unedited.
std::string checksum_line(std::string_view stage, const FramePath& frames) {
    const std::string name = std::filesystem::path(frames.text()).filename().string();
    return fmt::format("# mote checksum {}\n", digest_of_all({name, std::string(stage)}));
}

}  // namespace

std::optional<std::filesystem::path> usd_stage_path(const FramePath& frames) {
    if (!frames.has_frame_number() || (frames.extension() != ".usda" && frames.extension() != ".usdc"))
        return std::nullopt;
    std::string name = std::filesystem::path(frames.without_frame_number()).filename().string();
    if (name.starts_with('.')) name.insert(0, "points");
    return std::filesystem::path(frames.before_frame_number()).parent_path() / name;
}

void write_usd_stage(const UsdPrimToWrite& model, const std::optional<FrameRate>& fps, const FramePath& path,
                     const std::vector<int>& frames, StagedFile& file) {
    const std::filesystem::path stage = *usd_stage_path(path);
    std::vector<UsdClip> clips;
    clips.reserve(frames.size());
    for (const int frame : frames)
        clips.push_back(
            {frame, std::filesystem::path(path.at(frame)).lexically_relative(stage.parent_path()).string()});
    const std::string text = usd_stage_text(model, fps, clips, stage.filename().string());
    write_usd_layer(path.extension(), file, [&](StagedFile& layer) { layer.append(text + checksum_line(text, path)); });
}

bool is_own_usd_stage(const std::filesystem::path& file, const FramePath& frames) {
    // A binary layer keeps no comments.
    if (frames.extension() == ".usdc")
        return read_start(file, 8) == "PXR-USDC" &&
               usd_layer_metadata(file).find(R"(string mote = "stage")") != std::string::npos;
    constexpr std::size_t longest_stage = std::size_t{1} << 28U;
    const std::string text = read_start(file, longest_stage);
    const std::size_t size = text.size() - min(text.size(), checksum_line("", frames).size());
    return text.ends_with(checksum_line(std::string_view(text).substr(0, size), frames));
}

}  // namespace mote
