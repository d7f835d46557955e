#pragma once

#include "io/meshes/polygons.hpp"
#include "io/points/point_table.hpp"
#include "io/usd/usd_prims.hpp"

namespace mote {

// What USD's schemas take the attributes of a prim to mean.

/// A Cube, Sphere, Cylinder, Capsule, Cone or Plane as polygons, in its own coordinates.
struct UsdShape {
    Polygons faces;
    std::vector<Vec3> vertices;
};

bool is_usd_shape(std::string_view type);
UsdShape usd_shape(const UsdPrims& prims, const UsdNode& node, double seconds);

/// The skin and the blend shapes that deform a mesh (UsdSkel).
class UsdSkin {
public:
    UsdSkin(const UsdPrims& prims, const UsdNode& mesh);

    const UsdNode* skeleton() const { return skeleton_; }
    bool has_joints() const { return skeleton_ != nullptr && mesh_.owner_of("primvars:skel:jointIndices") != nullptr; }
    /// Returns when the skeleton's animation changes.
    TimeRange motion() const;
    /// Returns the transform to the stage's coordinates that each of the mesh's joints gives it.
    std::vector<Affine> joints(double seconds) const;
    /// Takes the mesh's vertices from its own coordinates to the stage's.
    void apply(std::span<Vec3> vertices, double seconds) const;

private:
    std::vector<Affine> local_joints(std::span<const std::string> names, double seconds) const;
    void add_blend_shape(const UsdNode& shape, double weight, std::span<Vec3> vertices) const;

    const UsdPrims& prims_;
    const UsdNode& mesh_;
    const UsdNode* skeleton_ = nullptr;
    const UsdNode* animation_ = nullptr;
};

/// Returns the attribute that holds a prim's points: `points`, or an instancer's `positions`.
const UsdaProperty* usd_positions(const UsdNode& node);
/// Returns the points, vertices or instances that hold at a time, with their attributes.
PointTable usd_points(const UsdPrims& prims, const UsdNode& node, double seconds);

}  // namespace mote
