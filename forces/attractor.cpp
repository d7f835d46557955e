#include "core/kernel.hpp"
#include "forces/force.hpp"

namespace mote {
namespace {

enum class Falloff { none, inverse_square };

constexpr auto choice_names(Falloff /*tag*/) { return std::to_array<std::string_view>({"none", "inverse_square"}); }

/// The inverse square is softened as in Plummer 1911: d / (d² + ε²)^(3/2).
MOTE_KERNEL void attract(const ForceInput& input, Vec3 target, double strength, double softening, Falloff falloff,
                         Pull& pull) {
    const LaneRange lanes = input.lanes;
    const double weakens = falloff == Falloff::inverse_square ? 1 : 0;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const Vec3 toward = target - input.motion.position[i];
        const double squared = length_squared(toward) + square(softening);
        const double divisor = std::sqrt(squared) * (weakens * squared + (1 - weakens));
        pull.acceleration.add(i, toward * (divisor > 0 ? strength / divisor : 0));
    }
}

class Attractor : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("position", position_, "m", any_number, "The target.");
        fields
            .add("strength", strength_, "m/s²", any_number,
                 "Toward the target; negative repels. With `inverse_square`, at 1 m.")
            .required();
        fields.add("falloff", falloff_, "How it weakens with distance.");
        fields.add(
            "softening", softening_, "m", non_negative,
            "With `inverse_square`: within about this distance it fades to 0, instead of flinging particles away.");
        fields.add("kill_radius", kill_radius_, "m", non_negative,
                   "A particle dies when its path comes this near the target.");
        fields.rule([this](const Fields::Given& given) {
            if (given.has("softening") && falloff_ == Falloff::none)
                given.fail("softening", "only applies with 'falloff: inverse_square'");
        });
    }

    ForceNeeds needs() const override {
        return animation_needs(position_, strength_, softening_, kill_radius_.value_or(0.0)) |
               ForceNeeds{.position = true, .kills = kill_radius_.has_value()};
    }

    void add_to(const ForceInput& input, Pull& pull) const override {
        const double t = input.time;
        attract(input, position_.at(t), strength_.at(t), falloff_ == Falloff::none ? 0 : softening_.at(t), falloff_,
                pull);
    }

    std::optional<Sink> sink(double time) const override {
        if (!kill_radius_) return std::nullopt;
        return Sink{position_.at(time), kill_radius_->at(time)};
    }

private:
    Animated<Vec3> position_;
    Animated<double> strength_;
    Falloff falloff_ = Falloff::none;
    Animated<double> softening_ = 0.01;
    std::optional<Animated<double>> kill_radius_;
};

}  // namespace

Type<Force> attractor_type() {
    return {"attractor", "Pulls toward a point, or pushes away from it.", make_default<Force, Attractor>};
}

}  // namespace mote
