// Drag and wind are one force: drag is wind whose air is still.

#include "core/params/part_references.hpp"
#include "forces/drag_model.hpp"

namespace mote {
namespace {

class Drag : public Force {
public:
    void declare(Fields& fields) override {
        drag_model.declare(fields);
        fields.rule([this](const Fields::ParsedMap& parsed) { drag_model.require(parsed); });
    }

    ForceNeeds needs() const override { return drag_model.needs() | animation_needs(air_velocity); }
    double quadratic_drag(double time) const override { return drag_model.quadratic(time); }
    bool is_aerodynamic() const override { return true; }
    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        drag_model.add_to(input, air_velocity.at(input.time), accumulator);
    }

protected:
    PlacedVector air_velocity;
    DragModel drag_model;
};

class Wind : public Drag {
public:
    void declare(Fields& fields) override {
        fields.add("velocity", air_velocity, units::metres_per_second, any_number,
                   "Of the air. With a `gas`, it is added to that gas's own.");
        fields.add("gas", gas_, "The air is this [gas](gases.md), so that particles ride its flow.");
        Drag::declare(fields);
        fields.rule([](const Fields::ParsedMap& parsed) {
            if (!parsed.has("velocity") && !parsed.has("gas")) parsed.fail("needs 'velocity' or 'gas'");
        });
    }

    std::optional<std::size_t> gas() const override { return gas_ ? std::optional(gas_->index) : std::nullopt; }

    std::unique_ptr<Force> in_air(const AirFlow& flow) const override {
        auto bound = std::make_unique<Wind>(*this);
        bound->flow_ = &flow;
        return bound;
    }

    ForceNeeds needs() const override {
        return Drag::needs() | ForceNeeds{.position = gas_.has_value(), .time = gas_.has_value()};
    }

    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        if (flow_ == nullptr) return Drag::add_to(input, accumulator);
        Vec3Lanes air;
        flow_->sample(input.motion.position, input.lanes, input.time, air);
        const Vec3 own = air_velocity.at(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) air.add(i, own);
        drag_model.add_to(input, air, accumulator);
    }

private:
    std::optional<GasReference> gas_;
    const AirFlow* flow_ = nullptr;
};

}  // namespace

TypeEntry<Force> drag_type() { return {"drag", "Resistance of still air.", make_default<Force, Drag>}; }

TypeEntry<Force> wind_type() {
    return {"wind", "Drag on the velocity v relative to moving air.", make_default<Force, Wind>};
}

}  // namespace mote
