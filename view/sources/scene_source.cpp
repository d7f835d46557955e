#include "io/files/file_format.hpp"
#include "io/scenes/scene_file.hpp"
#include "io/usd/usdcat.hpp"
#include "render/framing.hpp"
#include "shot/batch/cache_keys.hpp"
#include "shot/outputs/display_settings.hpp"
#include "shot/pipeline/edited_frame.hpp"
#include "shot/pipeline/preflight.hpp"
#include "shot/scene/assets.hpp"
#include "view/sources/file_stamp.hpp"
#include "view/sources/source.hpp"

namespace mote {
namespace {

class SceneSource : public Source {
public:
    SceneSource(std::shared_ptr<const Scene> scene, const Source* previous, ViewResources& resources)
        : scene_(std::move(scene)), layers_(offered_layers(scene_->render_setup)) {
        const Clock& clock = scene_->world.clock;
        const Job job{*scene_, FrameSelection(clock.frames), {}};
        check_job(job, nullptr);
        const CacheKeys keys(job);
        key_ = digest_of_all({keys.simulation_key(), keys.render_setup_key()});
        sequences_ = keys.render_setup_sequences();
        std::vector<std::string> simulated{keys.simulation_key()};
        for (const Scene::NamedOutput& named : scene_->outputs) {
            if (named.output->affects_images()) simulated.push_back(named.settings);
        }
        display_ = scene_->display();
        if (previous != nullptr) simulation_ = previous->simulation();
        // Errors with a place point into the old text, so a scene that has them is checked again.
        const Digest simulation_key = digest_of_all(simulated);
        const auto has_place = [](const Diagnostic& error) { return error.where.source != nullptr; };
        if (!simulation_ || simulation_->key() != simulation_key ||
            std::ranges::any_of(simulation_->status().errors, has_place))
            simulation_ = std::make_shared<SimulationCache>(scene_, simulation_key, resources);

        outline_ = {job.frames.list(), clock.fps.per_second(), {}};
        for (const auto& [name, aovs] : layers_) outline_.layers.push_back(name);
        outline_.has_camera = scene_->render_setup.camera.has_value();
        outline_.warnings = scene_->warnings;
    }

    const Outline& outline() const override { return outline_; }
    std::string key_of(int frame) const override {
        const DisplaySettings display = display_ != nullptr ? *display_ : DisplaySettings();
        std::string key = fmt::format("{} {} {}", key_, display.view_identity(),
                                      display.exposure_at(scene_->world.clock.simulated_time(frame)));
        for (const InputFile& sequence : sequences_)
            key += FileStamp::of(nearest_file(sequence, frame).value_or("")).text();
        return key;
    }
    std::shared_ptr<SimulationCache> simulation() const override { return simulation_; }

    std::vector<std::filesystem::path> inputs() const override {
        const Provenance& provenance = scene_->provenance;
        std::vector<std::filesystem::path> files = provenance.all_files();
        for (const Provenance::Part* part : {&provenance.simulation, &provenance.render_setup}) {
            for (const InputFile& file : part->files) {
                // A sequence's folder changes when it gains a frame.
                if (is_sequence_pattern(file.path)) {
                    files.push_back(std::filesystem::absolute(file.path).parent_path());
                } else if (format_of_name(file.path) == FileFormat::usd) {
                    std::ranges::copy(usd_layer_files(file.path), std::back_inserter(files));
                }
            }
        }
        if (display_ != nullptr) std::ranges::copy(display_->view().files(), std::back_inserter(files));
        return files;
    }

    std::optional<Rendering> render(const PictureRequest& request, const ProgressHandler& progress) const override {
        const auto simulated = simulation_->find(request.frame);
        if (!simulated) return std::nullopt;
        const Frame& frame = simulated->frame;
        RenderSetup setup = scene_->render_setup;
        const bool needs_subject = !setup.camera || setup.camera->track || setup.camera->file_camera;
        const Viewpoint viewpoint =
            fit_to_request(setup, request, needs_subject ? bounds_of(frame) : Bounds{}, frame.shot_time);
        // A plate is only right behind the camera that it was shot with.
        AovSet aovs{.plate = !request.camera};
        for (const auto& [name, own] : layers_) aovs = name == request.layer ? aovs | own : aovs;
        PaintTextures paint;
        for (const auto& [collider, texture] : simulated->paint) paint[collider] = &texture;

        LayerSet layers = layers_of(render_with_edits(frame, *scene_, std::move(setup), aovs, paint, progress));
        if (display_ != nullptr) {
            layers.view = display_->view();
            layers.exposure = display_->exposure_at(frame.time);
        }
        return Rendering{std::make_shared<const LayerSet>(std::move(layers)),
                         {viewpoint.view.width, viewpoint.view.height},
                         viewpoint};
    }

    std::shared_ptr<const AttributeTable> particles(int frame) const override {
        const auto simulated = simulation_->find(frame);
        return simulated ? std::shared_ptr<const AttributeTable>(simulated, &simulated->frame) : nullptr;
    }

    std::vector<GuideLine> guides(int frame, const CameraView& view) const override {
        return guide_lines(scene_->guides, view, scene_->world.clock.simulated_time(frame));
    }

private:
    std::shared_ptr<const Scene> scene_;
    std::vector<std::pair<std::string, AovSet>> layers_;
    const DisplaySettings* display_ = nullptr;  // That of the scene's first PNG or movie.
    Digest key_;
    std::vector<InputFile> sequences_;
    std::shared_ptr<SimulationCache> simulation_;
    Outline outline_{};
};

}  // namespace

std::shared_ptr<const Source> load_scene_source(const std::filesystem::path& path,
                                                std::span<const std::string> overrides, const Source* previous,
                                                ViewResources& resources) {
    forget_open_scene_files();
    ViewTransform::forget_files();
    const auto scene = std::make_shared<Scene>(load_scene(path, overrides));
    for (Scene::NamedOutput& named : scene->outputs) named.is_written = false;
    return std::make_shared<const SceneSource>(scene, previous, resources);
}

}  // namespace mote
