#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/frame.hpp"
#include "core/geometry/triangle_mesh.hpp"

namespace mote {

// Text or binary in either byte order, with any numeric types. Errors name the file.

TriangleMesh parse_ply_mesh(std::string bytes, std::string_view name);

/// The vertices' positions, and their velocities, radii and colours if they have them. Colours
/// stored as integers are taken as sRGB.
Frame read_ply_points(const std::filesystem::path& path);

}  // namespace mote
