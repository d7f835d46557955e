#pragma once

#include "core/params/parse_context.hpp"
#include "shot/scene/input_digests.hpp"

namespace mote {

/// Installs the loaders through which settings read the files that they name. The context must outlive the loaders.
void add_loaders(SceneContext& context, const std::shared_ptr<InputDigests>& input_digests);

/// Replaces any `####` in a file name with the frame. A path that exists as it is spelled is returned unchanged.
std::filesystem::path path_at(const std::filesystem::path& path, int frame);
inline bool is_sequence_pattern(const std::filesystem::path& path) { return path_at(path, 0) != path_at(path, 1); }

}  // namespace mote
