// Points and billboards.

#include "render/looks/look.hpp"
#include "render/sprites/billboard_settings.hpp"

namespace mote {
namespace {

class PointsLook : public Look {
public:
    void declare(Fields& fields) override { style.declare(fields); }

    bool needs_light() const override { return style.lit; }
    Shading shading() const override { return style.lit ? Shading::lit_sprites : Shading::unlit_sprites; }
    AttributeSet attributes() const override {
        return {Attribute::position, Attribute::radius, Attribute::color, Attribute::opacity};
    }
    void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const override {
        scene.sprites.push_back({&emitters, matte.layer, &style, nullptr});
    }

protected:
    SpriteStyle style;
};

class BillboardsLook : public PointsLook {
public:
    BillboardsLook() { style.blend = BlendMode::over; }

    void declare(Fields& fields) override {
        style.declare(fields);
        billboards_.declare(fields, style.blend);
    }

    AttributeSet attributes() const override {
        AttributeSet needed = PointsLook::attributes();
        needed.add(billboards_.attributes());
        return needed;
    }
    void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const override {
        scene.sprites.push_back({&emitters, matte.layer, &style, &billboards_});
    }

private:
    BillboardSettings billboards_;
};

}  // namespace

TypeEntry<Look> points_look_type() {
    return {"points", "Discs of each particle's radius. The default look.", make_default<Look, PointsLook>};
}

TypeEntry<Look> billboards_look_type() {
    return {"billboards",
            "Squares of side 2 × radius that face the camera, turned anticlockwise by each particle's `angle`.",
            make_default<Look, BillboardsLook>};
}

}  // namespace mote
