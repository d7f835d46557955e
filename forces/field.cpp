#include "core/error.hpp"
#include "core/grids/vector_field.hpp"
#include "core/runtime/fifo_cache.hpp"
#include "forces/drag_model.hpp"
#include "forces/local_lanes.hpp"

namespace mote {
namespace {

enum class FieldMode { acceleration, wind };

constexpr auto choice_names(FieldMode /*tag*/) { return std::to_array<std::string_view>({"acceleration", "wind"}); }

/// A vector field with one file per frame, each read when first needed and interpolated linearly in time. Beyond the
/// scene's frames the files count as far as they go, and then the field stays constant.
class FieldSequence {
public:
    /// Throws Error if one of the scene's frames has no file, or the first cannot be read.
    FieldSequence(AssetResolverPtr assets, InputFile file, std::string grid)
        : assets_(std::move(assets)),
          file_(std::move(file)),
          grid_(std::move(grid)),
          frames_(assets_->files_of(file_)) {
        at(std::clamp(file_.timing.own.frames.first, frames_.first, frames_.last));
    }

    void sample(const Vec3Lanes& positions, LaneRange lanes, double time, Vec3Lanes& value) const {
        const double frame = std::clamp<double>(file_.timing.file_at(time), frames_.first, frames_.last);
        // Rounding must not reach for the file before a frame, or after it.
        const auto before = static_cast<int>(std::floor(frame + 1e-6));
        at(before)->sample(positions, lanes, value);
        if (frame - before < 1e-6) return;
        Vec3Lanes later;
        at(before + 1)->sample(positions, lanes, later);
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) value.set(i, lerp(value[i], later[i], frame - before));
    }

private:
    std::shared_ptr<const VectorField> at(int frame) const {
        return *loaded_.get(frame, [&] { return assets_->vector_field(assets_->path_of(file_, frame), grid_); });
    }

    AssetResolverPtr assets_;
    InputFile file_;
    std::string grid_;
    FrameRange frames_;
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
        fields.add("strength", strength_, units::none, any_number, "Multiplies the vectors.");
        drag_model_.declare(fields);
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (mode_ == FieldMode::wind) drag_model_.require(parsed);
            if (mode_ != FieldMode::wind && drag_model_.is_given())
                parsed.fail("as", "must be 'wind' for drag settings to apply");
            placement_ = parsed.placement("file");
        });
        fields.on_load([this](const Fields::LoadContext& loading) {
            loading.open("file", [&] {
                if (loading.assets->is_sequence(file_)) {
                    sequence_.emplace(loading.assets, file_, grid_);
                } else {
                    field_ = loading.assets->vector_field(file_.path, grid_);
                }
            });
        });
    }

    ForceNeeds needs() const override {
        return drag_model_.needs() | animation_needs(strength_) | placement_needs(placement_) |
               ForceNeeds{.position = true,
                          .time = sequence_.has_value(),
                          .has_unknown_stiffness = mode_ == FieldMode::acceleration};
    }
    double quadratic_drag(double time) const override { return drag_model_.quadratic(time); }

    bool is_aerodynamic() const override { return mode_ == FieldMode::wind; }

    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        Vec3Lanes value;
        sample(input, value);
        const double strength = strength_.at(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) value.set(i, value[i] * strength);
        if (mode_ == FieldMode::wind) return drag_model_.add_to(input, value, accumulator);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) accumulator.acceleration.add(i, value[i]);
    }

private:
    void sample(const ForceInput& input, Vec3Lanes& value) const {
        const auto sample_file = [&](const Vec3Lanes& positions, Vec3Lanes& out) {
            sequence_ ? sequence_->sample(positions, input.lanes, input.time, out)
                      : field_->sample(positions, input.lanes, out);
        };
        if (!placement_.transforms()) return sample_file(input.motion.position, value);
        const Pose pose = placement_.at(input.time);
        Vec3Lanes positions;
        Vec3Lanes local;
        positions_to_local(pose, input.motion.position, input.lanes, positions);
        sample_file(positions, local);
        value = {};
        add_in_world(pose, local, input.lanes, value);
    }

    Placement placement_;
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
