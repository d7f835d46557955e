#pragma once

#include "core/animation/clock.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// Throws Error unless ffmpeg is on the PATH and has libx264.
void require_ffmpeg();

/// Encodes an H.264 MP4 of the PNG files that `png_of` gives, through ffmpeg. `quality` is x264's rate factor.
void write_movie(std::size_t frames, const std::function<std::string(std::size_t)>& png_of, const FrameRate& fps,
                 int quality, StagedFile& file);

}  // namespace mote
