#pragma once

#include <vector>

#include "core/params/registry.hpp"
#include "core/params/varying.hpp"
#include "render/lights/lighting.hpp"

namespace mote {

class Light {
public:
    virtual ~Light() = default;
    virtual void declare(Fields& fields) = 0;
    virtual void add_to(Lighting& lighting, double time) const = 0;
};

/// What all lights share.
class Brightness {
public:
    void declare(Fields& fields, std::string_view meaning) {
        fields.add("intensity", intensity_, "", non_negative, meaning);
        fields.add("color", color_, "", non_negative, "Multiplies the intensity.");
    }
    Vec3 at(double time) const { return color_.at(time).rgb * intensity_.at(time); }

private:
    Animated<double> intensity_ = 1.0;
    Animated<Color> color_ = Color::grey(1);
};

Type<Light> sun_type();
Type<Light> point_light_type();
Type<Light> spot_type();
Type<Light> environment_type();

inline std::vector<Type<Light>> light_types() {
    return {sun_type(), point_light_type(), spot_type(), environment_type()};
}

}  // namespace mote
