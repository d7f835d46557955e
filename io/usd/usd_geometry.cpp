#include "io/usd/usd_geometry.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/scenes/scene_file.hpp"

namespace mote {
namespace {

constexpr int max_instancer_depth = 6;
constexpr auto topology_attributes = std::to_array<std::string_view>(
    {"faceVertexIndices", "faceVertexCounts", "holeIndices", "protoIndices", "invisibleIds", "ids"});

}  // namespace

TimeRange usd_carried_motion(const UsdPrims& prims, const UsdNode* node) {
    TimeRange all;
    for (; node != nullptr; node = node->parent) all.add(prims.transform_motion(*node));
    return all;
}

bool is_usd_helper(const UsdPrims& prims, const UsdNode& node) {
    const std::string purpose = prims.token(node, "purpose");
    return purpose == "guide" || purpose == "proxy";
}

UsdGeometry::UsdGeometry(const UsdPrims& prims, const UsdNode& node, int depth)
    : prims_(prims), node_(node), depth_(depth) {
    if (depth > max_instancer_depth)
        throw Error("the instancer of {} holds itself, or is nested too deeply", in_quotes(node.path));
}

bool UsdGeometry::has_surface(const UsdNode& node) {
    return node.prim->type == "Mesh" || node.prim->type == "PointInstancer" || is_usd_shape(node.prim->type);
}

std::vector<UsdGeometry::Prototype> UsdGeometry::prototypes() const {
    std::vector<Prototype> all;
    if (!is_instancer()) return all;
    for (const UsdNode* const root : prims_.targets(node_, "prototypes")) {
        Prototype& prototype = all.emplace_back(Prototype{root, {}});
        for (std::vector<const UsdNode*> waiting{root}; !waiting.empty();) {
            const UsdNode& next = *waiting.back();
            waiting.pop_back();
            if (prims_.token(next, "visibility") == "invisible" || is_usd_helper(prims_, next)) continue;
            if (&next == &node_) throw Error("the instancer {} holds itself", in_quotes(node_.path));
            if (has_surface(next)) prototype.parts.emplace_back(prims_, next, depth_ + 1);
            if (next.prim->type != "PointInstancer")
                waiting.insert(waiting.end(), next.children.rbegin(), next.children.rend());
        }
    }
    return all;
}

TimeRange UsdGeometry::motion() const {
    TimeRange all;
    for (const char* name : {"points", "positions", "orientations", "orientationsf", "scales", "size", "radius",
                             "radiusTop", "radiusBottom", "height", "width", "length"})
        all.add(prims_.motion(node_.find(name)));
    for (const std::string_view name : topology_attributes) all.add(prims_.motion(node_.find(name)));
    const UsdSkin skin(prims_, node_);
    all.add(skin.motion());
    all.add(usd_carried_motion(prims_, skin.skeleton()));
    for (const Prototype& prototype : prototypes()) {
        for (const UsdGeometry& part : prototype.parts) {
            all.add(part.motion());
            all.add(usd_carried_motion(prims_, &part.node_));
        }
    }
    return all;
}

bool UsdGeometry::changes_topology() const {
    const UsdaProperty* const points = usd_positions(node_);
    const auto differs_in_count = [&](const auto& sample) {
        return sample.second.tuples != points->samples[0].second.tuples;
    };
    return (points != nullptr && std::ranges::any_of(points->samples, differs_in_count)) ||
           std::ranges::any_of(topology_attributes,
                               [&](std::string_view name) { return prims_.motion(node_.find(name)).varies(); }) ||
           std::ranges::any_of(prototypes(), [](const Prototype& prototype) {
               return std::ranges::any_of(prototype.parts, &UsdGeometry::changes_topology);
           });
}

std::vector<Affine> UsdGeometry::carriers(double seconds) const {
    const UsdSkin skin(prims_, node_);
    return skin.has_joints() ? skin.joints(seconds) : std::vector{prims_.world_transform(&node_, seconds)};
}

SampledVertices UsdGeometry::own_points() const {
    const UsdaProperty* const points = usd_positions(node_);
    const auto read = [this](const UsdaProperty* property) {
        return [this, property](double seconds) { return vectors_in(prims_.numbers(property, seconds)); };
    };
    const auto have_same_faces = [this, points](double a, double b) {
        return prims_.value(points, a)->tuples == prims_.value(points, b)->tuples &&
               std::ranges::all_of(topology_attributes, [&](std::string_view name) {
                   return prims_.is_same(prims_.value(node_.find(name), a), prims_.value(node_.find(name), b));
               });
    };
    return {prims_.times(points), read(points), read(node_.find("velocities")), have_same_faces};
}

Polygons UsdGeometry::mesh_faces(double seconds) const {
    Polygons polygons{prims_.integers(node_.find("faceVertexCounts"), seconds),
                      prims_.integers(node_.find("faceVertexIndices"), seconds),
                      {},
                      prims_.token(node_, "orientation") == "leftHanded"};
    const auto is_uv_set = [](const UsdaProperty& property) {
        return property.name.starts_with("primvars:") &&
               (property.type.starts_with("texCoord") || property.name == "primvars:uv");
    };
    const auto first_set = std::ranges::find_if(node_.prim->properties, is_uv_set);
    const UsdaProperty* uv = node_.find("primvars:st");
    if (uv == nullptr && first_set != node_.prim->properties.end()) uv = &*first_set;
    if (uv != nullptr)
        polygons.set_uvs(prims_.numbers(uv, seconds), uv->type.find('3') != std::string::npos ? 3 : 2,
                         prims_.integers(node_.find(uv->name + ":indices"), seconds),
                         prims_.layer().string_in(uv->metadata, "interpolation") != "faceVarying");
    polygons.remove_faces(prims_.integers(node_.find("holeIndices"), seconds));
    return polygons;
}

Polygons UsdGeometry::faces(double seconds) const {
    if (is_instancer()) return instance_faces(seconds);
    if (is_usd_shape(node_.prim->type)) return usd_shape(prims_, node_, seconds).faces;
    const SampleTimes times = prims_.times(usd_positions(node_));
    return mesh_faces(times.count > 1 ? times.nearest_time(seconds) : seconds);
}

std::vector<Vec3> UsdGeometry::vertices(double seconds, double faces_seconds) const {
    if (is_instancer()) return instance_vertices(seconds, faces_seconds);
    std::vector<Vec3> own = is_usd_shape(node_.prim->type) ? usd_shape(prims_, node_, seconds).vertices
                                                           : own_points().at(seconds, faces_seconds);
    UsdSkin(prims_, node_).apply(own, seconds);
    return own;
}

std::vector<UsdGeometry::Instance> UsdGeometry::instances(std::size_t prototype_count, double seconds,
                                                          double faces_seconds) const {
    const SampledVertices points = own_points();
    const double anchor = points.times.count > 1 ? points.times.nearest_time(faces_seconds) : faces_seconds;
    const SampleTimes::Bracket bracket = points.times.around(seconds);
    const bool is_steady =
        points.times.count < 2 || (points.have_same_faces(points.times.time_of(bracket.before), anchor) &&
                                   points.have_same_faces(points.times.time_of(bracket.after), anchor));
    const auto numbers = [&](std::string_view name) {
        return prims_.numbers(node_.find(name), is_steady ? seconds : anchor);
    };
    const std::vector<Vec3> positions = points.at(seconds, faces_seconds);
    const std::vector<double> turns =
        numbers(node_.find("orientationsf") != nullptr ? "orientationsf" : "orientations");
    const std::vector<double> scales = numbers("scales");
    const std::vector<std::int32_t> kinds = prims_.integers(node_.find("protoIndices"), anchor);
    const std::vector<std::int64_t> ids = prims_.wide_integers(node_.find("ids"), anchor);
    std::vector<std::int64_t> hidden = prims_.wide_integers(node_.find("invisibleIds"), faces_seconds);
    if (const auto inactive = node_.prim->metadata.find("inactiveIds");
        inactive != node_.prim->metadata.end() && !inactive->second.is_none)
        std::ranges::copy(prims_.layer().numbers<std::int64_t>(inactive->second), std::back_inserter(hidden));
    std::ranges::sort(hidden);
    std::vector<Instance> all;
    for (std::size_t i = 0; i < min(positions.size(), kinds.size()); ++i) {
        if (std::ranges::binary_search(hidden, i < ids.size() ? ids[i] : static_cast<std::int64_t>(i))) continue;
        if (static_cast<std::size_t>(kinds[i]) >= prototype_count)
            throw Error("an instance names prototype {}, but there are only {}", kinds[i], prototype_count);
        all.push_back({static_cast<std::size_t>(kinds[i]),
                       Affine::of_parts(positions[i], i < turns.size() / 4 ? usd_quaternion(turns, i) : Quaternion{},
                                        i < scales.size() / 3 ? vector_in(scales, i) : Vec3::all(1))});
    }
    return all;
}

Polygons UsdGeometry::instance_faces(double seconds) const {
    std::vector<std::pair<Polygons, std::size_t>> shapes;
    for (const Prototype& prototype : prototypes()) {
        auto& [polygons, vertex_count] = shapes.emplace_back();
        const double outer_volume = prims_.world_transform(prototype.root->parent, seconds).determinant();
        for (const UsdGeometry& part : prototype.parts) {
            polygons.append(part.faces(seconds), vertex_count,
                            part.carriers(seconds).front().determinant() * outer_volume < 0);
            vertex_count += part.vertices(seconds, seconds).size();
        }
    }
    Polygons all;
    std::size_t first_vertex = 0;
    for (const auto& [prototype, transform] : instances(shapes.size(), seconds, seconds)) {
        all.append(shapes[prototype].first, first_vertex, transform.determinant() < 0);
        first_vertex += shapes[prototype].second;
        require_room_for_copies(8 * 3.0 * static_cast<double>(all.indices.size()));
    }
    return all;
}

// A prototype keeps its own transform, but not those of its ancestors.
std::vector<Vec3> UsdGeometry::instance_vertices(double seconds, double faces_seconds) const {
    std::vector<std::vector<Vec3>> shapes;
    for (const Prototype& prototype : prototypes()) {
        const Affine from_stage = prims_.world_transform(prototype.root->parent, seconds).inverse();
        std::vector<Vec3>& own = shapes.emplace_back();
        for (const UsdGeometry& part : prototype.parts) {
            for (const Vec3& vertex : part.vertices(seconds, faces_seconds)) own.push_back(from_stage.of_point(vertex));
        }
    }
    const std::vector<Instance> copies = instances(shapes.size(), seconds, faces_seconds);
    double count = 0;
    for (const Instance& copy : copies) count += static_cast<double>(shapes[copy.prototype].size());
    require_room_for_copies(8 * 12 * count);
    const Affine to_stage = prims_.world_transform(&node_, seconds);
    std::vector<Vec3> all;
    for (const auto& [prototype, transform] : copies) {
        const Affine placed = to_stage * transform;
        for (const Vec3& vertex : shapes[prototype]) all.push_back(placed.of_point(vertex));
    }
    return all;
}

}  // namespace mote
