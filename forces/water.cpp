#include "core/kernel.hpp"
#include "forces/resistance.hpp"

namespace mote {
namespace {

/// Adds the buoyancy, and finds how much of the water each lane feels. The surface is as thick as
/// buoyancy moves a particle in one step: on a sharp one, what floats would tremble for ever.
MOTE_KERNEL void lift(const ForceInput& input, double level, double buoyancy, Lanes<double>& wetness, Pull& pull) {
    const LaneRange lanes = input.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double thickness = std::abs(buoyancy) * square(input.step.length[i]) + 1e-12;
        wetness[i] = lesser(greater(0.5 + (level - input.motion.position.y[i]) / thickness, 0.0), 1.0);
        pull.acceleration.y[i] += buoyancy * wetness[i];
    }
}

class Water : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("level", level_, "m", any_number, "The height of the surface.");
        fields.add("buoyancy", buoyancy_, "m/s²", any_number,
                   "Upward. Particles float if it is stronger than gravity.");
        fields.add("flow", flow_, "m/s", any_number, "The water's velocity, toward which the drag pulls.");
        resistance_.declare(fields);
        fields.rule([this](const Fields::Given& given) {
            if (given.has("flow") || !given.has("buoyancy")) resistance_.require(given);
        });
    }

    ForceNeeds needs() const override {
        return resistance_.needs() | animation_needs(level_, buoyancy_, flow_) | ForceNeeds{.position = true};
    }
    double quadratic_drag(double time) const override { return resistance_.quadratic(time); }

    void add_to(const ForceInput& input, Pull& pull) const override {
        Lanes<double> wetness;
        lift(input, level_.at(input.time), buoyancy_.at(input.time), wetness, pull);
        resistance_.add_shares(wetness, input, flow_.at(input.time), pull);
    }

private:
    Animated<double> level_, buoyancy_;
    Animated<Vec3> flow_;
    Resistance resistance_;
};

}  // namespace

Type<Force> water_type() {
    return {"water", "Buoyancy, and drag on the velocity v relative to a flow, below a level.",
            make_default<Force, Water>};
}

}  // namespace mote
