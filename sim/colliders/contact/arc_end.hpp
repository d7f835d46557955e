#pragma once

#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// A quadratic arc follows curved or moving faces only nearly, so its end is put back on them.
struct ArcEndCorrection {
    Vec3 offset;
    /// True if the arc must be shortened, because no offset keeps its end out of the faces, or because it ends much
    /// farther round a curved face than was planned. The curve of an edge is only as wide as the skin, so a small error
    /// can take the end to its far side, behind the triangles.
    bool is_too_long;
};

/// The arc starts from the particle's state. Its end comes to lie on the supporting faces where they allow that, and
/// sinks into none.
ArcEndCorrection correct_arc_end(const ContactState& particle, const SweepSegment& segment);

/// True if the arc lies too far off its supporting faces at `u` for the particle to stop there. Only the arc's end is
/// corrected, and a sheet has no inside from which to bring a particle back. `is_kinematic` is true if a face moves.
bool strays_from_faces(const ContactState& particle, const SweepSegment& segment, double u, bool is_kinematic);

}  // namespace mote
