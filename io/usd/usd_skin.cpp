// Deforms a mesh by its skeleton and its blend shapes, as UsdSkel defines.

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/scenes/skinning.hpp"
#include "io/usd/usd_schemas.hpp"

namespace mote {
namespace {

/// Returns the target of a relationship that a prim has or inherits, or null.
const UsdNode* inherited_target(const UsdPrims& prims, const UsdNode& node, std::string_view name) {
    const UsdNode* const owner = node.owner_of(name);
    const std::vector<const UsdNode*> targets =
        owner != nullptr ? prims.targets(*owner, name) : std::vector<const UsdNode*>();
    return targets.empty() ? nullptr : targets[0];
}

const UsdaProperty* inherited(const UsdNode& node, std::string_view name) {
    const UsdNode* const owner = node.owner_of(name);
    return owner != nullptr ? owner->find(name) : nullptr;
}

Affine matrix_in(std::span<const double> numbers, std::size_t index) {
    return numbers.size() >= 16 * (index + 1) ? Affine::of_matrix(numbers.subspan(16 * index)) : Affine{};
}

std::map<std::string_view, std::size_t> places_of(std::span<const std::string> names) {
    std::map<std::string_view, std::size_t> places;
    for (std::size_t i = 0; i < names.size(); ++i) places.emplace(names[i], i);
    return places;
}

}  // namespace

UsdSkin::UsdSkin(const UsdPrims& prims, const UsdNode& mesh)
    : prims_(prims), mesh_(mesh), skeleton_(inherited_target(prims, mesh, "skel:skeleton")) {
    if (skeleton_ != nullptr) animation_ = inherited_target(prims, *skeleton_, "skel:animationSource");
}

TimeRange UsdSkin::motion() const {
    TimeRange all;
    for (const char* name : {"translations", "rotations", "scales", "blendShapeWeights"})
        all.add(prims_.motion(animation_ != nullptr ? animation_->find(name) : nullptr));
    return all;
}

std::vector<Affine> UsdSkin::local_joints(std::span<const std::string> names, double seconds) const {
    const std::vector<double> rest = prims_.numbers(skeleton_->find("restTransforms"), seconds);
    std::vector<Affine> local(names.size());
    for (std::size_t i = 0; i < local.size(); ++i) local[i] = matrix_in(rest, i);
    if (animation_ == nullptr) return local;
    const std::vector<std::string> driven = prims_.strings(animation_->find("joints"));
    const std::vector<double> translations = prims_.numbers(animation_->find("translations"), seconds);
    const std::vector<double> rotations = prims_.numbers(animation_->find("rotations"), seconds);
    const std::vector<double> scales = prims_.numbers(animation_->find("scales"), seconds);
    const auto places = places_of(names);
    for (std::size_t i = 0; i < std::min({driven.size(), translations.size() / 3, rotations.size() / 4}); ++i) {
        if (const auto place = places.find(driven[i]); place != places.end())
            local[place->second] = Affine::of_parts(vector_in(translations, i), usd_quaternion(rotations, i),
                                                    i < scales.size() / 3 ? vector_in(scales, i) : Vec3::all(1));
    }
    return local;
}

std::vector<Affine> UsdSkin::joints(double seconds) const {
    const std::vector<std::string> names = prims_.strings(skeleton_->find("joints"));
    const auto places = places_of(names);
    const Affine skeleton_to_stage = prims_.world_transform(skeleton_, seconds);
    std::vector<Affine> posed = local_joints(names, seconds);
    for (std::size_t i = 0; i < names.size(); ++i) {
        // A joint's parent is the nearest one whose path begins its own.
        auto parent = places.end();
        for (std::string_view path = names[i]; parent == places.end() && path.find('/') != std::string_view::npos;)
            parent = places.find(path = path.substr(0, path.rfind('/')));
        posed[i] =
            (parent != places.end() && parent->second < i ? posed[parent->second] : skeleton_to_stage) * posed[i];
    }
    const std::vector<double> bind = prims_.numbers(skeleton_->find("bindTransforms"), seconds);
    const Affine mesh_at_bind =
        matrix_in(prims_.numbers(inherited(mesh_, "primvars:skel:geomBindTransform"), seconds), 0);
    const std::vector<std::string> own_names = prims_.strings(inherited(mesh_, "skel:joints"));
    std::vector<Affine> own;
    for (const std::string& name : own_names.empty() ? names : own_names) {
        const auto place = places.find(name);
        own.push_back((place != places.end() ? posed[place->second] * matrix_in(bind, place->second).inverse()
                                             : skeleton_to_stage) *
                      mesh_at_bind);
    }
    if (own.empty()) throw Error("its skeleton {} has no joints", in_quotes(skeleton_->path));
    return own;
}

// The offsets are 0 at a weight of 0 and `offsets` at 1, and pass through any shapes in between.
void UsdSkin::add_blend_shape(const UsdNode& shape, double weight, std::span<Vec3> vertices) const {
    std::map<double, const UsdaProperty*> stops{{0, nullptr}, {1, shape.find("offsets")}};
    for (const UsdaProperty& property : shape.prim->properties) {
        const std::optional<double> own = prims_.layer().number_in(property.metadata, "weight");
        if (own && std::isfinite(*own) && property.name.starts_with("inbetweens:")) stops.emplace(*own, &property);
    }
    auto upper = stops.upper_bound(weight);
    if (upper == stops.begin()) ++upper;
    if (upper == stops.end()) --upper;
    const auto lower = std::prev(upper);
    const double fraction = (weight - lower->first) / (upper->first - lower->first);
    const std::vector<double> indices = prims_.numbers(shape.find("pointIndices"), 0);
    for (const auto& [property, share] : {std::pair(lower->second, 1 - fraction), std::pair(upper->second, fraction)}) {
        const std::vector<double> offsets = prims_.numbers(property, 0);
        for (std::size_t i = 0; i < offsets.size() / 3; ++i) {
            const double vertex = i < indices.size() ? indices[i] : static_cast<double>(i);
            if (!(vertex >= 0 && vertex < static_cast<double>(vertices.size())))
                throw Error("the blend shape {} moves a vertex that the mesh lacks", in_quotes(shape.path));
            vertices[static_cast<std::size_t>(vertex)] += vector_in(offsets, i) * share;
        }
    }
}

void UsdSkin::apply(std::span<Vec3> vertices, double seconds) const {
    if (animation_ != nullptr) {
        const std::vector<std::string> names = prims_.strings(mesh_.find("skel:blendShapes"));
        const std::vector<const UsdNode*> shapes = prims_.targets(mesh_, "skel:blendShapeTargets");
        const std::vector<std::string> driven = prims_.strings(animation_->find("blendShapes"));
        const std::vector<double> weights = prims_.numbers(animation_->find("blendShapeWeights"), seconds);
        for (std::size_t i = 0; i < min(names.size(), shapes.size()); ++i) {
            const auto place = static_cast<std::size_t>(std::ranges::find(driven, names[i]) - driven.begin());
            if (place < min(driven.size(), weights.size()) && weights[place] != 0)
                add_blend_shape(*shapes[i], weights[place], vertices);
        }
    }
    if (!has_joints()) {
        const Affine placed = prims_.world_transform(&mesh_, seconds);
        for (Vec3& vertex : vertices) vertex = placed.of_point(vertex);
        return;
    }
    const UsdaProperty* const indices = inherited(mesh_, "primvars:skel:jointIndices");
    const double per_vertex = prims_.layer().number_in(indices->metadata, "elementSize").value_or(1);
    if (!(per_vertex >= 1 && per_vertex < 1e6)) throw Error("its skin has {} joints a vertex", per_vertex);
    SkinWeights skin{prims_.numbers(indices, seconds),
                     prims_.numbers(inherited(mesh_, "primvars:skel:jointWeights"), seconds),
                     static_cast<std::size_t>(per_vertex)};
    skin.is_rigid = skin.joints.size() == skin.per_vertex;
    apply_skin(skin, joints(seconds), vertices);
}

}  // namespace mote
