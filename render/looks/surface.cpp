#include "render/looks/look.hpp"
#include "render/metaballs/metaball_surface.hpp"

namespace mote {
namespace {

class SurfaceLook : public Look {
public:
    void declare(Fields& fields) override {
        metaballs_.declare(fields);
        fields.add("material", material_, "Its colour is multiplied by the particles' blended colours.");
    }

    bool needs_light() const override { return true; }
    AttributeSet attributes() const override { return {Attribute::position, Attribute::radius, Attribute::color}; }

    void add_to(Stage& stage, const Frame& frame, const EmitterSet& emitters, const Exposure& exposure) const override {
        Balls balls(frame, emitters, metaballs_, {.colors = true, .half_shutter = exposure.half_shutter()});
        if (!balls.bounds().is_empty())
            stage.props.push_back({std::make_shared<MetaballSurface>(std::move(balls)), material_});
    }

private:
    MetaballSettings metaballs_;
    Material material_;
};

}  // namespace

Type<Look> surface_look_type() {
    return {"surface", "The ray-marched metaball surface, lit and shadowed.", make_default<Look, SurfaceLook>};
}

}  // namespace mote
