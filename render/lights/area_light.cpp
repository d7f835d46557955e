#include "render/lights/light.hpp"
#include "render/lights/light_aim.hpp"

namespace mote {
namespace {

class AreaLight : public Light {
public:
    void declare(Fields& fields) override {
        fields.add("position", position_, units::metres, any_number, "Where its middle is.");
        fields.add("size", size_, units::metres, {.low = 1e-6, .high = 1e6},
                   "Its width, which lies level, and its height. When it shines up or down, they run along X and Z.");
        aim_.declare(fields, position_);
        intensity_.declare(fields, "Radiance; a larger light therefore gives more.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            placement_ = parsed.placement();
            if (!parsed.has("size")) size_ = {placement_.scale, placement_.scale};
        });
    }

    void add_to(LightSet& lights, double time) const override {
        const Vec3 position = position_.at(time);
        const Vec3 normal = aim_.direction_from(position, time);
        if (normal == Vec3{}) return;
        const Pose axes = placement_.rigid_at(time);
        const Vec3 level = cross(axes.y_axis, normal);
        const Vec3 across = length(level) < 1e-9 ? axes.x_axis : normalized(level);
        lights.analytic.push_back({.irradiance = intensity_.at(time) * (size_[0] * size_[1]),
                                   .direction = normal,
                                   .is_distant = false,
                                   .position = position,
                                   .radius = std::sqrt(square(size_[0]) + square(size_[1])) / 2,
                                   .half_width = across * (size_[0] / 2),
                                   .half_height = cross(normal, across) * (size_[1] / 2)});
    }

    bool has_position() const override { return true; }

private:
    PlacedPoint position_;
    std::array<double, 2> size_{1, 1};
    LightAim aim_;
    LightIntensity intensity_;
    Placement placement_;
};

}  // namespace

TypeEntry<Light> area_light_type() {
    return {"area",
            "A rectangle that shines from one side. It shows in reflections and through glass, but not directly.",
            make_default<Light, AreaLight>};
}

}  // namespace mote
