#pragma once

#include "sim/colliders/batched/moving_triangles.hpp"

namespace mote {

/// Sweeps paths against moving triangles, a pair in each entry. It stops particles where PiecewiseCollider does, at
/// half the skin, but only over a face: it leaves edges and corners in doubt.
struct alignas(64) TriangleSweepBatch {
    BatchPaths paths;
    BatchTriangles triangles;
    /// 1 if the particle slides on the triangle, or else 0. The event is then that it passes over an edge.
    BatchNumbers is_support;

    BatchNumbers u;           ///< The path is clear up to here. Above 1, it is all clear.
    BatchNumbers is_certain;  ///< 1 if the event happens at `u`, and 0 if the path is only in doubt from there on.

    void solve_all(const MeshMotion& motion);
};

}  // namespace mote
