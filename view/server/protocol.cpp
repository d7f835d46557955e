#include "view/server/protocol.hpp"

#include "io/files/input_file.hpp"
#include "view/pictures/inspection.hpp"

namespace mote {
namespace {

constexpr std::size_t max_diagnostics = 100;

Json json_of_vector(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

double number_within(const Json& json, double low, double high) {
    const auto number = json.get<double>();
    if (!(number >= low && number <= high)) throw Error("{:g} is not from {:g} to {:g}", number, low, high);
    return number;
}

Vec3 point_in(const Json& json) {
    const auto part = [&](std::size_t axis) { return number_within(json.at(axis), -1e9, 1e9); };
    return {part(0), part(1), part(2)};
}

Json json_of_controls(const Controls& controls) {
    const std::optional<FreeCamera>& camera = controls.camera;
    return {{"frame", controls.frame ? Json(*controls.frame) : Json()},
            {"isPlaying", controls.is_playing},
            {"quality", controls.quality},
            {"camera", camera ? Json{{"position", json_of_vector(camera->position)},
                                     {"lookAt", json_of_vector(camera->look_at)},
                                     {"focalLength", camera->focal_length}}
                              : Json()},
            {"layer", controls.display.layer},
            {"exposure", controls.display.exposure},
            {"sequence", controls.sequence}};
}

/// Returns rising frames as runs, each its first and its last.
Json runs_of(const std::vector<int>& frames) {
    Json runs = Json::array();
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (i == 0 || frames[i] != frames[i - 1] + 1) runs.push_back({frames[i], frames[i]});
        runs.back()[1] = frames[i];
    }
    return runs;
}

Json json_of_listed(const SessionState::Listed& listed) {
    return {{"frame", listed.frame}, {"id", listed.id}, {"quality", listed.quality}};
}

Json json_of_list(const std::vector<SessionState::Listed>& pictures) {
    Json list = Json::array();
    std::ranges::transform(pictures, std::back_inserter(list), json_of_listed);
    return list;
}

/// Returns the lines round a place. Each is split where the place begins, and cut short if it is long.
Json lines_round(const SourceLocation& where) {
    constexpr int context = 2;
    constexpr std::size_t reach = 300;
    Json lines = Json::array();
    std::string_view rest = where.source && where.line > 0 ? std::string_view(where.source->text) : "";
    for (int number = 1; !rest.empty() && number <= where.line + context; ++number) {
        const std::string_view line = take_line(rest);
        if (number < where.line - context) continue;
        const std::size_t column =
            number == where.line ? min(static_cast<std::size_t>(max(where.column, 1) - 1), line.size()) : 0;
        lines.push_back({{"number", number},
                         {"head", line.substr(column - min(column, reach), min(column, reach))},
                         {"tail", line.substr(column, reach)}});
    }
    return lines;
}

Json json_of_diagnostics(std::vector<Diagnostic> diagnostics) {
    std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& one) {
        return std::pair(one.where.source ? one.where.source->name : "", one.where.line);
    });
    Json list = Json::array();
    for (const auto& [where, message] : std::span(diagnostics).first(min(diagnostics.size(), max_diagnostics)))
        list.push_back({{"place", where.source ? where.text() : ""},
                        {"message", message},
                        {"line", where.line},
                        {"lines", lines_round(where)}});
    return list;
}

Json json_of_outline(const Source& source) {
    const Source::Outline& outline = source.outline();
    return {{"frames", runs_of(outline.frames)}, {"fps", outline.fps},
            {"layers", outline.layers},          {"isFlat", outline.is_flat},
            {"hasCamera", outline.has_camera},   {"sequences", outline.sequences},
            {"sequence", outline.sequence}};
}

/// JSON has no NaN or infinity, and a float's shortest text is shorter than its double's.
std::string text_of_number(const StridedView& numbers, std::size_t row) {
    return is_integer(numbers.type) ? std::to_string(numbers.at<std::int64_t>(row))
                                    : fmt::format("{:.5g}", numbers.at(row));
}

}  // namespace

Controls parse_controls(std::string_view text) {
    try {
        const Json json = Json::parse(text);
        Controls controls;
        if (!json.at("frame").is_null()) controls.frame = static_cast<int>(number_within(json["frame"], -2e9, 2e9));
        controls.is_playing = json.at("isPlaying").get<bool>();
        controls.quality = static_cast<Quality>(
            static_cast<int>(number_within(json.at("quality"), 0, static_cast<int>(Quality::full))));
        if (const Json& camera = json.at("camera"); !camera.is_null())
            controls.camera = {point_in(camera.at("position")), point_in(camera.at("lookAt")),
                               number_within(camera.at("focalLength"), 0.01, 1e6)};
        controls.display = {json.at("layer").get<std::string>(), number_within(json.at("exposure"), -40, 40)};
        controls.sequence = json.at("sequence").get<std::string>();
        return controls;
    } catch (const Json::exception& error) {
        throw Error(error.what());
    }
}

