#include "render/render_settings.hpp"

#include "core/grids/image.hpp"
#include "core/runtime/text.hpp"

namespace mote {

void RenderSettings::declare(Fields& fields) {
    fields.add("samples", samples, units::none, {.low = 1, .high = 4096},
               "Paths of light a pixel. Powers of two spread best.");
    fields.add("bounces", bounces, units::none, {.low = 0, .high = 1024},
               "How many more times light may scatter, on surfaces, in volumes and among lit particles. At 0 there is "
               "only direct light, with mirrors and glass.");
    fields.add("denoise", denoise, "Removes the noise from the traced light. Points and billboards stay sharp.");
    fields.add("background", background, units::none, non_negative, "A colour under everything. It adds no alpha.");
    fields.add("plate", plate,
               "A picture that lies under PNGs and movies, stretched to their size; with `####`, one a frame.");
    fields.add("shadow_resolution", shadow_resolution, units::none, {.low = 16, .high = 1024},
               "Cells across the shadow of lit particles and, without `bounces`, of volumes. Each light then takes up "
               "to 1 kB × its square.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (denoise && samples < 2)
            parsed.fail("denoise", "needs at least 2 'samples', to tell the noise from the picture");
    });
    fields.on_load([this](const Fields::LoadContext& loading) {
        if (!loading.has("plate")) return;
        plate.timing.shot.speed = 1.0;  // The plate follows the shot's time, not the simulation's.
        assets_ = loading.assets;
        if (!assets_->is_sequence(plate)) loading.open("plate", [&] { still_plate_ = assets_->bitmap(plate.path); });
    });
}

std::shared_ptr<const Bitmap> RenderSettings::plate_at(int frame) const {
    if (still_plate_) return still_plate_;
    return assets_->bitmap(assets_->path_for_frame(plate, frame).value_or(assets_->path_of(plate, frame)));
}

std::vector<std::string> RenderSettings::check_plates(std::span<const int> frames) const {
    std::vector<std::string> first;
    std::size_t others = 0;
    for (const int frame : frames) {
        plate_at(frame);
        std::vector<std::string> warnings = assets_->take_warnings();
        others += first.empty() || warnings.empty() ? 0 : 1;
        if (first.empty()) first = std::move(warnings);
    }
    if (others > 0) first.push_back(fmt::format("the plate has warnings in {}", pluralize(others, "later frame")));
    return first;
}

}  // namespace mote
