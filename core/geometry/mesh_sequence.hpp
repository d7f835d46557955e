#pragma once

#include <memory>
#include <vector>

#include "core/clock.hpp"
#include "core/geometry/triangle_tree.hpp"
#include "core/recent.hpp"

namespace mote {

/// A mesh whose vertices may move in straight lines from frame to frame. It holds still before its
/// first frame and after its last.
class MeshSequence {
public:
    /// The mesh, in its own coordinates, between two frames.
    struct Stage {
        std::shared_ptr<const TriangleTree> tree;
        int number = 0;
        double begin = 0;
        double rate = 0;  ///< Of the tree's share, a second.

        double share_at(double time) const { return (time - begin) * rate; }
    };
    using Vertices = std::vector<Vec3f>;

    explicit MeshSequence(TriangleMesh mesh) : mesh_(std::move(mesh)) {}
    /// `frames` count from `first_frame`; `mesh` gives the faces.
    MeshSequence(TriangleMesh mesh, std::vector<Vertices> frames, int first_frame, const Clock& clock);

    const TriangleMesh& mesh() const { return mesh_; }
    bool deforms() const { return !frames_.empty(); }
    Stage stage_at(double time) const;

private:
    TriangleMesh mesh_;
    std::vector<Vertices> frames_;
    std::vector<std::uint32_t> order_;
    int first_frame_ = 0;
    Clock clock_;
    Recent<TriangleTree> trees_;
};

}  // namespace mote