Json json_of(const SessionState& state, const std::string& title) {
    const SimulationCache::Status& status = state.simulation;
    const auto simulation = state.source ? state.source->simulation() : nullptr;
    std::vector<Diagnostic> warnings = state.source ? state.source->outline().warnings : std::vector<Diagnostic>();
    std::ranges::copy(status.warnings, std::back_inserter(warnings));
    Json failed = runs_of(state.failed);
    if (status.failed_at) failed.push_back({*status.failed_at, state.source->outline().frames.back()});
    return {
        {"revision", state.revision},
        {"failed", failed},
        {"title", title},
        {"isLoading", state.is_loading},
        {"outline", state.source ? json_of_outline(*state.source) : Json()},
        {"controls", json_of_controls(state.controls)},
        {"pictures", json_of_list(state.pictures)},
        {"before", json_of_list(state.before)},
        {"latest", state.latest ? json_of_listed(*state.latest) : Json()},
        {"work",
         state.work ? Json{{"frame", state.work->frame}, {"quality", state.work->quality}, {"share", state.work->share}}
                    : Json()},
        {"simulation", simulation ? Json{{"key", simulation->key()},
                                         {"held", runs_of(status.held)},
                                         {"reached", status.reached ? Json(*status.reached) : Json()},
                                         {"counted", status.counted},
                                         {"steps", status.steps},
                                         {"isBusy", status.is_busy}}
                                  : Json()},
        {"errors", json_of_diagnostics(state.errors)},
        {"warnings", json_of_diagnostics(warnings)}};
}

Json json_of(const Picture& picture) {
    Json json{{"width", picture.rendering.size[0]},
              {"height", picture.rendering.size[1]},
              {"isFree", picture.request.camera.has_value()},
              {"viewpoint", nullptr}};
    if (const std::optional<Viewpoint>& viewpoint = picture.rendering.viewpoint) {
        const CameraView& view = viewpoint->view;
        json["viewpoint"] = {{"position", json_of_vector(view.position)},
                             {"right", json_of_vector(view.right)},
                             {"up", json_of_vector(view.up)},
                             {"forward", json_of_vector(view.forward)},
                             {"focalPixels", view.focal_pixels},
                             {"shift", {view.shift_x, view.shift_y}},
                             {"subjectDistance", viewpoint->subject_distance},
                             {"shutter", viewpoint->shutter},
                             {"hasSubject", viewpoint->has_subject}};
    }
    return json;
}

Json json_of(const std::vector<SimulationCache::Series>& series) {
    Json list = Json::array();
    for (const auto& [name, is_gas, counts] : series)
        list.push_back({{"name", name}, {"isGas", is_gas}, {"counts", counts}});
    return list;
}

Json json_of_pixel(const Layer& layer, double across, double down) {
    const auto place = [](double fraction, int size) {
        return static_cast<int>(std::clamp<double>(fraction * size, 0, size - 1));
    };
    const Float4 pixel = layer.values->at(place(across, layer.values->width), place(down, layer.values->height));
    Json channels = Json::array();
    for (std::size_t i = 0; i < layer.channels.size(); ++i)
        channels.push_back({{"name", layer.channels[i]}, {"value", fmt::format("{:.4g}", float{pixel[i]})}});
    return channels;
}

Json json_of_particle(const AttributeTable& particles, std::size_t row) {
    Json attributes = Json::array();
    for (const Column& column : particles.columns) {
        Json values = Json::array();
        for (std::size_t i = 0; i < column.width(); ++i)
            values.push_back(column.strings ? std::string(column.string_at(row, i))
                                            : text_of_number(column.components[i], row));
        if (&column == particles.find("emitter")) {
            const auto emitter = static_cast<std::size_t>(column.components[0].at<std::int64_t>(row));
            if (emitter < particles.emitter_names.size()) values[0] = particles.emitter_names[emitter];
        }
        if (&column == particles.find("life") && column.components[0].at(row) >= unlimited_life)
            values[0] = "unlimited";
        if (&column != particles.find("id")) attributes.push_back({{"name", column.name}, {"values", values}});
    }
    const Column* const position = particles.find("position");
    return {{"id", std::to_string(id_of(particles, row))},
            {"position", json_of_vector(position != nullptr ? position->vector_at(row) : Vec3{})},
            {"attributes", attributes}};
}

}  // namespace mote
