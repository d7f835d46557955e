#include "core/geometry/transform.hpp"
#include "render/lights/light.hpp"

namespace mote {
namespace {

class Environment : public Light {
public:
    void declare(Fields& fields) override {
        brightness_.declare(fields, "Radiance; 1 makes a white surface 1.");
        fields.add("file", file_,
                   "A lat-long picture (EXR, Radiance HDR, PNG or JPEG) that multiplies the radiance. Its middle lies "
                   "along −Z.");
        fields.add("rotation", rotation_, "degrees", any_number, "Turns the picture about fixed X, then Y, then Z.");
        fields.rule([this](const Fields::Given& given) {
            if (given.has("rotation") && !given.has("file")) given.fail("rotation", "does nothing without a 'file'");
            if (given.has("file"))
                given.load("file",
                           [&] { map_ = std::make_shared<SkyMap>(given.reading.scene.load_bitmap(file_.path)); });
        });
    }

    void add_to(Lighting& lighting, double time) const override {
        lighting.skies.push_back({brightness_.at(time), map_, make_pose({}, rotation_.at(time), {Vec3::all(1)})});
    }

private:
    Brightness brightness_;
    InputFile file_;
    Animated<Vec3> rotation_;
    std::shared_ptr<const SkyMap> map_;
};

}  // namespace

Type<Light> environment_type() {
    return {"environment", "Light from all round. It shows in reflections and through glass, but not directly.",
            make_default<Light, Environment>};
}

}  // namespace mote
