#include "core/kernel.hpp"
#include "forces/axis.hpp"

namespace mote {
namespace {

MOTE_KERNEL void swirl(const ForceInput& input, Axis axis, double strength, Pull& pull) {
    const LaneRange lanes = input.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        pull.acceleration.add(i, strength * cross(axis.direction, normalized(axis.arm_to(input.motion.position[i]))));
    }
}

class Vortex : public Force {
public:
    void declare(Fields& fields) override {
        axis_.declare(fields);
        fields.add("strength", strength_, "m/s²", any_number, "Along the tangent, at any distance.").required();
    }
    ForceNeeds needs() const override {
        return axis_.needs() | animation_needs(strength_) | ForceNeeds{.position = true};
    }
    void add_to(const ForceInput& input, Pull& pull) const override {
        swirl(input, axis_.at(input.time), strength_.at(input.time), pull);
    }

private:
    AxisSettings axis_;
    Animated<double> strength_;
};

}  // namespace

Type<Force> vortex_type() {
    return {"vortex", "Accelerates round an axis. Nothing holds particles in, so they spiral out.",
            make_default<Force, Vortex>};
}

}  // namespace mote
