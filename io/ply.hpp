#pragma once

#include "core/frame.hpp"
#include "io/staged_file.hpp"

namespace mote {

/// Binary little-endian PLY, with the frame, the frame rate and the emitters' names as comments.
/// The frame has all of `attributes`.
void write_ply(const Frame& frame, AttributeSet attributes, StagedFile& file);

}  // namespace mote
