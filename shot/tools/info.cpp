#include "shot/tools/info.hpp"

#include <algorithm>

#include "core/geometry/mesh/mesh_interior.hpp"
#include "core/runtime/text.hpp"
#include "io/file_contents.hpp"
#include "io/movies/mp4_reader.hpp"
#include "shot/batch/version_warnings.hpp"
#include "shot/json.hpp"
#include "shot/scene/scene.hpp"
#include "shot/sequences/file_sequence.hpp"
#include "shot/sequences/frame_source.hpp"

namespace mote {
namespace {

/// A float32 is shown with its own few digits, not with all those of the double that it equals.
Json json_of(double value) {
    const auto single = static_cast<float>(value);
    return single == value ? as_decimal(single) : value;
}

Json json_of(const Vec3& vector) { return {json_of(vector.x), json_of(vector.y), json_of(vector.z)}; }

Json json_of(const Bounds& bounds) {
    return bounds.is_empty() ? Json() : Json{{"min", json_of(bounds.low)}, {"max", json_of(bounds.high)}};
}

Json json_of(const PixelWindow& window) {
    return {{"x", window.left}, {"y", window.top}, {"width", window.width()}, {"height", window.height()}};
}

void add_columns(const PointTable& table, Json& json) {
    json["attributes"] = Json::array();
    for (const Column& column : table.columns) {
        json["attributes"].push_back(column.name);
        json["types"][column.name] = column.type_name();
    }
}

Json json_of(const PointTable& table) {
    Json json{{"format", table.format}, {"count", table.count}};
    add_columns(table, json);
    json["bounds"] = json_of(bounds_of(table));
    if (table.frame) json["frame"] = *table.frame;
    if (table.fps) json["fps"] = table.fps->per_second();
    if (!table.emitter_names.empty()) json["emitters"] = table.emitter_names;
    if (const std::optional<CoordinateConvention>& system = table.coordinates) {
        json["metres_per_unit"] = system->metres_per_unit;
        json["up_axis"] = system->is_z_up ? "Z" : "Y";
        json["left_handed"] = system->is_left_handed;
    }
    if (!table.skipped.empty()) json["unread"] = table.skipped;
    if (!table.warnings.empty()) json["warnings"] = table.warnings;
    return json;
}

Json json_of(const MeshFile& file) {
    const TriangleMesh& mesh = file.mesh;
    double area = 0;
    for (const auto& [a, b, c] : mesh.triangles)
        area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
    Json json{{"format", file.format},
              {"vertices", mesh.vertices.size()},
              {"triangles", mesh.triangles.size()},
              {"area", area},
              {"open_edges", MeshInterior(mesh).open_edges()},
              {"has_uvs", !mesh.uvs.empty()}};
    add_columns(file.vertices, json);
    json["bounds"] = json_of(bounds_of(file.vertices));
    return json;
}

Json json_of(const VdbContents& contents) {
    Json json{{"format", "OpenVDB"}, {"grids", Json::array()}};
    Bounds all;
    for (const auto& grid : contents.grids) {
        json["grids"].push_back(
            {{"name", grid->name},
             {"class", grid->grid_class},
             {"type", grid->value_type},
             {"voxel_size", json_of(grid->voxel_size)},
             {"active_voxels", grid->active_voxels},
             {"background", grid->width == 1 ? json_of(grid->background.x) : json_of(grid->background)},
             {"bounds", json_of(grid->bounds)}});
        all.add(grid->bounds);
    }
    for (const auto& [name, table] : contents.points) {
        Json& entry = json["grids"].emplace_back(Json{{"name", name}, {"class", "points"}});
        entry.update(json_of(table));
        all.add(bounds_of(table));
    }
    json["bounds"] = json_of(all);
    if (!contents.skipped.empty()) json["unread"] = contents.skipped;
    return json;
}

Json json_of(const MovieInfo& movie) {
    return {{"kind", "movie"},
            {"width", movie.width},
            {"height", movie.height},
            {"frames", movie.frames},
            {"fps", movie.fps}};
}

Json json_of(const ImageFile& image) {
    const ImageFile::Part& first = image.parts.front();
    Json json{{"format", image.format}, {"width", first.display.width()}, {"height", first.display.height()}};
    for (const ImageFile::Channel& channel : first.channels) json["channels"].push_back(channel.name);
    for (const ImageFile::Part& part : image.parts) {
        Json& entry = json["parts"].emplace_back(Json{{"name", part.name},
                                                      {"display_window", json_of(part.display)},
                                                      {"data_window", json_of(part.data)},
                                                      {"pixel_aspect", json_of(part.pixel_aspect)}});
        if (!part.primaries.is_near({})) entry["primaries"] = part.primaries.xy;
        for (const ImageFile::Channel& channel : part.channels) entry["types"][channel.name] = channel.stored_as;
        if (!part.deep) continue;
        const std::vector<std::uint64_t>& starts = part.deep->starts;
        std::uint64_t most = 0;
        for (std::size_t pixel = 0; pixel + 1 < starts.size(); ++pixel)
            most = max(most, starts[pixel + 1] - starts[pixel]);
        json["deep"] = true;
        entry["deep_samples"] = starts.back();
        entry["most_in_a_pixel"] = most;
    }
    return json;
}

Json json_of(const FileContents& contents) {
    Json json{{"kind", kind_name(contents)}};
    json.update(std::visit([](const auto& held) { return json_of(held); }, contents));
    return json;
}

Json json_of(const Scene& scene) {
    const auto names = [](const auto& entries) {
        Json list = Json::array();
        for (const auto& entry : entries) list.push_back(entry.name);
        return list;
    };
    const World& world = scene.world;
    Json json{{"kind", "scene"},
              {"first_frame", world.clock.frames.first},
              {"last_frame", world.clock.frames.last},
              {"fps", world.clock.fps.per_second()},
              {"substeps", world.clock.substeps},
              {"emitters", names(world.emitters)},
              {"gases", names(world.gases)},
              {"forces", names(world.forces)},
              {"obstacles", world.collider_entries.size()},
              {"lights", scene.render_setup.lights.size()},
              {"looks", names(scene.render_setup.looks)}};
    if (scene.render_setup.camera) json["resolution"] = scene.render_setup.camera->resolution;
    json["outputs"] = Json::object();
    for (const Scene::NamedOutput& output : scene.outputs) json["outputs"][output.name] = output.path.text();
    for (const Diagnostic& warning : scene.warnings) json["warnings"].push_back(warning.text());
    return json;
}

Json json_of(const SceneObject& object, const SceneFile& file, std::size_t index) {
    Json json{{"path", object.path},
              {"kind", object.kind == ObjectKind::other ? object.type : std::string(name_of(object.kind))}};
    TimeRange times = object.motion;
    times.add(file.point_times(index).motion());
    if (times.varies()) json["seconds"] = {times.first, times.last};
    if (object.changes_topology) json["changes_topology"] = true;
    if (object.is_always_hidden || object.is_helper) json["hidden"] = true;
    return json;
}

/// Meshes are described at their first moment, and points at their last, when a simulation has most of them.
Json json_of(const SceneFilePtr& file) {
    const std::optional<ObjectSelection> content = main_content_of(file);
    const bool is_animated = content && content->times().varies();
    Json json{{"kind", "objects"}, {"format", file->format}};
    if (content)
        json = json_of(contents_at(
            *content, is_animated && !content->has(ObjectKind::mesh) ? content->times().last : content->start()));
    if (file->fps) json["fps"] = frame_rate_of(*file).per_second();
    if (is_animated) {
        const std::vector<int> frames = frames_within(*content, frame_rate_of(*file));
        json["first_frame"] = frames.front();
        json["last_frame"] = frames.back();
    }
    if (file->coordinates != CoordinateConvention{}) {
        json["metres_per_unit"] = file->coordinates.metres_per_unit;
        json["up_axis"] = file->coordinates.is_z_up ? "Z" : "Y";
    }
    if (!content && file->objects.empty()) throw Error("{}: holds no objects, or is truncated", file->name);
    json["objects"] = Json::array();
    for (std::size_t i = 0; i < file->objects.size(); ++i)
        json["objects"].push_back(json_of(file->objects[i], *file, i));
    return json;
}

void widen(const Json& bounds, Bounds& all) {
    for (const Json& corner : bounds) all.add(Vec3{corner[0], corner[1], corner[2]});
}

/// Every frame is read, so a damaged one is found.
Json json_of(const FileSequence& sequence) {
    const std::vector<int> frames = sequence.frames();
    std::vector<int> missing;
    for (std::size_t i = 1; i < frames.size(); ++i) {
        for (int gap = frames[i - 1] + 1; gap < frames[i] && missing.size() < 10000; ++gap) missing.push_back(gap);
    }
    Json fullest;
    Json counts = Json::array();
    Bounds all;
    std::uintmax_t bytes = 0;
    const auto size_of = [](const Json& file) { return file.value("count", file.value("triangles", std::size_t{0})); };
    for (const int frame : frames) {
        Json file = json_of(read_contents(sequence.at(frame)));
        bytes += std::filesystem::file_size(sequence.at(frame));
        if (file.contains("count")) counts.push_back(file["count"]);
        widen(file.value("bounds", Json()), all);
        file["frame"] = frame;
        if (fullest.is_null() || size_of(file) >= size_of(fullest)) fullest = std::move(file);
    }
    Json json{{"kind", "sequence"},
              {"holds", fullest["kind"]},
              {"files", frames.size()},
              {"first_frame", frames.front()},
              {"last_frame", frames.back()},
              {"missing_frames", missing},
              {"bytes", bytes}};
    if (!counts.empty()) json["counts"] = counts;
    if (fullest.contains("bounds")) json["bounds"] = json_of(all);
    fullest.erase("kind");
    json["fullest"] = fullest;
    return json;
}

bool is_flat(const Json& value) {
    return !value.is_object() && std::ranges::none_of(value, [](const Json& item) { return item.is_structured(); });
}

std::string flat_text(const Json& value) {
    if (value.is_null() || (value.is_array() && value.empty())) return "none";
    if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
    if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
    if (!value.is_array()) return value.is_string() ? printable(value.get<std::string>()) : value.dump();
    std::string text;
    for (const Json& item : value) text += (text.empty() ? "" : ", ") + flat_text(item);
    return text;
}

void append_object_line(const Json& object, const std::string& indent, std::string& text) {
    text += fmt::format("{}{}: {}", indent, flat_text(object["path"]), flat_text(object["kind"]));
    if (object.contains("seconds"))
        text += fmt::format(", from {} to {} s", flat_text(object["seconds"][0]), flat_text(object["seconds"][1]));
    text += fmt::format("{}{}\n", object.contains("changes_topology") ? ", changing topology" : "",
                        object.contains("hidden") ? ", hidden" : "");
}

void append_outline(const Json& object, const std::string& indent, std::string& text) {
    for (const auto& [key, value] : object.items()) {
        if (key == "attributes" && object.contains("types")) continue;
        const bool is_frames = key == "missing_frames" && !value.empty();
        text += fmt::format("{}{}:", indent,
                            key == "types" && object.contains("attributes") ? "attributes" : printable(key));
        if (is_flat(value)) {
            text += fmt::format(" {}\n", is_frames ? describe_frames(value.get<std::vector<int>>()) : flat_text(value));
            continue;
        }
        text += '\n';
        if (key == "objects") {
            for (const Json& item : value) append_object_line(item, indent + "  ", text);
            continue;
        }
        if (value.is_object()) append_outline(value, indent + "  ", text);
        for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
            const std::size_t start = text.size();
            append_outline(value[i], indent + "    ", text);
            text[start + indent.size() + 2] = '-';
        }
    }
}

Json describe(const std::filesystem::path& path, const WarningHandler& warn) {
    const FileSequence sequence(path);
    if (sequence.has_frames()) {
        if (const auto mixed = mixed_version_warning(sequence, sequence.frames())) warn(*mixed);
        return json_of(sequence);
    }
    const std::string extension = lower_case(path.extension().string());
    const bool may_be_scene = extension == ".yaml" || extension == ".yml" || extension == ".json";
    const FileKind kind = kind_of(path);
    if (may_be_scene && kind == FileKind::other) return json_of(load_scene(path));
    if (kind == FileKind::movie) return json_of(read_movie_info(path));
    return kind == FileKind::scene ? json_of(open_scene_file(path)) : json_of(read_contents(path));
}

}  // namespace

std::string describe_path(const std::filesystem::path& path, bool as_json, const WarningHandler& warn) {
    const Json json = describe(path, warn);
    if (as_json) return json_text(json);
    std::string text;
    append_outline(json, "", text);
    return text;
}

}  // namespace mote
