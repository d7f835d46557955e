#pragma once

// The particles' velocities and colours, weighted by their shares of the field.

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "render/metaballs/sampled_field.hpp"

namespace mote {

/// Active wherever the field is above 0. Its floor must be 0 and its ceiling infinite.
VectorGrid make_attribute_grid(const SampledField& field, Attribute attribute);

/// Moves the vertices of the field's meshed level set onto its true surface, and describes them.
ShadedMesh shade_mesh(TriangleMesh mesh, const SampledField& field);

}  // namespace mote
