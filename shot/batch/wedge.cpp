#include "shot/batch/wedge.hpp"

#include <algorithm>
#include <set>

#include "core/runtime/interruption.hpp"
#include "io/files/input_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/images/png_writer.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "render/framing.hpp"
#include "shot/batch/contact_sheet.hpp"
#include "shot/batch/overwrite_check.hpp"
#include "shot/json.hpp"
#include "shot/pipeline/preflight.hpp"

namespace mote {
namespace {

constexpr std::size_t max_variants = 1000;
constexpr const char* still_name = "for_the_contact_sheet";

struct Variant {
    std::vector<std::string> overrides, label;
    std::string name;  ///< The name of the variant's folder.
    std::string failure{};

    // The members below are set once the variant's scene has been read.
    std::filesystem::path still{};  ///< The thumbnail's source: an image or, without a camera, a point cache.
    int frame = 0;
    ContactSheet::Display display{};
};

std::string name_part(std::string_view text) {
    std::string part;
    for (const char c : lower_case(text.substr(0, 24))) {
        const bool is_kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || c == '-';
        if (is_kept || (!part.empty() && !part.ends_with('_'))) part += is_kept ? c : '_';
    }
    return part.substr(0, part.find_last_not_of('_') + 1);
}

/// Returns every combination of the values. The last parameter changes fastest.
std::vector<Variant> variants_of(const std::vector<WedgeParameter>& parameters) {
    std::vector<Variant> variants(1);
    std::set<std::string> paths;
    for (const auto& [path, values] : parameters) {
        if (!paths.insert(path).second) throw Error("--vary {}: is given twice; list all its values at once", path);
        if (variants.size() * values.size() > max_variants)
            throw Error("--vary: the values make more than {} variants", max_variants);
        for (const Variant& earlier : std::exchange(variants, {})) {
            for (const std::string& value : values) {
                Variant& variant = variants.emplace_back(earlier);
                variant.overrides.push_back(fmt::format("{}={}", path, value));
                variant.label.push_back(fmt::format("{} = {}", path, value));
                variant.name += fmt::format("_{}_{}", name_part(path.substr(path.rfind('.') + 1)), name_part(value));
            }
        }
    }
    const std::size_t digits = std::to_string(variants.size()).size();
    for (std::size_t i = 0; i < variants.size(); ++i)
        variants[i].name = fmt::format("{:0{}}{:.120}", i + 1, digits, variants[i].name);
    return variants;
}

Frame particles_in(const std::filesystem::path& cache) {
    return frame_of(read_points(cache), {Attribute::position, Attribute::radius, Attribute::color, Attribute::opacity});
}

/// Renders a thumbnail for a scene without a camera.
Bitmap render_default_view(Frame frame, const Bounds& bounds) {
    RenderSetup render_setup;
    render_setup.camera = framing_camera(bounds, {640, 480});
    render_setup.looks.push_back({"points", points_look_type().make(), {}});
    for (float& radius : frame.radius) radius = max(radius, static_cast<float>(framing_radius(bounds) / 400));
    return render(render_setup, frame, {});
}

class WedgeRun {
public:
    WedgeRun(const Wedge& wedge, RunListener& listener, RunStats& stats)
        : wedge_(wedge), listener_(listener), stats_(stats), variants_(variants_of(wedge.parameters)) {}

    void execute() {
        check_all();
        const auto shows_same_frame = [&](const Variant& variant) { return variant.frame == variants_[0].frame; };
        ContactSheet sheet(variants_.size(), columns(), aspect_, wedge_.parameters.size(),
                           std::ranges::all_of(variants_, shows_same_frame)
                               ? fmt::format("{}, frame {}", wedge_.title, variants_[0].frame)
                               : wedge_.title + ", middle frames");
        for (Variant& variant : variants_) run(variant);
        fill(sheet);
        publish(sheet_file(), encode_png(sheet.image()));
        publish(list_file(), json_text(list()));
        const auto failures =
            std::ranges::count_if(variants_, [](const Variant& variant) { return !variant.failure.empty(); });
        if (failures > 0)
            throw Error("{} of {} failed; see {}", failures, pluralize(variants_.size(), "variant"),
                        list_file().string());
    }

private:
    std::filesystem::path sheet_file() const { return wedge_.folder / "contact_sheet.png"; }
    std::filesystem::path list_file() const { return wedge_.folder / "wedge.json"; }

    std::size_t columns() const {
        const std::size_t last = wedge_.parameters.back().values.size();
        if (last > 1 && last <= (wedge_.parameters.size() > 1 ? 12 : 3)) return last;
        return static_cast<std::size_t>(std::ceil(std::sqrt(variants_.size())));
    }

    /// Checks every variant, and reports their errors together, without duplicates.
    void check_all() {
        std::set<std::string> seen;
        std::string errors;
        for (Variant& variant : variants_) {
            try {
                check(variant);
            } catch (const Error& error) {
                for (std::string_view text = error.what(); !text.empty();) {
                    std::string line(take_line(text));
                    const auto is_its_source = [&](const std::string& set) {
                        return line.starts_with(fmt::format("--set {}:", set));
                    };
                    if (std::ranges::any_of(variant.overrides, is_its_source))
                        line.replace(0, line.find(' '), "--vary");
                    if (seen.insert(line).second) errors.append(errors.empty() ? "" : "\n").append(line);
                }
            }
        }
        if (!errors.empty()) throw Error(errors);
    }

