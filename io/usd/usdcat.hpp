#pragma once

#include <functional>

#include "io/files/byte_source.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

// OpenUSD's libraries link only with their own C++ runtime, so mote runs its `usdcat` for all but flat text.

/// Throws Error if `usdcat` is not on the PATH.
void require_usdcat();

/// Returns the text of the stage that has this root layer, with all its composition resolved.
ByteSource flatten_usd(const std::filesystem::path& path);
/// Returns the layers that a stage is composed of, from its root layer on, as far as they can be read.
/// A layer that is named but missing is listed too.
std::vector<std::filesystem::path> usd_layer_files(const std::filesystem::path& root);
/// Returns the text of a layer's own metadata.
std::string usd_layer_metadata(const std::filesystem::path& path);

/// Writes a layer as text or, for the extension .usdc, in binary. `write_text` gives the text.
void write_usd_layer(std::string_view extension, StagedFile& file, const std::function<void(StagedFile&)>& write_text);

}  // namespace mote
