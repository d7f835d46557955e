#pragma once

#include "render/renderer.hpp"
#include "view/pictures/layers.hpp"

namespace mote {

/// The steps in which a picture is refined. `full` is just what `mote run` renders.
enum class Quality { draft, medium, full };

/// A level camera that the artist steers. Its focal length is in millimetres, on a sensor 36 mm wide.
struct FreeCamera {
    Vec3 position, look_at;
    double focal_length;

    friend bool operator==(const FreeCamera&, const FreeCamera&) = default;
};

struct PictureRequest {
    int frame;
    Quality quality;
    std::optional<FreeCamera> camera;  ///< Without one, the picture is seen through the shot's.
    std::string layer;
};

/// Where a picture is seen from, at its full resolution.
struct Viewpoint {
    CameraView view;
    double subject_distance;  ///< How far ahead a free camera that starts here should turn round.
    double shutter;
    bool has_subject;  ///< False if the frame holds nothing.
};

/// A picture as a source makes it. Its layers are smaller than `size` unless its quality is full.
struct Rendering {
    std::shared_ptr<const LayerSet> layers;
    std::array<int, 2> size;
    std::optional<Viewpoint> viewpoint{};
};

/// Gives a setup the request's camera, or one that frames `subject` if it has none, and lowers its quality as asked.
/// `time` is the shot's.
Viewpoint fit_to_request(RenderSetup& setup, const PictureRequest& request, const Bounds& subject, double time);

}  // namespace mote
