#pragma once

#include "core/params/parse_context.hpp"
#include "shot/scene/input_digests.hpp"

namespace mote {

/// Lets a scene's settings load the files that they name. The context outlives the loaders.
void add_loaders(SceneContext& context, const std::shared_ptr<InputDigests>& input_digests);

/// The file for a frame, of a name that may hold `####`. A file that has such a name itself is no sequence.
std::filesystem::path path_at(const std::filesystem::path& path, int frame);
inline bool is_sequence_pattern(const std::filesystem::path& path) { return path_at(path, 0) != path_at(path, 1); }

}  // namespace mote