    void check(Variant& variant) {
        const Scene scene = wedge_.load(variant.overrides, {});
        for (const Scene::NamedOutput& named : scene.outputs) {
            const auto path = std::filesystem::path(named.path.text()).lexically_normal();
            if (named.is_written && (path.is_absolute() || *path.begin() == ".."))
                throw SceneError(
                    named.where,
                    fmt::format(
                        "output '{}': its 'path' leaves the output folder, so each variant would overwrite the last",
                        named.name));
        }
        Job job = make_job(scene, variant);
        job.reports = {sheet_file(), list_file()};
        const Simulation simulation(scene.world);
        check_job(job, &simulation);
        check_overwrites(job);
        const std::vector<int> frames = job.frames.list();
        variant.frame = wedge_.sheet_frame.value_or(frames[frames.size() / 2]);
        if (!job.frames.contains(variant.frame))
            throw Error("--sheet-frame {}: is not among the frames that are written, {}", variant.frame,
                        frame_list(frames));
        const std::optional<Camera>& camera = scene.render_setup.camera;
        variant.still = std::filesystem::path(metadata_folder) / (camera ? "still.exr" : "still.ply");
        aspect_ = max(aspect_, camera ? 1.0 * camera->resolution[1] / camera->resolution[0] : 0.75);
        variant.display.time = scene.world.clock.simulated_time(variant.frame);
        if (scene.display() != nullptr) variant.display.settings = *scene.display();
        if (const RenderSettings& settings = scene.render_setup.settings; camera && settings.has_plate()) {
            variant.display.plate =
                resized(*settings.plate_at(variant.frame), ContactSheet::max_width, ContactSheet::max_width);
        }
    }

    Job make_job(const Scene& scene, const Variant& variant) const {
        Job job = wedge_.job(scene);
        job.folder = wedge_.folder / variant.name;
        return job;
    }

    /// Runs a variant. The still is added as one more output, so that it shares their render and can be resumed.
    void run(Variant& variant) {
        listener_.note(fmt::format("variant {}", variant.name));
        std::vector<std::string> overrides = variant.overrides;
        const std::string extension = variant.still.extension().string();
        overrides.push_back(fmt::format("outputs.{0}={{type: {1}, path: '{0}.#{2}'}}", still_name,
                                        extension == ".exr" ? "image" : "points", extension));
        RunStats stats;
        try {
            Scene scene = wedge_.load(overrides, {still_name});
            scene.outputs.back().path = FramePath(variant.still.string());
            scene.outputs.back().only_frame = variant.frame;
            run_shot(make_job(scene, variant), listener_, stats);
        } catch (const Error& error) {
            if (stop_signal() != 0) throw;
            variant.failure = error.what();
            listener_.note(variant.failure);
        }
        stats_.files_written += stats.files_written;
        stats_.bytes_written += stats.bytes_written;
    }

    void fill(ContactSheet& sheet) const {
        const auto still_of = [&](const Variant& variant) { return wedge_.folder / variant.name / variant.still; };
        Bounds bounds;  // All variants share one view, so that they can be compared.
        for (const Variant& variant : variants_) {
            if (variant.failure.empty() && variant.still.extension() == ".ply")
                bounds.add(bounds_of(particles_in(still_of(variant))));
        }
        for (std::size_t i = 0; i < variants_.size(); ++i) {
            const Variant& variant = variants_[i];
            sheet.label(i, variant.label);
            if (!variant.failure.empty()) {
                sheet.show_message(i, "failed");
            } else if (variant.still.extension() == ".ply") {
                sheet.show(i, render_default_view(particles_in(still_of(variant)), bounds), {});
            } else {
                sheet.show(i, read_bitmap(still_of(variant)), variant.display);
            }
        }
    }

    Json list() const {
        Json entries = Json::array();
        for (const Variant& variant : variants_) {
            entries.push_back({{"folder", variant.name}, {"set", variant.overrides}});
            if (!variant.failure.empty()) entries.back()["error"] = variant.failure;
        }
        return {{"variants", entries}};
    }

    void publish(const std::filesystem::path& path, std::string_view bytes) {
        StagedFile file(path);
        file.write(bytes);
        file.commit();
        ++stats_.files_written;
        stats_.bytes_written += bytes.size();
        stats_.timings.charge(Phase::write);
    }

    const Wedge& wedge_;
    RunListener& listener_;
    RunStats& stats_;
    std::vector<Variant> variants_;
    double aspect_ = 0;
};

}  // namespace

WedgeParameter::WedgeParameter(std::string_view text) {
    const auto malformed = [&] {
        return Error("--vary {}: expected PATH=A,B,C, such as emitters.sparks.rate=1e4,2e4,4e4", text);
    };
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) throw malformed();
    path = trimmed(text.substr(0, equals));
    values.emplace_back();
    int depth = 0;
    char quote = 0;
    for (const char c : text.substr(equals + 1)) {
        if (quote == 0 && depth == 0 && c == ',') {
            values.emplace_back();
            continue;
        }
        const std::string_view before = trimmed(values.back());
        const bool begins_value =
            before.empty() || std::string_view("[{,:").find(before.back()) != std::string_view::npos;
        if (quote == 0)
            depth += (c == '[' || c == '{' || c == '(' ? 1 : 0) - (c == ']' || c == '}' || c == ')' ? 1 : 0);
        if (c == quote || (quote == 0 && begins_value && (c == '"' || c == '\''))) quote = c == quote ? '\0' : c;
        values.back() += c;
    }
    for (std::string& value : values) value = std::string(trimmed(value));
    if (depth != 0 || quote != 0 || std::ranges::count(values, "") > 0) throw malformed();
}

void run_wedge(const Wedge& wedge, RunListener& listener, RunStats& stats) {
    WedgeRun(wedge, listener, stats).execute();
}

}  // namespace mote
