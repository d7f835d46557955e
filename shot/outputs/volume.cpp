#include <algorithm>

#include "io/vdb.hpp"
#include "render/metaballs/grids.hpp"
#include "shot/outputs/output.hpp"

namespace mote {
namespace {

enum class GridName { surface, density };

constexpr auto choice_names(GridName /*tag*/) { return std::to_array<std::string_view>({"surface", "density"}); }

class VolumeOutput : public Output {
public:
    void declare(Fields& fields) override {
        fields
            .add("voxel_size", voxel_size_, "m", {.low = 1e-5, .high = 1e5},
                 "At most the smallest radius, for every drop to show.")
            .required();
        fields.add(
            "grids", grids_,
            "`surface` is a signed distance, three voxels to each side; `density` is fog: the field, capped at 1.");
        metaballs_.declare(fields);
        fields.rule([this](const Fields::Given& given) {
            if (grids_.empty()) given.fail("grids", "lists no grid");
            if (given.has("threshold") && !wants(GridName::surface))
                given.fail("threshold", "only applies to the 'surface' grid");
            if (metaballs_.is_unlimited() && wants(GridName::density)) {
                given.fail("support", "is unlimited, so the density would fill all space; set 'grids: [surface]'");
            }
        });
    }

    std::string_view extension() const override { return ".vdb"; }
    AttributeSet attributes(const Studio& /*studio*/) const override {
        return {Attribute::position, Attribute::radius};
    }

    void write(const OutputJob& job) const override {
        std::vector<SparseGrid> grids = make_grids(job);
        job.timings.charge(Work::volume);
        write_vdb(std::move(grids), job.file);
    }

private:
    bool wants(GridName grid) const { return std::ranges::find(grids_, grid) != grids_.end(); }

    std::vector<SparseGrid> make_grids(const OutputJob& job) const {
        const Balls balls(job.frame, {}, metaballs_, {});
        if (job.frame.count > 0 && balls.largest_radius() < voxel_size_ / 2) {
            job.warn(
                "the particles are less than a voxel wide, so many will not show; lower 'voxel_size' or raise "
                "'radius'");
        }
        const float threshold = balls.threshold();
        SampledField field = wants(GridName::density) ? SampledField(balls, voxel_size_, 0, greater(threshold, 1.0F))
                                                      : SampledField(balls, voxel_size_, threshold, threshold);
        std::vector<SparseGrid> grids;
        if (wants(GridName::surface)) grids.push_back(make_level_set(field));
        if (wants(GridName::density)) grids.push_back(make_fog(std::move(field)));
        if (grids_.front() == GridName::density) std::ranges::reverse(grids);
        return grids;
    }

    double voxel_size_ = 0;
    std::vector<GridName> grids_{GridName::surface, GridName::density};
    MetaballSettings metaballs_;
};

}  // namespace

Type<Output> volume_output_type() {
    return {"volume", "The particles as metaballs, in an OpenVDB `.vdb`.", make_default<Output, VolumeOutput>};
}

}  // namespace mote
