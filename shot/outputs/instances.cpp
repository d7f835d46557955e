#include "core/geometry/mesh/mesh_sequence.hpp"
#include "core/runtime/text.hpp"
#include "io/points/frame_conversion.hpp"
#include "render/surfaces/mesh_instances.hpp"
#include "shot/outputs/geometry_output.hpp"

namespace mote {
namespace {

class InstancesOutput : public GeometryOutput {
public:
    void declare(Fields& fields) override {
        fields.add("look", look_name_, "The name of an `instances` look, whose meshes and particles it writes.")
            .required();
    }

    std::vector<std::string_view> extensions() const override { return {".usda", ".usdc"}; }
    std::optional<std::size_t> look() const override { return look_; }

    void bind(const BindContext& context) override {
        GeometryOutput::bind(context);
        std::vector<std::string_view> names;
        const std::vector<RenderSetup::LookAssignment>& looks = context.render_setup.looks;
        for (std::size_t i = 0; i < looks.size(); ++i) {
            if (!looks[i].look->instancing()) continue;
            names.emplace_back(looks[i].name);
            if (looks[i].name == prefix_of(context.parsed.map) + look_name_) look_ = i;
        }
        if (!look_)
            context.parsed.fail("look", "names no look of the type 'instances'" + suggestion(look_name_, names));
        instancing_ = *looks[*look_].look->instancing();
        emitters_ = looks[*look_].emitters;
        blank_ = blank_frame(context, attributes());
        blank_.number = clock().frames.first;
    }

    AttributeSet attributes() const override {
        AttributeSet needed{Attribute::position, Attribute::velocity, Attribute::radius,
                            Attribute::color,    Attribute::id,       Attribute::emitter};
        needed.add_custom();
        return needed;
    }

    void write(const WriteContext& context) const override {
        const Frame& frame = context.frame;
        write_usd_frame(instancer_of(frame, context.warn), frame.number, frame.fps, extension(), context.file);
    }

private:
    UsdPrimToWrite usd_model() const override { return instancer_of(blank_, ignore_warning); }

    std::vector<UsdPrototype> prototypes_at(int frame) const {
        const double time = clock().simulated_time(frame);
        std::vector<UsdPrototype> prototypes;
        for (const auto& meshes : instancing_.meshes) {
            const MeshSequence::FramePair pair = meshes->frames_at(time + time_tolerance);
            TriangleMesh& mesh = prototypes.emplace_back(UsdPrototype{pair.topology->mesh(), meshes->deforms()}).mesh;
            for (std::size_t i = 0; pair.from && i < mesh.vertices.size(); ++i)
                mesh.vertices[i] =
                    lerp((*pair.from)[i].as<double>(), (*pair.to)[i].as<double>(), pair.fraction_at(time));
        }
        return prototypes;
    }

    UsdPrimToWrite instancer_of(const Frame& frame, const WarningHandler& warn) const {
        const Column* const orient = frame.find_custom(orient_column, 4);
        std::vector<std::uint32_t> rows;
        std::vector<Quaternion> orientations;
        std::vector<std::int32_t> choices;
        for (std::uint32_t row = 0; row < frame.count; ++row) {
            if (!frame.is_from(emitters_, row)) continue;
            rows.push_back(row);
            orientations.push_back(instance_rotation(frame, orient, row, instancing_.follows_velocity));
            choices.push_back(static_cast<std::int32_t>(prototype_of(frame.id[row], instancing_.meshes.size())));
        }
        PointTable table = gather_rows(table_of(frame, attributes()), rows);
        if (instancing_.follows_velocity)
            std::erase_if(table.columns, [](const Column& column) { return column.name == angular_velocity_column; });
        return usd_instancer(table, orientations, choices, prototypes_at(frame.number), warn);
    }

    std::string look_name_;
    std::optional<std::size_t> look_;
    Look::Instancing instancing_{};
    EmitterSet emitters_;
    Frame blank_;
};

}  // namespace

TypeEntry<Output> instances_output_type() {
    return {"instances", "An `instances` look as a USD `PointInstancer`, in `.usda` or `.usdc`.",
            make_default<Output, InstancesOutput>};
}

}  // namespace mote
