#include "core/params/asset_resolver.hpp"
#include "core/params/codec.hpp"
#include "core/params/object_choice.hpp"
#include "render/looks/look.hpp"
#include "render/surfaces/animated_shape.hpp"
#include "render/surfaces/mesh_instances.hpp"

namespace mote {

/// One path of an object, or a list of them.
struct ObjectPaths {
    std::vector<std::string> paths;
};
MOTE_CODEC(ObjectPaths, "text, or list of text");

ObjectPaths Codec<ObjectPaths>::read(const Node& node, const ParseContext& context) {
    return {node.is_list() ? Codec<std::vector<std::string>>::read(node, context)
                           : std::vector{Codec<std::string>::read(node, context)}};
}
std::string Codec<ObjectPaths>::show(const ObjectPaths& /*value*/) { return ""; }
Schema Codec<ObjectPaths>::schema(const Range& /*range*/) {
    return schema::any_of({schema::list(schema::text()), schema::text()});
}

namespace {

/// What turns an instance.
enum class InstanceAlignment { orientation, velocity };
constexpr auto choice_names(InstanceAlignment /*tag*/) {
    return std::to_array<std::string_view>({"orientation", "velocity"});
}

class InstancesLook : public Look {
public:
    void declare(Fields& fields) override {
        fields
            .add("meshes", files_,
                 "Each particle is one of them, chosen by its id, in the file's own coordinates times its radius.")
            .required();
        fields.add("object", objects_,
                   "In Alembic, USD or glTF, the [object](interchange.md#objects) to take: one for all the `meshes`, "
                   "one for each, or several from one file.");
        choice_.declare_time_offset(fields);
        fields.add("material", material_, "Its colour and emission are multiplied by each particle's colour.");
        fields.add("align", alignment_, "`velocity` points a mesh's +Y along its motion, with its +Z upward.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (files_.empty()) parsed.fail("meshes", "needs at least one file");
            if (objects_.paths.size() > 1 && files_.size() > 1 && objects_.paths.size() != files_.size())
                parsed.fail("object", "must name one object, or one for each of the 'meshes'");
        });
        fields.on_load([this](const Fields::LoadContext& loading) {
            for (std::size_t i = 0; i < max(files_.size(), objects_.paths.size()); ++i) {
                if (!objects_.paths.empty()) choice_.object = objects_.paths[i % objects_.paths.size()];
                loading.open("meshes", [&] { load(*loading.assets, files_[i % files_.size()]); });
            }
        });
    }

    bool needs_light() const override { return !material_.glows(); }
    Shading shading() const override { return Shading::surface; }
    bool draws_streaks() const override { return true; }

    AttributeSet attributes() const override {
        AttributeSet needed{Attribute::position, Attribute::radius, Attribute::color, Attribute::id};
        if (alignment_ == InstanceAlignment::velocity) needed.add(Attribute::velocity);
        needed.add_custom();
        return needed;
    }

    std::optional<Instancing> instancing() const override {
        Instancing own{{}, alignment_ == InstanceAlignment::velocity};
        for (const auto& mesh : meshes_) own.meshes.push_back(std::get<MeshGeometry>(mesh->body().geometry).meshes);
        return own;
    }

    void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const override {
        InstanceStyle style{{}, alignment_ == InstanceAlignment::velocity};
        for (const auto& mesh : meshes_) style.prototypes.push_back(mesh->shape_during(scene.shutter));
        if (auto shape = make_mesh_instances(scene, emitters, std::move(style)))
            scene.pending_instances.push_back({std::move(shape), &material_, matte});
    }

private:
    void load(AssetResolver& assets, const InputFile& file) {
        const std::shared_ptr<const MeshSequence> mesh = assets.mesh(file, choice_);
        if (material_.texture && mesh->mesh().uvs.empty())
            throw Error("{}: has no UVs, which the material's 'texture' needs", file.path.string());
        meshes_.push_back(
            std::make_unique<const AnimatedShape>(CollisionBody{MeshGeometry{mesh, false}, Trajectory(Transform{})}));
    }

    std::vector<InputFile> files_;
    ObjectPaths objects_;
    ObjectChoice choice_;
    Material material_;
    InstanceAlignment alignment_ = InstanceAlignment::orientation;
    std::vector<std::unique_ptr<const AnimatedShape>> meshes_;
};

}  // namespace

TypeEntry<Look> instances_look_type() {
    return {"instances", "A mesh for each particle, lit and shadowed.", make_default<Look, InstancesLook>};
}

}  // namespace mote
