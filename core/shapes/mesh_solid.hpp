#pragma once

#include "core/shapes/shape.hpp"

namespace mote {

/// A mesh at one moment, as a solid to emit from or as the region of a force.
class MeshSolid : public SolidShape {
public:
    /// `meshes` must outlive this object.
    MeshSolid(const MeshSequence& meshes, double time)
        : sampling_data_(meshes.sampling_data_at(time + time_tolerance)),
          interior_(sampling_data_->interval.topology->interior()),
          meshes_(meshes),
          fraction_(sampling_data_->interval.fraction_at(time)) {}

    bool is_closed() const { return interior_.open_edges() == 0; }
    bool has_area() const { return sampling_data_->area_cdf.back() > 0; }

    Bounds bounds() const override { return tree().bounds(); }
    bool contains(const Vec3& point) const override { return interior_.contains(tree(), point, fraction_); }
    bool encloses(const Vec3& point) const override {
        return sampling_data_->grid ? sampling_data_->grid->contains(point, fraction_) : contains(point);
    }
    double normalized_radius(const Vec3& point) const override;
    Vec3 normal_near(const Vec3& point) const override;
    Vec3 velocity_near(const Vec3& point) const override;
    ShapeSample sample_surface(const RandomSample& random_sample) const override;
    FaceAttachment attach(const Vec3& point, std::optional<std::uint32_t> face) const override;
    AttachedPoint follow(const FaceAttachment& attachment) const override;

private:
    const TriangleMesh& mesh() const { return sampling_data_->interval.topology->mesh(); }
    const TriangleBvh& tree() const { return *sampling_data_->interval.tree; }
    /// Returns the nearest triangle that a ray from `point` hits along one of the six axis directions.
    std::uint32_t face_near(const Vec3& point) const;
    Vec3 outward_normal(std::size_t index) const {
        // A mesh that deforms may turn inside out.
        const double sign = interior_.open_edges() == 0 && sampling_data_->volume < 0 ? -1 : 1;
        return tree().triangle(index, fraction_).normal * (sign * interior_.outward(tree().source(index)));
    }

    std::shared_ptr<const MeshSequence::SamplingData> sampling_data_;
    const MeshInterior& interior_;
    const MeshSequence& meshes_;
    double fraction_;
};

}  // namespace mote
