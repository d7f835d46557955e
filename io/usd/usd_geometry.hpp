#pragma once

#include "io/usd/usd_schemas.hpp"

namespace mote {

/// The surface of one prim: a mesh, an analytic shape, or all the instances of a PointInstancer.
class UsdGeometry {
public:
    /// `depth` counts the instancers that it lies within.
    UsdGeometry(const UsdPrims& prims, const UsdNode& node, int depth = 0);

    static bool has_surface(const UsdNode& node);

    /// Returns when it moves or deforms, apart from the transforms of its ancestors.
    TimeRange motion() const;
    bool changes_topology() const;
    std::vector<Affine> carriers(double seconds) const;
    Polygons faces(double seconds) const;
    /// Returns the vertices that `faces` has at `faces_seconds`, in the stage's coordinates.
    std::vector<Vec3> vertices(double seconds, double faces_seconds) const;

private:
    /// The surfaces below one of an instancer's prototypes.
    struct Prototype {
        const UsdNode* root;
        std::vector<UsdGeometry> parts;
    };
    /// One copy of a prototype, and its transform to the instancer's coordinates.
    struct Instance {
        std::size_t prototype;
        Affine transform;
    };

    bool is_instancer() const { return node_.prim->type == "PointInstancer"; }
    SampledVertices own_points() const;
    Polygons mesh_faces(double seconds) const;
    std::vector<Prototype> prototypes() const;
    std::vector<Instance> instances(std::size_t prototype_count, double seconds, double faces_seconds) const;
    Polygons instance_faces(double seconds) const;
    std::vector<Vec3> instance_vertices(double seconds, double faces_seconds) const;

    const UsdPrims& prims_;
    const UsdNode& node_;
    int depth_;
};

/// Returns when a prim or any of its ancestors moves.
TimeRange usd_carried_motion(const UsdPrims& prims, const UsdNode* node);
/// True for a guide or a proxy.
bool is_usd_helper(const UsdPrims& prims, const UsdNode& node);

}  // namespace mote
