#include "core/error.hpp"
#include "core/recent.hpp"
#include "core/vector_field.hpp"
#include "forces/resistance.hpp"

namespace mote {
namespace {

enum class Role { acceleration, wind };

constexpr auto choice_names(Role /*tag*/) { return std::to_array<std::string_view>({"acceleration", "wind"}); }

/// A file a frame, read when it is first needed. The field changes linearly between frames. Beyond the scene's frames
/// the files count as far as they go, and then the field holds.
class FieldSequence {
public:
    /// Throws Error if one of the scene's frames has no file, or the first cannot be read.
    FieldSequence(const SceneContext& scene, std::filesystem::path name, std::string grid)
        : name_(std::move(name)),
          grid_(std::move(grid)),
          clock_(scene.clock),
          frames_(scene.frames_of_sequence(name_)),
          path_at_(scene.path_at),
          load_(scene.load_vector_field) {
        at(clock_.frames.first);
    }

    void sample(const ForceInput& input, Vec3Lanes& value) const {
        const double frame =
            std::clamp<double>(clock_.frames.first + input.time * clock_.fps.per_second(), frames_.first, frames_.last);
        // Rounding must not reach for the file before a frame, or after it.
        const auto before = static_cast<int>(std::floor(frame + 1e-6));
        at(before)->sample(input.motion.position, input.lanes, value);
        if (frame - before < 1e-6) return;
        Vec3Lanes later;
        at(before + 1)->sample(input.motion.position, input.lanes, later);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i)
            value.set(i, mix(value[i], later[i], frame - before));
    }

private:
    std::shared_ptr<const VectorField> at(int frame) const {
        return *loaded_.get(frame, [&] { return load_(path_at_(name_, frame), grid_); });
    }

    std::filesystem::path name_;
    std::string grid_;
    Clock clock_;
    FrameRange frames_;
    decltype(SceneContext::path_at) path_at_;
    decltype(SceneContext::load_vector_field) load_;
    Recent<std::shared_ptr<const VectorField>> loaded_{3};
};

class Field : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("file", file_, "A VDB file; with `####`, one a frame, which blend into one another.").required();
        fields.add("grid", grid_,
                   "The name of a vector grid, or `vel` for `vel.x` to `vel.z`. By default `vel`, `velocity` or `v`, "
                   "or else the only one.");
        fields.add("as", role_, "What the vectors are. A `wind` needs `rate`, `coefficient` or `quadratic`.");
        fields.add("strength", strength_, "", any_number, "Multiplies the vectors.");
        resistance_.declare(fields);
        fields.rule([this](const Fields::Given& given) {
            if (role_ == Role::wind) resistance_.require(given);
            if (role_ != Role::wind && resistance_.is_given())
                given.fail("as", "must be 'wind' for drag settings to apply");
        });
        fields.rule([this](const Fields::Given& given) {
            const SceneContext& scene = given.reading.scene;
            given.load("file", [&] {
                if (scene.names_sequence(file_.path)) {
                    sequence_.emplace(scene, file_.path, grid_);
                } else {
                    field_ = scene.load_vector_field(file_.path, grid_);
                }
            });
        });
    }

    ForceNeeds needs() const override {
        return resistance_.needs() | animation_needs(strength_) |
               ForceNeeds{.position = true,
                          .time = sequence_.has_value(),
                          .has_unknown_stiffness = role_ == Role::acceleration};
    }
    double quadratic_drag(double time) const override { return resistance_.quadratic(time); }

    void add_to(const ForceInput& input, Pull& pull) const override {
        Vec3Lanes value;
        sequence_ ? sequence_->sample(input, value) : field_->sample(input.motion.position, input.lanes, value);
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
    std::optional<FieldSequence> sequence_;
};

}  // namespace

Type<Force> field_type() {
    return {"field",
            "A VDB vector grid, interpolated linearly; a staggered one at its cells' faces. Outside it has its "
            "background value.",
            make_default<Force, Field>};
}

}  // namespace mote
