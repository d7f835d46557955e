// Reads an Alembic archive's hierarchy as a SceneFile.

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/alembic/alembic_schemas.hpp"
#include "io/scenes/scene_file.hpp"

namespace mote {
namespace {

ObjectKind kind_of_schema(std::string_view schema) {
    if (schema.starts_with("AbcGeom_PolyMesh") || schema.starts_with("AbcGeom_SubD")) return ObjectKind::mesh;
    if (schema.starts_with("AbcGeom_Points")) return ObjectKind::points;
    if (schema.starts_with("AbcGeom_Camera")) return ObjectKind::camera;
    return schema.starts_with("AbcGeom_Curve") || schema.starts_with("AbcGeom_NuPatch") ? ObjectKind::other
                                                                                        : ObjectKind::transform;
}

class AlembicFile : public SceneFile {
public:
    explicit AlembicFile(ByteSource source) : archive_(std::move(source)) {
        format = "Alembic";
        is_own_cache = alembic_tag(archive_.metadata(), "_ai_Application") == "mote";
        for (const char* key : {"_ai_DCC_FPS", "FramesPerTimeUnit"}) {
            if (const auto rate = parse_number(alembic_tag(archive_.metadata(), key)); !fps && rate > 0.0) fps = rate;
        }
        if (!fps) fps = archive_.even_rate();
        std::vector<OgawaRef> ancestors;
        add_children(archive_.top(), std::nullopt, ancestors);
    }

    Affine transform(std::size_t object, double seconds) const override {
        Affine all;
        for (std::optional<std::size_t> at = object; at; at = nodes_[*at].parent) {
            const Node& node = nodes_[*at];
            if (!node.is_transform) continue;
            all = (node.fixed ? *node.fixed : node.schema.local_transform(seconds)) * all;
            if (!(node.inherits ? *node.inherits : node.schema.inherits_transform(seconds))) break;
        }
        return all;
    }

    bool is_visible(std::size_t object, double seconds) const override {
        for (std::optional<std::size_t> at = object; at; at = nodes_[*at].parent) {
            if (is_hidden(nodes_[*at], seconds)) return false;
        }
        return true;
    }

    Polygons faces(std::size_t object, double seconds) const override { return nodes_[object].schema.faces(seconds); }

    std::vector<Vec3> vertices(std::size_t object, double seconds, double faces_seconds) const override {
        std::vector<Vec3> found = nodes_[object].schema.vertices().at(seconds, faces_seconds);
        const Affine placed = transform(object, seconds);
        for (Vec3& vertex : found) vertex = placed.of_point(vertex);
        return found;
    }

    SampleTimes point_times(std::size_t object) const override { return nodes_[object].schema.vertices().times; }
    PointTable points(std::size_t object, std::size_t sample) const override {
        return nodes_[object].schema.points(sample);
    }
    std::optional<Lens> lens(std::size_t object, double seconds) const override {
        return nodes_[object].schema.lens(seconds);
    }

private:
    struct Node {
        AlembicSchema schema;
        std::optional<std::size_t> parent;
        std::optional<AlembicProperty> visibility{};
        bool is_transform = false;
        std::optional<bool> inherits{};  ///< Whether it takes its parent's transform, if that never changes.
        std::optional<Affine> fixed{};   ///< The transform, if it never changes.
        TimeRange carried{};             ///< The times of the transforms and the visibility that its children share.
    };

    /// A visibility of −1 leaves the choice to the parent.
    bool is_hidden(const Node& node, double seconds) const {
        const AlembicNumbers flag = archive_.numbers_at(node.visibility ? &*node.visibility : nullptr, seconds);
        return flag.size > 0 && flag.view.at(0) == 0;
    }

    /// An instance is an empty object that names the one it stands for.
    AlembicObject resolved(const AlembicObject& object) const {
        if (alembic_tag(object.metadata, "isInstance") != "1") return object;
        const AlembicProperties own = archive_.properties(object);
        const AlembicProperty* const link = find_property(own, ".instanceSource");
        const std::vector<std::string> paths =
            link != nullptr ? archive_.strings(*link, 0) : std::vector<std::string>();
        if (paths.empty() || std::ranges::count(paths[0], '/') > max_depth)
            throw Error("is damaged: the instance {} names no object", in_quotes(object.name));
        AlembicObject target = archive_.top();
        for (const std::filesystem::path& part : std::filesystem::path(paths[0]).relative_path()) {
            const std::vector<AlembicObject> children = archive_.children(target);
            const auto found = std::ranges::find(children, part.string(), &AlembicObject::name);
            if (found == children.end())
                throw Error("the instance {} names {}, which is not there", in_quotes(object.name),
                            in_quotes(paths[0]));
            target = *found;
        }
        target.name = object.name;
        return target;
    }

    void add_children(const AlembicObject& object, std::optional<std::size_t> parent,
                      std::vector<OgawaRef>& ancestors) {
        if (std::ranges::count(ancestors, object.group) > 0)
            throw Error("is damaged: the object {} holds itself", in_quotes(objects.back().path));
        if (std::ssize(ancestors) > max_depth) throw Error("has objects nested more than {} deep", max_depth);
        ancestors.push_back(object.group);
        for (const AlembicObject& header : archive_.children(object)) {
            // Each object takes some bytes of its own, or is copied by an instance that does.
            if (const std::size_t most = min(max_objects, 10'000 + archive_.ogawa().source().size());
                objects.size() >= most)
                throw Error("has more than {} objects", most);
            const AlembicObject child = resolved(header);
            add(child, parent);
            add_children(child, objects.size() - 1, ancestors);
        }
        ancestors.pop_back();
    }

    void add(const AlembicObject& stored, std::optional<std::size_t> parent) {
        const std::string_view schema = alembic_tag(stored.metadata, "schema");
        const bool is_transform = schema.starts_with("AbcGeom_Xform");
        const AlembicSchema outer{archive_, archive_.properties(stored)};
        Node node{{archive_, archive_.properties(outer.find(is_transform ? ".xform" : ".geom"))}, parent};
        SceneObject object = parent ? objects[*parent] : SceneObject{};
        object.path += "/" + stored.name;
        object.kind = kind_of_schema(schema);
        object.type = schema.starts_with("AbcGeom_Curve") ? "curves" : "NURBS surface";
        if (parent) node.carried = nodes_[*parent].carried;
        if (const AlembicProperty* const visibility = outer.find("visible")) {
            node.visibility = *visibility;
            node.carried.add(outer.motion_of("visible"));
            object.changes_visibility = object.changes_visibility || !visibility->is_constant();
            object.is_always_hidden = object.is_always_hidden || (visibility->is_constant() && is_hidden(node, 0));
        }
        if (is_transform) {
            node.is_transform = true;
            node.carried.add(node.schema.motion_of(".vals"));
            node.carried.add(node.schema.motion_of(".inherits"));
            if (!node.schema.motion_of(".inherits").varies()) node.inherits = node.schema.inherits_transform(0);
            if (!node.schema.motion_of(".vals").varies()) node.fixed = node.schema.local_transform(0);
        }
        object.motion = node.carried;
        for (const char* property : {"P", ".faceIndices", ".core", ".filmBackChannels"})
            object.motion.add(node.schema.motion_of(property));
        object.changes_topology = node.schema.changes_topology();
        objects.push_back(std::move(object));
        nodes_.push_back(std::move(node));
    }

    AlembicArchive archive_;
    std::vector<Node> nodes_;  // One for each object.
};

}  // namespace

std::shared_ptr<SceneFile> read_alembic(ByteSource source) { return std::make_shared<AlembicFile>(std::move(source)); }

}  // namespace mote
