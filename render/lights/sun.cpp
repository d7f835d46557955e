#include "render/lights/light.hpp"

namespace mote {
namespace {

class Sun : public Light {
public:
    void declare(Fields& fields) override {
        fields.add("direction", direction_, "The way that the light travels.");
        fields.add("intensity", intensity_, "", non_negative,
                   "Irradiance on a surface that faces it; π makes a white one 1.");
        fields.add("color", color_, "", non_negative, "Multiplies the intensity.");
        fields.add("angle", angle_, "degrees", {.low = 0, .high = 180},
                   "Its width in the sky. Wider gives softer shadows and larger highlights.");
    }

    Incidence toward(const Vec3& /*point*/, double time) const override {
        const Vec3 travel = direction_.varies() ? normalized(direction_.at(time).unit) : direction_.at(time).unit;
        return {-travel, portable::sin_cos_degrees(angle_.at(time) / 2).cos, infinity,
                color_.at(time).rgb * intensity_.at(time)};
    }

private:
    Animated<Direction> direction_ = Direction{{0, -1, 0}};
    Animated<double> intensity_ = 1.0;
    Animated<Color> color_ = Color::grey(1);
    Animated<double> angle_;
};

}  // namespace

Type<Light> sun_type() { return {"sun", "A distant light. It casts shadows.", make_default<Light, Sun>}; }

}  // namespace mote
