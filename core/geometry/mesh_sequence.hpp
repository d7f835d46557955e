#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/clock.hpp"
#include "core/geometry/mesh_interior.hpp"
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
    /// What emitting from the mesh needs to know of a stage.
    struct Measures {
        Stage stage;
        std::vector<double> areas_so_far;
        double volume = 0;       ///< Six times it, with overlaps counted twice.
        Vec3 centre{}, drift{};  ///< Of a mesh that deforms: the mean of its corners, and how far that moves.
    };

    using Vertices = std::vector<Vec3f>;

    explicit MeshSequence(TriangleMesh mesh) : mesh_(std::move(mesh)) {}
    /// `frames` count from `first_frame`; `mesh` gives the faces.
    MeshSequence(TriangleMesh mesh, std::vector<Vertices> frames, int first_frame, const Clock& clock);

    const TriangleMesh& mesh() const { return mesh_; }
    bool deforms() const { return !frames_.empty(); }
    // These are made on first use, and shared by all that use the mesh.
    Stage stage_at(double time) const;
    std::shared_ptr<const Measures> measures_at(double time) const;
    const MeshInterior& interior() const;

private:
    TriangleMesh mesh_;
    std::vector<Vertices> frames_;
    std::vector<std::uint32_t> order_;
    int first_frame_ = 0;
    Clock clock_;
    Recent<TriangleTree> trees_;
    Recent<Measures> measures_;
    mutable std::once_flag finding_interior_;
    mutable std::optional<MeshInterior> interior_;
};

}  // namespace mote
