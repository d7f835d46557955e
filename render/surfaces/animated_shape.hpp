#pragma once

#include <memory>

#include "core/geometry/collision_body.hpp"
#include "render/camera.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// A CollisionBody prepared for ray tracing, which gives a RenderShape for each frame. Meshes are shaded smooth, except
/// across creases.
class AnimatedShape {
public:
    /// `same_mesh` is null, or has the same mesh, whose hierarchy and normals the two then share.
    explicit AnimatedShape(CollisionBody body, const AnimatedShape* same_mesh = nullptr);

    /// This object must outlive the result, and so must `paint`, a texture in the mesh's UVs.
    std::shared_ptr<const RenderShape> shape_during(const CameraShutter& shutter, const Bitmap* paint = nullptr) const;

    const CollisionBody& body() const { return body_; }

    /// One frame interval of a mesh sequence, with its hierarchy and its shading normals at both ends.
    struct ShadedInterval;

private:
    CollisionBody body_;
    std::shared_ptr<const FifoCache<std::shared_ptr<const ShadedInterval>>> intervals_;
};

}  // namespace mote
