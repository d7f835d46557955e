#include "view/sources/file_preview.hpp"

#include "io/files/input_file.hpp"
#include "io/points/coordinates.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/vdb/vdb.hpp"
#include "render/framing.hpp"
#include "shot/json.hpp"
#include "shot/scene/scene.hpp"

namespace mote {
namespace {

/// Returns the scalar grid to draw: that of a usual name, or else the first.
const VoxelGrid* main_grid(const FileContents& contents) {
    const auto* const volume = std::get_if<VdbContents>(&contents);
    const VoxelGrid* chosen = nullptr;
    for (std::size_t i = 0; volume != nullptr && i < volume->grids.size(); ++i) {
        const VoxelGrid& grid = *volume->grids[i];
        if (grid.width == 1 && (chosen == nullptr || grid.name == "density" || grid.name == "surface")) chosen = &grid;
    }
    return chosen;
}

bool is_level_set(const VoxelGrid& grid) { return grid.grid_class == "level set"; }

Json neutral_stage() {
    return Json::parse(R"({
        "lights": {"sun": {"direction": [0.5, -0.75, -0.45], "intensity": 3.6}, "environment": {"color": [0.36, 0.39, 0.45]}},
        "render": {"samples": 8, "background": 0.04},
        "looks": {}})");
}

Json look_of_grid(const FilePair& file, const VdbContents& volume, const VoxelGrid& grid, double extinction) {
    Json look{{"file", file.a->string()}, {"grid", grid.name}};
    if (grid.name.empty()) look.erase("grid");
    if (is_level_set(grid)) {
        look.update({{"type", "surface"}, {"material", {{"color", 0.6}, {"specular", 0.4}}}});
        return look;
    }
    look.update({{"type", "volume"}, {"extinction", extinction}, {"color", 0.9}, {"velocity_scale", 0}});
    if (std::ranges::any_of(volume.grids, [](const auto& other) { return other->name == "temperature"; }))
        look["blackbody"] = extinction / 4;
    return look;
}

/// Makes particles of any colour and size visible: none is brighter than white, or smaller than a pixel.
void make_visible(Frame& frame, const CameraView& view) {
    for (std::size_t i = 0; i < frame.count; ++i) {
        frame.color[i] = frame.color[i] * (0.9F / max(max_component(frame.color[i]), 1.0F));
        const double depth = view.project(frame.position[i].as<double>()).z;
        frame.radius[i] = max(frame.radius[i], static_cast<float>(depth / view.focal_pixels));
    }
}

}  // namespace

std::optional<double> fitting_extinction(const FilePair& file, const FileContents& contents) {
    const VoxelGrid* const grid = main_grid(contents);
    if (grid == nullptr || is_level_set(*grid)) return std::nullopt;
    double sum = 0;
    double squares = 0;
    for (const SparseGrid::Leaf& leaf : read_fog(*file.a, grid->name).leaves) {
        for (const double density : leaf.values) {
            sum += density;
            squares += density * density;
        }
    }
    // The optical depth along the radius, at the density in which most of the mass lies.
    constexpr double optical_depth = 25;
    return sum > 0 ? std::optional(optical_depth * sum / squares / framing_radius(grid->bounds)) : std::nullopt;
}

std::optional<PointTable> points_in(const FileContents& contents) {
    const auto* const table = std::get_if<PointTable>(&contents);
    return table != nullptr ? std::optional(to_scene_coordinates(*table)) : std::nullopt;
}

Bounds bounds_of(const FileContents& contents) {
    if (const std::optional<PointTable> points = points_in(contents)) {
        // A lone particle is framed by its own size.
        const Column* const radius = points->find("radius");
        return points->count > 0 && radius != nullptr ? bounds_of(*points).padded(radius->components[0].at(0))
                                                      : bounds_of(*points);
    }
    if (const auto* const mesh = std::get_if<MeshFile>(&contents)) return bounds_of(mesh->vertices);
    const VoxelGrid* const grid = main_grid(contents);
    return grid != nullptr ? grid->bounds : Bounds{};
}

std::vector<GuideLine> bounding_box_lines(const FileContents& contents, const CameraView& view) {
    const Bounds bounds = bounds_of(contents);
    if (bounds.is_empty()) return {};
    const Transform transform{{bounds.centre(), {}}, {}, Scale{max(bounds.size(), Vec3::all(near_clip))}};
    return guide_lines(std::array{Guide{box_type().make(), Trajectory(transform), Vec3f::all(0.5F)}}, view, 0);
}

Rendering render_file(const FilePair& file, const FileContents& contents, double extinction,
                      const PictureRequest& request, const ProgressHandler& progress) {
    Json stage = neutral_stage();
    Frame frame;
    if (const std::optional<PointTable> points = points_in(contents)) {
        const AttributeSet drawn{Attribute::position, Attribute::radius, Attribute::color, Attribute::opacity};
        frame = with_error_prefix(file.name, [&] { return frame_of(*points, drawn); });
        add_default_columns(frame, drawn);
        stage["looks"]["points"] = {{"blend", "over"}, {"lit", true}, {"intensity", 1.4}};
    } else if (const auto* const mesh = std::get_if<MeshFile>(&contents)) {
        Json shape{{"type", "mesh"}, {"file", file.a->string()}};
        if (file.moments[0]) shape["time_offset"] = file.moments[0]->seconds;
        stage["time"] = {{"frames", {0, 0}}};
        if (mesh->mesh.has_area())
            stage["colliders"]["mesh"] = {{"shape", shape}, {"material", {{"color", 0.6}, {"specular", 0.4}}}};
    } else if (const VoxelGrid* const grid = main_grid(contents)) {
        if (grid->active_voxels > 0)
            stage["looks"]["grid"] = look_of_grid(file, std::get<VdbContents>(contents), *grid, extinction);
    } else {
        throw Error("{}: holds no points, mesh or grid of numbers to draw", file.name);
    }
    Scene scene = parse_scene(json_text(stage));
    const Viewpoint viewpoint = fit_to_request(scene.render_setup, request, bounds_of(contents), 0);
    make_visible(frame, scene.render_setup.camera->view_at(0));
    const AovSet aovs{.depth = request.layer == "depth"};
    return {std::make_shared<const LayerSet>(layers_of(render(scene.render_setup, frame, aovs, {}, progress))),
            {viewpoint.view.width, viewpoint.view.height},
            viewpoint};
}

}  // namespace mote
