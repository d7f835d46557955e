#include "view/pictures/viewport.hpp"

#include "render/framing.hpp"

namespace mote {
namespace {

constexpr std::array default_resolution{1280, 720};

Camera camera_of(const FreeCamera& free, const Camera& shot) {
    Camera camera;
    camera.position = free.position;
    camera.look_at = free.look_at;
    camera.focal_length = free.focal_length;
    camera.resolution = shot.resolution;
    camera.shutter = shot.shutter;
    return camera;
}

double subject_distance(const Camera& camera, const CameraView& view, const Bounds& subject, double time) {
    if (!camera.track && !camera.file_camera) return length(camera.look_at.at(time) - view.position);
    const double depth = dot((subject.is_empty() ? Vec3{} : subject.centre()) - view.position, view.forward);
    return depth > near_clip ? depth : framing_radius(subject);
}

}  // namespace

Viewpoint fit_to_request(RenderSetup& setup, const PictureRequest& request, const Bounds& subject, double time) {
    if (!setup.camera) setup.camera = framing_camera(subject, default_resolution);
    if (request.camera) setup.camera = camera_of(*request.camera, *setup.camera);
    Camera& camera = *setup.camera;
    const CameraView view = camera.view_at(time);
    const Viewpoint viewpoint{view, subject_distance(camera, view, subject, time), camera.shutter.at(time),
                              !subject.is_empty()};
    if (request.quality == Quality::full) return viewpoint;

    const bool is_draft = request.quality == Quality::draft;
    const double most_pixels = is_draft ? 480 * 270 : 960 * 540;
    const double scale = min(std::sqrt(most_pixels / view.width / view.height), 1.0);
    for (int& pixels : camera.resolution) pixels = max(static_cast<int>(std::lround(pixels * scale)), 1);
    RenderSettings& settings = setup.settings;
    settings.samples = min(settings.samples, is_draft ? 2 : 4);
    settings.shadow_resolution = min(settings.shadow_resolution, is_draft ? 64 : 128);
    settings.denoise = settings.denoise || (settings.bounces > 0 && settings.samples > 1);
    return viewpoint;
}

}  // namespace mote
