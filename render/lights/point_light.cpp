// The point light, and the spot light, which is a point light limited to a cone.

#include "render/lights/light.hpp"
#include "render/lights/light_aim.hpp"

namespace mote {
namespace {

class PointLight : public Light {
public:
    void declare(Fields& fields) override {
        fields.add("position", position_, units::metres, any_number, "Where it is. It does not show itself.");
        intensity_.declare(fields, "Irradiance at 1 m.", units::lamp_intensity);
        fields.add("radius", radius_, units::metres, non_negative,
                   "Larger gives softer shadows, and a wider and duller glow in smoke around it.");
    }

    void add_to(LightSet& lights, double time) const override { lights.analytic.push_back(light_at(time)); }
    bool has_position() const override { return true; }

protected:
    AnalyticLight light_at(double time) const {
        return {.irradiance = intensity_.at(time),
                .is_distant = false,
                .position = position_.at(time),
                .radius = radius_.at(time)};
    }

    const PlacedPoint& position() const { return position_; }

private:
    PlacedPoint position_;
    LightIntensity intensity_;
    Animated<double> radius_;
};

class SpotLight : public PointLight {
public:
    void declare(Fields& fields) override {
        PointLight::declare(fields);
        aim_.declare(fields, position());
        fields.add("angle", angle_, units::degrees, {.low = 0.01, .high = 180}, "The half angle of its cone.");
        fields.add("softness", softness_, units::none, zero_to_one,
                   "The outer share of that angle, over which it fades.");
    }

    void add_to(LightSet& lights, double time) const override {
        AnalyticLight light = light_at(time);
        light.direction = aim_.direction_from(light.position, time);
        light.cos_outer = portable::sin_cos_degrees(angle_.at(time)).cos;
        light.cos_inner = portable::sin_cos_degrees(angle_.at(time) * (1 - softness_.at(time))).cos + 1e-12;
        lights.analytic.push_back(light);
    }

private:
    LightAim aim_;
    Animated<double> angle_ = 30.0;
    Animated<double> softness_ = 0.2;
};

}  // namespace

TypeEntry<Light> point_light_type() {
    return {"point", "Shines all round, falling off with the square of distance.", make_default<Light, PointLight>};
}

TypeEntry<Light> spot_light_type() { return {"spot", "A point light within a cone.", make_default<Light, SpotLight>}; }

}  // namespace mote
