#include "io/scenes/object_selection.hpp"

#include <algorithm>

#include "core/runtime/interruption.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

using Use = ObjectSelection::Use;

bool suits(ObjectKind kind, Use use) {
    if (use == Use::camera) return kind == ObjectKind::camera;
    return kind == ObjectKind::instances || kind == (use == Use::mesh ? ObjectKind::mesh : ObjectKind::points);
}

bool lies_within(std::string_view path, std::string_view top) {
    return path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '/');
}

std::string absolute_object_path(std::string_view path) {
    while (path.ends_with('/')) path.remove_suffix(1);
    return path.empty() || path.starts_with('/') ? std::string(path) : fmt::format("/{}", path);
}

std::string list_objects(const SceneFile& file, std::span<const std::size_t> objects) {
    constexpr std::size_t longest_list = 20;
    std::string list;
    for (const std::size_t i : objects.first(min(objects.size(), longest_list)))
        list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", printable(file.objects[i].path),
                            name_of(file.objects[i].kind));
    return objects.size() > longest_list
               ? fmt::format("{} and {} more, which 'mote info' lists", list, objects.size() - longest_list)
               : list;
}

Error nothing_picked(const SceneFile& file, const std::string& path, bool is_there, Use use) {
    std::vector<std::size_t> suitable;
    std::vector<std::size_t> others;
    std::vector<std::string_view> paths;
    for (std::size_t i = 0; i < file.objects.size(); ++i) {
        const ObjectKind kind = file.objects[i].kind;
        if (kind != ObjectKind::transform) (suits(kind, use) ? suitable : others).push_back(i);
        if (!is_there && paths.size() < 10000) paths.emplace_back(file.objects[i].path);
    }
    const std::string_view noun = std::array{"mesh", "points", "camera"}.at(static_cast<std::size_t>(use));
    std::string fault = fmt::format("holds no {}{}", suitable.empty() ? "" : "visible ", noun);
    if (!path.empty())
        fault = is_there ? fmt::format("has no {} within {}", noun, in_quotes(path))
                         : fmt::format("has no object {}", in_quotes(path));
    if (const auto closest = closest_word(path, paths))
        fault += fmt::format(" (did you mean {}?)", in_quotes(*closest));
    suitable.insert(suitable.end(), others.begin(), others.end());
    if (suitable.empty())
        return {"{}: {}{}", file.name, fault, file.objects.empty() ? "; it is empty, or is truncated" : ""};
    return {"{}: {}; it has {}", file.name, fault, list_objects(file, suitable)};
}

}  // namespace

std::string_view name_of(ObjectKind kind) {
    return std::array{"transform", "mesh", "points", "instances", "camera", "other"}.at(static_cast<std::size_t>(kind));
}

ObjectSelection::ObjectSelection(SceneFilePtr file, std::string_view path, Use use) : file_(std::move(file)) {
    const std::string top = absolute_object_path(path);
    const std::vector<SceneObject>& all = file_->objects;
    const auto named = std::ranges::find(all, top, &SceneObject::path);
    std::vector<std::size_t> within;
    for (std::size_t i = 0; i < all.size(); ++i) {
        // Cameras are often hidden so that they do not clutter a viewport.
        const bool is_hidden = all[i].is_always_hidden && top.empty() && use != Use::camera;
        const bool is_unwanted = all[i].is_helper && (named == all.end() || !named->is_helper);
        if (lies_within(all[i].path, top) && !is_hidden && !is_unwanted) within.push_back(i);
    }
    const auto pick = [&](Use as) {
        std::ranges::copy_if(within, std::back_inserter(objects_),
                             [&](std::size_t i) { return suits(all[i].kind, as); });
    };
    pick(use);
    if (objects_.empty() && use == Use::points) pick(Use::mesh);
    if (objects_.empty()) throw nothing_picked(*file_, top, top.empty() || named != all.end(), use);
    if (use == Use::camera && objects_.size() > 1)
        throw Error("{}: has {} cameras, so 'object' must name one: {}", file_->name, objects_.size(),
                    list_objects(*file_, objects_));
    for (const std::size_t i : within) {
        if (all[i].kind == ObjectKind::transform || std::ranges::binary_search(objects_, i)) continue;
        skipped_.push_back(fmt::format(
            "the {} {}", all[i].kind == ObjectKind::other ? printable(all[i].type) : std::string(name_of(all[i].kind)),
            in_quotes(all[i].path)));
        if (all[i].kind == ObjectKind::other && !lower_case(all[i].type).ends_with("curves") && all[i].type != "Volume")
            unread_surface_ = skipped_.back();
    }
}

bool ObjectSelection::has(ObjectKind kind) const {
    return std::ranges::any_of(objects_, [&](std::size_t i) { return file_->objects[i].kind == kind; });
}

TimeRange ObjectSelection::motion() const {
    TimeRange all;
    for (const std::size_t i : objects_) all.add(file_->objects[i].motion);
    return all;
}

TimeRange ObjectSelection::times() const {
    TimeRange all = motion();
    // Points may rest through all their samples, and still have as many frames.
    for (const std::size_t i : objects_) all.add(file_->point_times(i).motion());
    return all.is_empty() ? file_->point_times(objects_.front()).range() : all;
}

bool ObjectSelection::changes_topology() const {
    return std::ranges::any_of(objects_, [&](std::size_t i) {
        return file_->objects[i].changes_topology || file_->objects[i].changes_visibility;
    });
}

void ObjectSelection::for_each_shown(double seconds, const std::function<void(std::size_t)>& visit) const {
    for (const std::size_t i : objects_) {
        throw_if_interrupted();
        const SceneObject& object = file_->objects[i];
        try {
            if (!object.changes_visibility || object.kind == ObjectKind::camera || file_->is_visible(i, seconds))
                visit(i);
        } catch (const Error& error) {
            throw Error("{}: {} (object {})", file_->name, error.what(), in_quotes(object.path));
        }
    }
}

FileCamera::State camera_at(const ObjectSelection& camera, double seconds) {
    FileCamera::State state;
    const SceneFile& file = camera.file();
    camera.for_each_shown(seconds, [&](std::size_t object) {
        const std::optional<Lens> lens = file.lens(object, seconds);
        if (!lens) throw Error("the camera is orthographic, and mote's has perspective");
        const double view = max(lens->sensor_width, lens->sensor_height) / lens->focal_length;
        if (!(lens->focal_length > 0 && view > 1e-6 && view < 1e6 &&
              std::abs(lens->offset_x) + std::abs(lens->offset_y) < 100))
            throw Error("the camera's focal length, aperture or film offset is out of range at {:g} s", seconds);
        const Affine placed = file.to_scene() * file.transform(object, seconds);
        const Vec3 back = normalized(placed.z);
        const Vec3 right = normalized(cross(placed.y, back));
        if (!(length(right) > 0.5) || !is_finite(placed.origin))
            throw Error("the camera faces no way at {:g} s", seconds);
        state = {{placed.origin, right, cross(back, right), back}, *lens};
        state.lens.focus_distance *= file.coordinates.metres_per_unit;
    });
    return state;
}

}  // namespace mote
