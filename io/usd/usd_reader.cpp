// Reads a USD stage as a SceneFile.

#include <algorithm>

#include "io/scenes/scene_file.hpp"
#include "io/usd/usd_geometry.hpp"
#include "io/usd/usdcat.hpp"

namespace mote {
namespace {

ObjectKind kind_of_prim(const UsdNode& node) {
    const std::string& type = node.prim->type;
    if (type == "PointInstancer") return ObjectKind::instances;
    if (UsdGeometry::has_surface(node)) return ObjectKind::mesh;
    if (type == "Points") return ObjectKind::points;
    if (type == "Camera") return ObjectKind::camera;
    return type.ends_with("Curves") || type == "NurbsPatch" || type == "Volume" || type == "TetMesh"
               ? ObjectKind::other
               : ObjectKind::transform;
}

/// True for a prim that has no place in space, such as a material.
bool is_placeless(std::string_view type) {
    return std::ranges::count(std::to_array<std::string_view>(
                                  {"Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"}),
                              type) > 0;
}

class UsdFile : public SceneFile {
public:
    explicit UsdFile(UsdaLayer flat) : prims_(std::move(flat)) {
        const UsdaLayer& layer = prims_.layer();
        const UsdaMetadata& metadata = layer.root().metadata;
        fps = layer.number_in(metadata, "framesPerSecond");
        if (!fps) fps = layer.number_in(metadata, "timeCodesPerSecond");
        // USD's default unit is the centimetre.
        coordinates = {layer.number_in(metadata, "metersPerUnit").value_or(0.01),
                       layer.string_in(metadata, "upAxis") == "Z"};
        if (!(coordinates.metres_per_unit > 0 && std::isfinite(coordinates.metres_per_unit)))
            throw Error("has a metersPerUnit of {}", coordinates.metres_per_unit);
        const auto custom = metadata.find("customLayerData");
        is_own_cache = custom != metadata.end() && is_own_usd_frame(layer.source().text(custom->second.text));
        for (const UsdNode& node : prims_.nodes()) {
            if (node.parent == nullptr) add(node, {}, {});
        }
    }

    Affine transform(std::size_t object, double seconds) const override {
        return prims_.world_transform(nodes_[object], seconds);
    }
    std::vector<Affine> carriers(std::size_t object, double seconds) const override {
        return geometry(object).carriers(seconds);
    }

    bool is_visible(std::size_t object, double seconds) const override {
        for (const UsdNode* node = nodes_[object]; node != nullptr; node = node->parent) {
            if (prims_.token(*node, "visibility", seconds) == "invisible") return false;
        }
        return true;
    }

    Polygons faces(std::size_t object, double seconds) const override { return geometry(object).faces(seconds); }
    std::vector<Vec3> vertices(std::size_t object, double seconds, double faces_seconds) const override {
        return geometry(object).vertices(seconds, faces_seconds);
    }

    SampleTimes point_times(std::size_t object) const override { return prims_.times(usd_positions(*nodes_[object])); }

    PointTable points(std::size_t object, std::size_t sample) const override {
        const SampleTimes times = point_times(object);
        if (!is_usd_shape(nodes_[object]->prim->type))
            return usd_points(prims_, *nodes_[object], times.count > 0 ? times.time_of(sample) : 0);
        return placeholder_vertices(usd_shape(prims_, *nodes_[object], 0).vertices.size());
    }

    // USD measures a lens in tenths of its unit, but many programs write millimetres whatever that is.
    std::optional<Lens> lens(std::size_t object, double seconds) const override {
        const UsdNode& node = *nodes_[object];
        if (prims_.token(node, "projection", seconds) == "orthographic") return std::nullopt;
        const auto number = [&](std::string_view attribute, double otherwise) {
            return prims_.number(node, attribute, seconds, otherwise);
        };
        const double width = number("horizontalAperture", 20.955);
        const double by_the_book = 100 * coordinates.metres_per_unit;
        const double millimetres = width * by_the_book > 2 && width * by_the_book < 200 ? by_the_book : 1;
        return Lens{number("focalLength", 50) * millimetres,
                    width * millimetres,
                    0,
                    number("horizontalApertureOffset", 0) / width,
                    number("verticalApertureOffset", 0) / width,
                    number("focusDistance", 0)};
    }

private:
    UsdGeometry geometry(std::size_t object) const { return {prims_, *nodes_[object]}; }

    /// `object` starts as the parent's, and `carried` holds the times of the ancestors' transforms and visibility.
    void add(const UsdNode& node, SceneObject object, TimeRange carried) {
        if (!node.prim->is_defined || is_placeless(node.prim->type)) return;
        const TimeRange blinking = prims_.motion(node.find("visibility"));
        carried.add(blinking);
        carried.add(prims_.transform_motion(node));
        object = {node.path,
                  kind_of_prim(node),
                  node.prim->type,
                  carried,
                  false,
                  object.is_always_hidden || (!blinking.varies() && prims_.token(node, "visibility") == "invisible"),
                  object.changes_visibility || blinking.varies(),
                  object.is_helper || is_usd_helper(prims_, node)};
        if (object.kind == ObjectKind::camera) {
            for (const UsdaProperty& property : node.prim->properties) object.motion.add(prims_.motion(&property));
        } else if (object.kind != ObjectKind::transform && object.kind != ObjectKind::other) {
            const UsdGeometry own(prims_, node);
            object.motion.add(own.motion());
            object.changes_topology = own.changes_topology();
        }
        objects.push_back(object);
        nodes_.push_back(&node);
        // What lies below an instancer shows only as its instances.
        if (object.kind == ObjectKind::instances) return;
        for (const UsdNode* const child : node.children) add(*child, object, carried);
    }

    UsdPrims prims_;
    std::vector<const UsdNode*> nodes_;  // One for each object.
};

}  // namespace

std::shared_ptr<SceneFile> read_usd(const ByteSource& source, const std::optional<std::filesystem::path>& path) {
    const std::string start = source.text({0, min<std::size_t>(source.size(), 8)});
    const bool is_text = start.starts_with("#usda");
    if (!is_text && start != "PXR-USDC" && !start.starts_with("PK"))
        throw Error("is not USD, or is truncated: a layer starts with #usda 1.0, and has no byte order mark");
    std::optional<UsdaLayer> layer;
    if (is_text) layer.emplace(source);
    const bool is_flat = layer && (!layer->is_composed() || !path);
    if (!is_flat && !path) throw Error("is binary USD, which must be a file of its own");
    if (!is_flat) layer.emplace(flatten_usd(*path));
    const std::optional<Digest> digest = is_flat ? std::nullopt : std::optional(layer->source().digest());
    const auto file = std::make_shared<UsdFile>(std::move(*layer));
    file->format = is_text ? "USD text" : (start.starts_with("PK") ? "USDZ" : "USD binary");
    file->composed_digest = digest;
    return file;
}

}  // namespace mote
