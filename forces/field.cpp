#include "core/vector_field.hpp"
#include "forces/resistance.hpp"

namespace mote {
namespace {

enum class Role { acceleration, wind };

constexpr auto choice_names(Role /*tag*/) { return std::to_array<std::string_view>({"acceleration", "wind"}); }

class Field : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("file", file_, "A VDB file, relative to the scene file.").required();
        fields.add("grid", grid_, "The name of a vector grid. By default, the first.");
        fields.add("as", role_, "What the vectors are. A `wind` needs `rate`, `coefficient` or `quadratic`.");
        fields.add("strength", strength_, "", any_number, "Multiplies the vectors.");
        resistance_.declare(fields);
        fields.rule([this](const Fields::Given& given) {
            if (role_ == Role::wind) resistance_.require(given);
            if (role_ != Role::wind && resistance_.is_given())
                given.fail("as", "must be 'wind' for drag settings to apply");
        });
        fields.rule([this](const Fields::Given& given) {
            given.load("file", [&] { field_ = given.reading.scene.load_vector_field(file_.path, grid_); });
        });
    }

    ForceNeeds needs() const override {
        return resistance_.needs() | animation_needs(strength_) | ForceNeeds{.position = true};
    }
    double quadratic_drag(double time) const override { return resistance_.quadratic(time); }

    void add_to(const ForceInput& input, Pull& pull) const override {
        Vec3Lanes value;
        field_->sample(input.motion.position, input.lanes, value);
        const double strength = strength_.at(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) value.set(i, value[i] * strength);
        if (role_ == Role::wind) return resistance_.add_to(input, value, pull);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) pull.acceleration.add(i, value[i]);
    }

private:
    InputFile file_;
    std::string grid_;
    Role role_ = Role::acceleration;
    Animated<double> strength_ = 1.0;
    Resistance resistance_;
    std::shared_ptr<const VectorField> field_;
};

}  // namespace

Type<Force> field_type() {
    return {"field",
            "A VDB vector grid, interpolated linearly; a staggered one at its cells' faces. Outside it has its "
            "background value.",
            make_default<Force, Field>};
}

}  // namespace mote
