#pragma once

#include "core/animation/file_camera.hpp"
#include "core/geometry/mesh/mesh_sequence.hpp"
#include "core/params/asset_resolver.hpp"
#include "core/params/object_choice.hpp"
#include "io/scenes/object_selection.hpp"

namespace mote {

// These put what moves in a file, or in a sequence of files, on the shot's clock.

/// Returns the file's seconds at a time of the simulation: the frame of the scene that names it, over that scene's
/// rate.
double file_seconds_at(const SequenceTiming& timing, const ObjectChoice& choice, double time);

std::shared_ptr<const MeshSequence> make_scene_mesh(ObjectSelection meshes, const SequenceTiming& timing,
                                                    const ObjectChoice& choice);
/// Returns null unless the points move, and are the same ones throughout.
std::shared_ptr<const MeshSequence> make_point_paths(ObjectSelection points, const SequenceTiming& timing,
                                                     const ObjectChoice& choice);
FileCamera make_file_camera(ObjectSelection camera, const SequenceTiming& timing, const ObjectChoice& choice);

/// Checks each of the files in `range`, and returns a mesh that reads them again as they are needed.
std::shared_ptr<const MeshSequence> make_mesh_sequence(const InputFile& file, const FrameRange& range,
                                                       const std::string& object);

/// These round a frame down and up, unless it is whole but for rounding.
int frame_before(double frame);
inline int frame_after(double frame) { return -frame_before(-frame); }

}  // namespace mote
