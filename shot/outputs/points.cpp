#include "io/ply.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

class PointsOutput : public FrameOutput {
public:
    void declare(Fields& fields) override {
        fields.add("attributes", chosen_, "Which to write besides `position`. By default, all.");
    }

    std::vector<std::string_view> extensions() const override { return {".ply"}; }

    AttributeSet attributes() const override {
        if (!chosen_) return AttributeSet::all();
        AttributeSet set{Attribute::position};
        for (const Attribute attribute : *chosen_) set.add(attribute);
        return set;
    }

    void write(const OutputJob& job) const override { write_ply(job.frame, attributes(), job.file); }

private:
    std::optional<std::vector<Attribute>> chosen_;
};

}  // namespace

Type<Output> points_output_type() {
    return {"points", "A point cache: binary `.ply`.", make_default<Output, PointsOutput>};
}

}  // namespace mote
