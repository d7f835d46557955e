#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/geometry/mesh/interior_grid.hpp"
#include "core/geometry/mesh/mesh_interior.hpp"
#include "core/geometry/mesh/mesh_source.hpp"
#include "core/geometry/mesh/radial_index.hpp"
#include "core/geometry/mesh/triangle_bvh.hpp"
#include "core/runtime/fifo_cache.hpp"

namespace mote {

/// A mesh's faces, with what is worked out from them on first use.
class MeshTopology {
public:
    explicit MeshTopology(TriangleMesh mesh) : mesh_(std::move(mesh)) {}

    const TriangleMesh& mesh() const { return mesh_; }
    /// True for a frame in which nothing shows.
    bool is_absent() const { return mesh_.vertices.size() == 1; }
    const MeshInterior& interior() const;
    /// The order of the triangles in every hierarchy of the deforming mesh.
    const std::vector<std::uint32_t>& order() const;

private:
    TriangleMesh mesh_;
    mutable std::once_flag interior_once_, order_once_;
    mutable std::optional<MeshInterior> interior_;
    mutable std::vector<std::uint32_t> order_;
};

/// A mesh whose vertices may move in straight lines, through one or more equal intervals in each frame. Only a few
/// frames are in memory at a time. If its topology changes, each frame's faces last from half a frame before it to half
/// a frame after.
class MeshSequence {
public:
    /// The timing of one interval.
    struct IntervalTime {
        int number = 0;
        int faces_frame = 0;  ///< The frame whose faces it has.
        double begin = 0;
        double rate = 0;  ///< Deformation fraction per second; 0 while the mesh holds still.

        double fraction_at(double time) const { return (time - begin) * rate; }
    };
    /// The mesh, in its own coordinates, during one interval.
    struct FrameInterval : IntervalTime {
        std::shared_ptr<const MeshTopology> topology;
        std::shared_ptr<const TriangleBvh> tree;
    };
    /// The data needed to sample the mesh's surface and volume during one frame interval.
    struct SamplingData {
        FrameInterval interval;
        std::vector<double> area_cdf;
        double volume = 0;       ///< Six times the volume, with overlaps counted twice.
        Vec3 centre{}, drift{};  ///< For a deforming mesh, the mean of its corners and that mean's displacement.
        std::shared_ptr<const InteriorGrid> grid{};  ///< Null for an open mesh.
    };

    using Vertices = MeshSource::Vertices;

    /// The vertices at the two ends of an interval. They are null if the mesh never deforms.
    struct FramePair : IntervalTime {
        std::shared_ptr<const MeshTopology> topology;
        std::shared_ptr<const Vertices> from{}, to{};
    };

    explicit MeshSequence(TriangleMesh mesh) : model_(std::make_shared<const MeshTopology>(std::move(mesh))) {}
    /// `model` is one frame that has an area. It gives the faces, unless those change.
    MeshSequence(TriangleMesh model, std::unique_ptr<const MeshSource> source, const Clock& clock);

    const MeshTopology& model() const { return *model_; }
    const TriangleMesh& mesh() const { return model_->mesh(); }
    const MeshInterior& interior() const { return model_->interior(); }
    bool deforms() const { return source_ != nullptr; }
    bool changes_topology() const { return timing_.changes_topology; }
    /// True if the faces change at a time from `from` to `to`.
    bool changes_faces_within(double from, double to) const {
        return changes_topology() &&
               interval_time(from - time_tolerance).faces_frame != interval_time(to + time_tolerance).faces_frame;
    }
    int divisions() const { return timing_.divisions; }
    double interval_length() const { return clock_.duration_of(1.0 / timing_.divisions); }

    IntervalTime interval_time(double time) const;
    // These results are computed on first use, and shared by all users of the mesh.
    FramePair frames_at(double time) const;
    /// Where the faces change and nothing says how they move, the interval takes them toward the next frame's surface.
    FrameInterval interval_at(double time) const;
    std::shared_ptr<const SamplingData> sampling_data_at(double time) const;
    /// The mesh must be closed, and must not deform.
    const RadialIndex& radial_index() const;

private:
    int interval_count() const { return (timing_.frames.count() - 1) * timing_.divisions; }
    std::shared_ptr<const MeshTopology> topology_of(int frame) const;
    void estimate_motion(FramePair& pair) const;
    std::size_t cache_size() const { return static_cast<std::size_t>(timing_.divisions) + 3; }

    std::shared_ptr<const MeshTopology> model_;
    std::unique_ptr<const MeshSource> source_;
    MeshSource::Timing timing_;
    Clock clock_;
    FifoCache<std::shared_ptr<const MeshTopology>> topologies_;
    FifoCache<Vertices> vertices_{2 * cache_size()};
    FifoCache<FrameInterval> intervals_{cache_size()};
    FifoCache<SamplingData> sampling_data_{cache_size()};
    mutable std::once_flag radial_index_once_;
    mutable std::optional<RadialIndex> radial_index_;
};

}  // namespace mote
