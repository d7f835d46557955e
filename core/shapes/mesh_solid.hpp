#pragma once

#include "core/shapes/shape.hpp"

namespace mote {

/// A mesh at one moment, as the place of births or the region of a force.
class MeshSolid : public Solid {
public:
    /// The meshes outlive it.
    MeshSolid(const MeshSequence& meshes, double time)
        : measured_(meshes.measures_at(time + time_tolerance)),
          interior_(meshes.interior()),
          share_(measured_->stage.share_at(time)) {}

    Bounds bounds() const override { return tree().bounds(); }
    bool contains(const Vec3& point) const override { return interior_.contains(tree(), point, share_); }
    double share_of_way_out(const Vec3& point) const override;
    Vec3 normal_near(const Vec3& point) const override;
    Vec3 velocity_near(const Vec3& point) const override;
    ShapePoint on_surface(const Dice& dice) const override;

private:
    const TriangleTree& tree() const { return *measured_->stage.tree; }
    /// The nearest that lies along an axis.
    std::uint32_t face_near(const Vec3& point) const;
    Vec3 outward_normal(std::size_t index) const {
        // A mesh that deforms may turn inside out.
        const double sign = interior_.open_edges() == 0 && measured_->volume < 0 ? -1 : 1;
        return tree().triangle(index, share_).normal * (sign * interior_.outward(tree().source(index)));
    }

    std::shared_ptr<const MeshSequence::Measures> measured_;
    const MeshInterior& interior_;
    double share_;
};

}  // namespace mote
