#include "core/geometry/transform.hpp"
#include "core/math/random.hpp"
#include "core/runtime/text.hpp"
#include "core/shapes/shape.hpp"
#include "forces/force_script.hpp"

namespace mote {
namespace {

/// A critically damped spring from each particle to a target of its own: x″ = −rate² (x − target) − 2 rate (x′ −
/// target′).
class Goal : public Force {
public:
    void declare(Fields& fields) override {
        fields
            .add("rate", rate_, units::per_second, non_negative,
                 "From rest, (1 + rate · t) · e^(−rate · t) of the way is left after t seconds.")
            .required();
        fields.add("attribute", attribute_.name,
                   "A vector among the particles' `attributes`, which is each one's target, in the coordinates of the "
                   "force's own scene.");
        fields.add("shape", shape_, "Instead of `attribute`: the targets are spread evenly over it, and move with it.");
        transform_.declare(fields);
        fields.add("emit_from", from_,
                   "Whether the targets fill the shape or cover it. By default `volume`, but `surface` for a mesh.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (parsed.has("attribute") == parsed.has("shape")) parsed.fail("needs either 'attribute' or 'shape'");
            if (!parsed.has("attribute")) return;
            for (const char* key : {"position", "rotation", "scale", "emit_from"}) {
                if (parsed.has(key)) parsed.fail(key, "only applies to a 'shape'");
            }
            attribute_where_ = parsed.map.find("attribute")->where;
            placement_ = parsed.placement("attribute");
        });
        fields.on_load([this](const Fields::LoadContext& loading) {
            if (!loading.has("shape")) return;
            if (from_ && shape_->sampler() == nullptr) loading.fail("emit_from", "does not apply to points");
            if (shape_->solid() != nullptr && !is_on_surface())
                loading.open("shape", [&] { shape_->require_inside(); });
        });
    }

    void link(const ScriptScope& scope, const std::string& name) override {
        std::vector<std::string_view> names;
        for (const ScriptVariable& variable : scope.variables) {
            if (variable.source == ScriptVariable::Source::custom && variable.width == 3)
                names.emplace_back(variable.name);
        }
        if (attribute_where_.source && std::ranges::count(names, attribute_.name) == 0)
            throw SceneError(
                attribute_where_,
                fmt::format("'attribute' in force '{}' is {}, which is no vector among its emitters' 'attributes'{}",
                            name, in_quotes(attribute_.name), suggestion(attribute_.name, names)));
    }

    std::string_view required_attribute() const override { return attribute_.name; }

    ForceNeeds needs() const override {
        return animation_needs(rate_, transform_.position, transform_.rotation, transform_.scale) |
               placement_needs(placement_) | ForceNeeds{.position = true, .time = shape_->deforms(), .identity = true};
    }

    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        const double rate = rate_.at(input.time);
        if (rate == 0) return;
        MotionState targets;
        attribute_where_.source ? read_targets(input, targets) : sample_targets(input, targets);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
            accumulator.acceleration.add(
                i, square(rate) * (targets.position[i] - input.motion.position[i]) + 2 * rate * targets.velocity[i]);
            accumulator.drag[i] += 2 * rate;
        }
    }

    // Steps a third as long as a spring needs keep the path within a thousandth of the closed form.
    double max_stiffness(double time) const override { return 9 * square(rate_.at(time)); }

private:
    bool is_on_surface() const { return from_ ? from_ == EmitFrom::surface : shape_->emits_from_surface(); }

    void read_targets(const ForceInput& input, MotionState& targets) const {
        ForceScriptHost(input).read(attribute_, input.lanes, targets.position);
        const Pose pose = placement_.at(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
            const Vec3 local = targets.position[i];
            targets.position.set(i, pose.to_world(local));
            targets.velocity.set(
                i, placement_.moves() ? transform_.velocity_of(local, input.time, Transform::Side::after) : Vec3{});
        }
    }

    void sample_targets(const ForceInput& input, MotionState& targets) const {
        const ShapeAtTime shape(*shape_, input.time);
        const Pose pose = transform_.at(input.time);
        const Vec3 first_scale = transform_.at(0).scale;
        const RandomStream random(input.seed);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) {
            const std::uint64_t key = input.properties.key[i];
            const ShapeSample target =
                shape.sampler() == nullptr
                    ? shape_->point_at(key, input.time)
                    : sample_evenly(*shape.sampler(), is_on_surface(), first_scale, [&](std::uint32_t attempt) {
                          return random.uniform(key, RandomPurpose::goal, attempt);
                      });
            Vec3 velocity = pose.rotate(target.velocity * pose.scale);
            if (transform_.varies())
                velocity += transform_.velocity_of(target.position, input.time, Transform::Side::after);
            targets.position.set(i, pose.to_world(target.position));
            targets.velocity.set(i, velocity);
        }
    }

    Animated<double> rate_;
    ScriptVariable attribute_{"", ScriptVariable::Source::custom, 3};
    SourceLocation attribute_where_;
    Placement placement_;
    ShapePtr shape_ = point_type().make();
    Transform transform_;
    std::optional<EmitFrom> from_;
};

}  // namespace

TypeEntry<Force> goal_type() {
    return {"goal", "Draws each particle to a target of its own, without overshoot.", make_default<Force, Goal>};
}

}  // namespace mote
