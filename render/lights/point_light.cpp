// The point light, and the spot light, which is a point light limited to a cone.

#include "render/lights/light.hpp"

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
        fields.add("direction", direction_, "The way that it shines.");
        fields.add("look_at", look_at_, units::metres, any_number, "A point to shine at, instead of `direction`.");
        fields.add("angle", angle_, units::degrees, {.low = 0.01, .high = 180}, "The half angle of its cone.");
        fields.add("softness", softness_, units::none, zero_to_one,
                   "The outer share of that angle, over which it fades.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (look_at_ && parsed.has("direction")) parsed.fail("look_at", "cannot be combined with 'direction'");
            if (look_at_ && !look_at_->varies() && !position().varies() && look_at_->at(0) == position().at(0))
                parsed.fail("look_at", "is the same point as 'position', so the light faces no way");
        });
    }

    void add_to(LightSet& lights, double time) const override {
        AnalyticLight light = light_at(time);
        light.direction = normalized(look_at_ ? look_at_->at(time) - light.position : direction_.at(time));
        light.cos_outer = portable::sin_cos_degrees(angle_.at(time)).cos;
        light.cos_inner = portable::sin_cos_degrees(angle_.at(time) * (1 - softness_.at(time))).cos + 1e-12;
        lights.analytic.push_back(light);
    }

private:
    PlacedDirection direction_{Vec3{0, -1, 0}};
    std::optional<PlacedPoint> look_at_;
    Animated<double> angle_ = 30.0;
    Animated<double> softness_ = 0.2;
};

}  // namespace

TypeEntry<Light> point_light_type() {
    return {"point", "Shines all round, falling off with the square of distance.", make_default<Light, PointLight>};
}

TypeEntry<Light> spot_light_type() { return {"spot", "A point light within a cone.", make_default<Light, SpotLight>}; }

}  // namespace mote
