#pragma once

#include <filesystem>

#include "io/files/staged_file.hpp"
#include "io/usd/usd_writer.hpp"
#include "shot/sequences/frame_path.hpp"

namespace mote {

/// Returns the path of the USD stage for a sequence of USD frames: name.usda for name.####.usda, and likewise for
/// .usdc. Any other path has no stage.
std::optional<std::filesystem::path> usd_stage_path(const FramePath& frames);

/// Writes a USD stage whose value clips are the frames. They must have the attributes of `model`.
void write_usd_stage(const UsdPrimToWrite& model, const std::optional<FrameRate>& fps, const FramePath& path,
                     const std::vector<int>& frames, StagedFile& file);

/// Whether the file is just as `write_usd_stage` wrote it for that sequence, so that replacing it loses nothing.
bool is_own_usd_stage(const std::filesystem::path& file, const FramePath& frames);

}  // namespace mote
