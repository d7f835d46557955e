#include "core/kernel.hpp"
#include "forces/force.hpp"

namespace mote {
namespace {

MOTE_KERNEL void add_rate(LaneRange lanes, double rate, Pull& pull) {
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) pull.drag[i] += rate;
}

MOTE_KERNEL void add_coefficient(const ForceInput& input, double coefficient, Pull& pull) {
    const LaneRange lanes = input.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) pull.drag[i] += coefficient / input.mass[i];
}

MOTE_KERNEL void add_quadratic(const ForceInput& input, double quadratic, Pull& pull) {
    const LaneRange lanes = input.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) pull.drag[i] += quadratic * length(input.motion.velocity[i]);
}

class Drag : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("rate", rate_, "1/s", non_negative, "a = −rate · v, whatever the mass.");
        fields.add("coefficient", coefficient_, "kg/s", non_negative,
                   "F = −coefficient · v, so heavy particles slow less. Instead of `rate`.");
        fields.add("quadratic", quadratic_, "1/m", non_negative,
                   "a = −quadratic · speed · v, added to either. Accurate while quadratic × speed × step is below 1.");
        fields.rule([this](const Fields::Given& given) {
            if (rate_ && coefficient_) given.fail("coefficient", "cannot be given together with 'rate'");
            if (!rate_ && !coefficient_ && !quadratic_) given.fail("needs 'rate', 'coefficient' or 'quadratic'");
        });
    }

    ForceNeeds needs() const override {
        const Animated<double> none;
        return animation_needs(rate_.value_or(none), coefficient_.value_or(none), quadratic_.value_or(none)) |
               ForceNeeds{.velocity = quadratic_.has_value(), .mass = coefficient_.has_value()};
    }

    void add_to(const ForceInput& input, Pull& pull) const override {
        if (rate_) add_rate(input.lanes, rate_->at(input.time), pull);
        if (coefficient_) add_coefficient(input, coefficient_->at(input.time), pull);
        if (quadratic_) add_quadratic(input, quadratic_->at(input.time), pull);
    }

private:
    std::optional<Animated<double>> rate_, coefficient_, quadratic_;
};

}  // namespace

Type<Force> drag_type() { return {"drag", "Resistance of still air.", make_default<Force, Drag>}; }

}  // namespace mote
