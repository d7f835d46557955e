#include "render/cloth.hpp"

#include "render/looks/look.hpp"
#include "render/surfaces/moving_mesh.hpp"

namespace mote {
namespace {

class ClothLook : public Look {
public:
    void declare(Fields& fields) override {
        fields.add("material", material_, "Its colour and emission are multiplied by the particles' colours.");
        fields.add("texture", texture_file_,
                   "A picture that multiplies them too, in the cloth's UVs. Its alpha is not used.");
        fields.rule([this](const Fields::Given& given) { prepare(given); });
    }

    bool needs_light() const override { return material_.emission == Color::grey(0); }
    Shading shading() const override { return Shading::surface; }

    AttributeSet attributes() const override {
        AttributeSet needed = ClothMesh::attributes;
        needed.add(Attribute::color);
        return needed;
    }

    void add_to(Stage& stage, const EmitterSet& emitters, Plane plane) const override {
        ClothMesh cloth(stage.frame, weaves_, emitters);
        if (cloth.triangles.empty()) return;
        stage.props.push_back(
            {make_moving_mesh(std::move(cloth), stage.exposure.half_shutter(), texture_ ? &*texture_ : nullptr),
             material_, plane});
    }

private:
    void prepare(const Fields::Given& given) {
        const SceneContext& scene = given.reading.scene;
        if (scene.weaves.size() < scene.emitter_names.size()) throw Rejected();  // An emitter has an error of its own.
        weaves_ = scene.weaves;
        const Node* const chosen = given.map.find("emitters");
        const EmitterSet emitters =
            chosen != nullptr ? Spelling<EmitterSet>::read(*chosen, given.reading) : EmitterSet();
        if (!has_cloth(weaves_, emitters))
            given.fail("has no cloth to draw; that takes an emitter with 'springs' and a grid or a mesh");
        if (!given.has("texture")) return;
        given.load("texture", [&] { texture_ = scene.load_bitmap(texture_file_.path); });
        for (Float4& texel : texture_->pixels) {
            if (!texture_->has_straight_alpha && texel[3] > 1e-4F) texel /= with_alpha(Vec3f::all(texel[3]), 1);
        }
        for (std::size_t i = 0; i < weaves_.size(); ++i) {
            if (weaves_[i] && emitters.has(i) && weaves_[i]->mesh.uvs.empty())
                given.fail("texture",
                           "needs UVs, which the mesh of emitter " + in_quotes(scene.emitter_names[i]) + " lacks");
        }
    }

    Material material_;
    InputFile texture_file_;
    std::optional<Bitmap> texture_;
    Weaves weaves_;
};

}  // namespace

Type<Look> cloth_look_type() {
    return {"cloth", "The triangles of cloth, lit and shadowed.", make_default<Look, ClothLook>};
}

}  // namespace mote
