// Drag is a wind that does not blow.

#include "forces/resistance.hpp"

namespace mote {
namespace {

class Drag : public Force {
public:
    void declare(Fields& fields) override {
        resistance_.declare(fields);
        fields.rule([this](const Fields::Given& given) { resistance_.require(given); });
    }

    ForceNeeds needs() const override { return resistance_.needs() | animation_needs(air_velocity); }
    double quadratic_drag(double time) const override { return resistance_.quadratic(time); }
    void add_to(const ForceInput& input, Pull& pull) const override {
        resistance_.add_to(input, air_velocity.at(input.time), pull);
    }

protected:
    Animated<Vec3> air_velocity;

private:
    Resistance resistance_;
};

class Wind : public Drag {
public:
    void declare(Fields& fields) override {
        fields.add("velocity", air_velocity, "m/s", any_number, "Of the air.").required();
        Drag::declare(fields);
    }
};

}  // namespace

Type<Force> drag_type() { return {"drag", "Resistance of still air.", make_default<Force, Drag>}; }

Type<Force> wind_type() {
    return {"wind", "Drag on the velocity v relative to moving air.", make_default<Force, Wind>};
}

}  // namespace mote
