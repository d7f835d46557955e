#pragma once

#include "shot/compare/file_pairs.hpp"
#include "view/pictures/viewport.hpp"

namespace mote {

// A cache, a volume or a mesh has no look of its own, so it is drawn under neutral lights, on a grey background.

/// Returns the extinction at which a file's fog shows its shape, or nothing if it holds no fog.
std::optional<double> fitting_extinction(const FilePair& file, const FileContents& contents);

/// Returns the points of a file in metres with Y up, or nothing if it is no point cache.
std::optional<PointTable> points_in(const FileContents& contents);

Bounds bounds_of(const FileContents& contents);
std::vector<GuideLine> bounding_box_lines(const FileContents& contents, const CameraView& view);

Rendering render_file(const FilePair& file, const FileContents& contents, double extinction,
                      const PictureRequest& request, const ProgressHandler& progress);

}  // namespace mote
