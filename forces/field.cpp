#include "core/error.hpp"
#include "core/grids/vector_field.hpp"
#include "core/runtime/fifo_cache.hpp"
#include "forces/drag_model.hpp"

namespace mote {
namespace {

enum class FieldMode { acceleration, wind };

constexpr auto choice_names(FieldMode /*tag*/) { return std::to_array<std::string_view>({"acceleration", "wind"}); }

/// A vector field with one file per frame, each read when first needed and interpolated linearly in time. Beyond the
/// scene's frames the files count as far as they go, and then the field stays constant.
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
            value.set(i, lerp(value[i], later[i], frame - before));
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
    FifoCache<std::shared_ptr<const VectorField>> loaded_{3};
};

class VectorFieldForce : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("file", file_, "A VDB file; with `####`, one a frame, which blend into one another.").required();
        fields.add("grid", grid_,
                   "The name of a vector grid, or `vel` for `vel.x` to `vel.z`. By default `vel`, `velocity` or `v`, "
                   "or else the only one.");
        fields.add("as", mode_, "What the vectors are. A `wind` needs `rate`, `coefficient` or `quadratic`.");
        fields.add("strength", strength_, "", any_number, "Multiplies the vectors.");
        drag_model_.declare(fields);
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (mode_ == FieldMode::wind) drag_model_.require(parsed);
            if (mode_ != FieldMode::wind && drag_model_.is_given())
                parsed.fail("as", "must be 'wind' for drag settings to apply");
        });
        fields.rule([this](const Fields::ParsedMap& parsed) {
            const SceneContext& scene = parsed.context.scene;
            parsed.load("file", [&] {
                if (scene.is_sequence_pattern(file_.path)) {
                    sequence_.emplace(scene, file_.path, grid_);
                } else {
                    field_ = scene.load_vector_field(file_.path, grid_);
                }
            });
        });
    }

    ForceNeeds needs() const override {
        return drag_model_.needs() | animation_needs(strength_) |
               ForceNeeds{.position = true,
                          .time = sequence_.has_value(),
                          .has_unknown_stiffness = mode_ == FieldMode::acceleration};
    }
    double quadratic_drag(double time) const override { return drag_model_.quadratic(time); }

    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        Vec3Lanes value;
        sequence_ ? sequence_->sample(input, value) : field_->sample(input.motion.position, input.lanes, value);
        const double strength = strength_.at(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) value.set(i, value[i] * strength);
        if (mode_ == FieldMode::wind) return drag_model_.add_to(input, value, accumulator);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) accumulator.acceleration.add(i, value[i]);
    }

private:
    InputFile file_;
    std::string grid_;
    FieldMode mode_ = FieldMode::acceleration;
    Animated<double> strength_ = 1.0;
    DragModel drag_model_;
    std::shared_ptr<const VectorField> field_;
    std::optional<FieldSequence> sequence_;
};

}  // namespace

TypeEntry<Force> field_type() {
    return {"field",
            "A VDB vector grid, interpolated linearly; a staggered one at its cells' faces. Outside it has its "
            "background value.",
            make_default<Force, VectorFieldForce>};
}

}  // namespace mote
