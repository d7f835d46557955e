#pragma once

#include <filesystem>

#include "core/animation/camera_track.hpp"
#include "core/animation/clock.hpp"

namespace mote {

/// Reads a .chan camera track. Each line holds a frame, a position, three angles and perhaps a vertical field of view.
/// Throws an Error that names the file and the line, also if the track misses all of the clock's frames.
CameraTrack read_chan(const std::filesystem::path& path, const Clock& clock);

}  // namespace mote
