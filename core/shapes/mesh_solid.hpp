#pragma once

#include "core/shapes/shape.hpp"

namespace mote {

/// What emitting from a mesh needs to know of it between two frames.
struct MeasuredMesh {
    MeshSequence::Stage stage;
    std::vector<double> areas_so_far;
    double volume = 0;       ///< Six times it; negative if the faces are wound inside out.
    Vec3 centre{}, drift{};  ///< Of a mesh that deforms: the mean of its corners, and how far that moves.

    explicit MeasuredMesh(MeshSequence::Stage of_mesh);
};

/// A mesh at one moment, as the place of births or the region of a force.
class MeshSolid : public Solid {
public:
    MeshSolid(std::shared_ptr<const MeasuredMesh> measured, bool is_closed, double time)
        : measured_(std::move(measured)), is_closed_(is_closed), share_(measured_->stage.share_at(time)) {}

    Bounds bounds() const override { return tree().bounds(); }
    bool contains(const Vec3& point) const override { return tree().encloses(point, share_); }
    double share_of_way_out(const Vec3& point) const override;
    Vec3 normal_near(const Vec3& point) const override;
    Vec3 velocity_near(const Vec3& point) const override;
    ShapePoint on_surface(const Dice& dice) const override;

private:
    const TriangleTree& tree() const { return *measured_->stage.tree; }
    /// The nearest that lies along an axis.
    std::uint32_t face_near(const Vec3& point) const;
    Vec3 outward(const Triangle& triangle) const {
        return is_closed_ && measured_->volume < 0 ? -triangle.normal : triangle.normal;
    }

    std::shared_ptr<const MeasuredMesh> measured_;
    bool is_closed_;
    double share_;
};

}  // namespace mote
