#include "forces/resistance.hpp"

#include "core/kernel.hpp"

namespace mote {

struct Resistance::Rates {
    double rate, coefficient, quadratic;

    /// `flow_at(lane)` is the fluid's velocity, and `share_at(lane)` how much of its drag is felt.
    template <class Flow, class Share>
    void resist(const ForceInput& input, Flow flow_at, Share share_at, Pull& pull) const {
        const LaneRange lanes = input.lanes;
        const auto add = [&](auto rate_at) {
            MOTE_INDEPENDENT
            for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
                const double k = rate_at(i) * share_at(i);
                pull.drag[i] += k;
                pull.acceleration.add(i, k * flow_at(i));
            }
        };
        const Rates local = *this;
        if (rate > 0) add([&](std::size_t /*i*/) { return local.rate; });
        if (coefficient > 0) add([&](std::size_t i) { return local.coefficient / input.traits.mass[i]; });
        if (quadratic > 0)
            add([&](std::size_t i) { return local.quadratic * length(input.motion.velocity[i] - flow_at(i)); });
    }

    MOTE_KERNEL void everywhere(const ForceInput& input, Vec3 flow, Pull& pull) const {
        resist(
            input, [&](std::size_t /*i*/) { return flow; }, [](std::size_t /*i*/) { return 1.0; }, pull);
    }
    MOTE_KERNEL void in_field(const ForceInput& input, const Vec3Lanes& flow, Pull& pull) const {
        resist(
            input, [&](std::size_t i) { return flow[i]; }, [](std::size_t /*i*/) { return 1.0; }, pull);
    }
    MOTE_KERNEL void in_part(const Lanes<double>& share, const ForceInput& input, Vec3 flow, Pull& pull) const {
        const auto share_at = [&](std::size_t i) { return share[i]; };
        resist(
            input, [&](std::size_t /*i*/) { return flow; }, share_at, pull);
    }
};

void Resistance::declare(Fields& fields) {
    fields.add("rate", rate_, "1/s", non_negative, "a = −rate · v, whatever the mass.");
    fields.add("coefficient", coefficient_, "kg/s", non_negative,
               "F = −coefficient · v, so heavy particles slow less. Instead of `rate`.");
    fields.add("quadratic", quadratic_, "1/m", non_negative, "a = −quadratic · speed · v, added to either.");
    fields.rule([this](const Fields::Given& given) {
        if (rate_ && coefficient_) given.fail("coefficient", "cannot be given together with 'rate'");
    });
}

void Resistance::require(const Fields::Given& given) const {
    if (!is_given()) given.fail("needs 'rate', 'coefficient' or 'quadratic'");
}

ForceNeeds Resistance::needs() const {
    const Animated<double> none;
    return animation_needs(rate_.value_or(none), coefficient_.value_or(none), quadratic_.value_or(none)) |
           ForceNeeds{.velocity = quadratic_.has_value(),
                      .mass = coefficient_.has_value(),
                      .quadratic = quadratic_.has_value()};
}

Resistance::Rates Resistance::at(double time) const {
    return {rate_ ? rate_->at(time) : 0, coefficient_ ? coefficient_->at(time) : 0, quadratic(time)};
}

void Resistance::add_to(const ForceInput& input, const Vec3& flow, Pull& pull) const {
    at(input.time).everywhere(input, flow, pull);
}

void Resistance::add_to(const ForceInput& input, const Vec3Lanes& flow, Pull& pull) const {
    at(input.time).in_field(input, flow, pull);
}

void Resistance::add_shares(const Lanes<double>& share, const ForceInput& input, const Vec3& flow, Pull& pull) const {
    at(input.time).in_part(share, input, flow, pull);
}

}  // namespace mote
