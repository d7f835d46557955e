#pragma once

#include "core/params/parse_context.hpp"
#include "core/particles/frame.hpp"
#include "core/shapes/cloth_topology.hpp"

namespace mote {

/// Cloth as its own triangles, without those that are torn or have lost a corner.
struct ClothMesh : ShadedMesh {
    /// Finds the frame's cloth. Velocities and colours are those of the frame, if it has them.
    /// `weaves` has an entry for each emitter. Throws Error if the frame does not fit them.
    ClothMesh(const Frame& frame, const ClothTopologies& topologies, const EmitterSet& emitters);

    /// What that needs of a frame.
    static constexpr AttributeSet attributes{Attribute::position, Attribute::emitter, Attribute::cloth_vertex,
                                             Attribute::cloth_torn};
};

/// Whether any of those emitters is cloth.
bool has_cloth(const ClothTopologies& topologies, const EmitterSet& emitters);

}  // namespace mote
