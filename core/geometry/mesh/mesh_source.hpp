#pragma once

#include "core/animation/clock.hpp"
#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// Reads the frames of a moving mesh as they are asked for. Frames are those of the unretimed shot. Its functions are
/// thread safe, and throw Error.
class MeshSource {
public:
    using Vertices = std::vector<Vec3f>;

    /// When and how finely the mesh is read.
    struct Timing {
        FrameRange frames;  ///< It holds still before and after these.
        /// The number of straight moves that its vertices make in a frame. It is even if the topology changes.
        int divisions = 1;
        bool changes_topology = false;
    };

    virtual ~MeshSource() = default;

    virtual Timing timing() const = 0;
    virtual TriangleMesh mesh_at(int frame) const = 0;
    /// Returns where the vertices of the mesh at `faces_frame` are at `frame`. If the topology changes, the two are at
    /// most half a frame apart.
    virtual Vertices vertices_at(double frame, int faces_frame) const = 0;
};

}  // namespace mote
