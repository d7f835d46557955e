#include "core/geometry/mesh_sequence.hpp"

#include <algorithm>

namespace mote {

MeshSequence::MeshSequence(TriangleMesh mesh, std::vector<Vertices> frames, int first_frame, const Clock& clock)
    : mesh_(std::move(mesh)),
      frames_(std::move(frames)),
      order_(TriangleTree::spatial_order(mesh_, {}, true)),
      first_frame_(first_frame),
      clock_(clock) {}

MeshSequence::Stage MeshSequence::stage_at(double time) const {
    if (!deforms()) return {trees_.get(0, [&] { return TriangleTree(mesh_, {}); })};
    const double frame = std::floor((time - clock_.time_of(first_frame_)) * clock_.fps.per_second());
    const int last = static_cast<int>(frames_.size()) - 1;
    const int index = static_cast<int>(std::clamp<double>(frame, -1, last));
    const auto make = [&] {
        return TriangleTree(mesh_, order_, frames_[std::max(index, 0)], frames_[std::min(index + 1, last)]);
    };
    const bool is_held = index < 0 || index == last;
    return {trees_.get(index, make), index, clock_.time_of(first_frame_ + index),
            is_held ? 0 : clock_.fps.per_second()};
}

std::shared_ptr<const MeshSequence::Measures> MeshSequence::measures_at(double time) const {
    const Stage stage = stage_at(time);
    return measures_.get(stage.number, [&] {
        const TriangleTree& tree = *stage.tree;
        Measures measures{stage, {}};
        double area = 0;
        for (std::size_t i = 0; i < tree.triangles().size(); ++i) {
            const auto [a, b, c] = tree.corners(i, 0.5);
            measures.areas_so_far.push_back(area += length(cross(b - a, c - a)));
            measures.volume +=
                interior().outward(tree.source(i)) * dot(a - tree.bounds().centre(), cross(b - a, c - a));
            if (!tree.deforms()) continue;
            const auto count = static_cast<double>(tree.triangles().size());
            measures.centre += blend(tree.triangles()[i].corners, Vec3::all(1.0 / 3)) / count;
            measures.drift += blend(tree.shift(i), Vec3::all(1.0 / 3)) / count;
        }
        return measures;
    });
}

const MeshInterior& MeshSequence::interior() const {
    std::call_once(finding_interior_, [this] { interior_.emplace(mesh_); });
    return *interior_;
}

}  // namespace mote
