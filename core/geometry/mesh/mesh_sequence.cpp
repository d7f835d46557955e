#include "core/geometry/mesh/mesh_sequence.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/geometry/mesh/placed_mesh.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {

const MeshInterior& MeshTopology::interior() const {
    std::call_once(interior_once_, [this] { interior_.emplace(mesh_); });
    return *interior_;
}

const std::vector<std::uint32_t>& MeshTopology::order() const {
    std::call_once(order_once_, [this] { order_ = TriangleBvh::spatial_order(mesh_, {}, true); });
    return order_;
}

MeshSequence::MeshSequence(TriangleMesh model, std::unique_ptr<const MeshSource> source, const Clock& clock)
    : model_(std::make_shared<const MeshTopology>(std::move(model))),
      source_(std::move(source)),
      timing_(source_->timing()),
      clock_(clock) {}

MeshSequence::IntervalTime MeshSequence::interval_time(double time) const {
    if (!deforms()) return {};
    const auto [frames, divisions, changes] = timing_;
    const double rate = clock_.fps.per_second() * divisions;
    const double place = std::floor((time - clock_.time_of(frames.first)) * rate);
    const int number = static_cast<int>(std::clamp<double>(place, -1, interval_count()));
    const bool is_held = number < 0 || number == interval_count();
    return {number, frames.first + (changes ? (max(number, 0) + divisions / 2) / divisions : 0),
            clock_.time_of(frames.first + static_cast<double>(number) / divisions), is_held ? 0 : rate};
}

std::shared_ptr<const MeshTopology> MeshSequence::topology_of(int frame) const {
    if (!changes_topology()) return model_;
    return *topologies_.get(frame, [&] {
        TriangleMesh mesh = source_->mesh_at(frame);
        // A hierarchy needs a triangle, so a frame in which nothing shows gets one without an area.
        if (mesh.triangles.empty()) mesh = {{Vec3{}}, {{0, 0, 0}}};
        if (!model_->mesh().uvs.empty()) mesh.uvs.resize(mesh.triangles.size());
        return std::make_shared<const MeshTopology>(std::move(mesh));
    });
}

MeshSequence::FramePair MeshSequence::frames_at(double time) const {
    const IntervalTime own = interval_time(time);
    FramePair pair{own, topology_of(own.faces_frame)};
    if (!deforms()) return pair;
    const std::size_t count = pair.topology->mesh().vertices.size();
    const auto vertices_at = [&](int boundary) {
        // A boundary halfway between two frames has the vertices of each.
        return vertices_.get(2 * boundary + (own.faces_frame - timing_.frames.first) % 2, [&] {
            const double frame = timing_.frames.first + static_cast<double>(boundary) / timing_.divisions;
            Vertices vertices = source_->vertices_at(frame, own.faces_frame);
            if (pair.topology->is_absent()) vertices.resize(1);
            if (vertices.size() != count)
                throw Error("a mesh has {} vertices at frame {:g}, where its faces need {}", vertices.size(), frame,
                            count);
            return vertices;
        });
    };
    pair.from = vertices_at(max(own.number, 0));
    pair.to = vertices_at(min(own.number + 1, interval_count()));
    return pair;
}

void MeshSequence::estimate_motion(FramePair& pair) const {
    // This is in frames after the one whose faces the interval has.
    const double begin = timing_.frames.first - pair.faces_frame + static_cast<double>(pair.number) / timing_.divisions;
    const std::shared_ptr<const MeshTopology> other = topology_of(pair.faces_frame + (begin < 0 ? -1 : 1));
    const TriangleMesh& mesh = pair.topology->mesh();
    if (!mesh.has_area() || !other->mesh().has_area() || mesh.vertices == other->mesh().vertices) return;
    const TriangleBvh own_tree(mesh, Pose{});
    const TriangleBvh other_tree(other->mesh(), Pose{});
    const Buffer<Vec3> moves = parallel_map(mesh.vertices.size(), [&](std::size_t i) {
        const Vec3& vertex = mesh.vertices[i];
        return follow_surface({*pair.topology, own_tree}, {*other, other_tree}, vertex).value_or(vertex) - vertex;
    });
    const auto moved_by = [&](double frames) {
        Vertices vertices(moves.size());
        for (std::size_t i = 0; i < moves.size(); ++i)
            vertices[i] = (mesh.vertices[i] + moves[i] * std::abs(frames)).as<float>();
        return std::make_shared<const Vertices>(std::move(vertices));
    };
    pair.from = moved_by(begin);
    pair.to = moved_by(begin + 1.0 / timing_.divisions);
}

MeshSequence::FrameInterval MeshSequence::interval_at(double time) const {
    return *intervals_.get(interval_time(time).number, [&] {
        FramePair pair = frames_at(time);
        if (changes_topology() && pair.rate > 0 && *pair.from == *pair.to) estimate_motion(pair);
        const MeshTopology& faces = *pair.topology;
        return FrameInterval{
            pair, pair.topology,
            deforms() ? std::make_shared<const TriangleBvh>(faces.mesh(), faces.order(), *pair.from, *pair.to)
                      : std::make_shared<const TriangleBvh>(faces.mesh(), Pose{})};
    });
}

std::shared_ptr<const MeshSequence::SamplingData> MeshSequence::sampling_data_at(double time) const {
    return sampling_data_.get(interval_time(time).number, [&] {
        const FrameInterval interval = interval_at(time);
        const MeshInterior& inside = interval.topology->interior();
        const TriangleBvh& tree = *interval.tree;
        SamplingData sampling_data{interval, {}};
        double area = 0;
        for (std::size_t i = 0; i < tree.triangles().size(); ++i) {
            const auto [a, b, c] = tree.corners(i, 0.5);
            sampling_data.area_cdf.push_back(area += length(cross(b - a, c - a)));
            sampling_data.volume +=
                inside.outward(tree.source(i)) * dot(a - tree.bounds().centre(), cross(b - a, c - a));
            if (!tree.deforms()) continue;
            const auto count = static_cast<double>(tree.triangles().size());
            sampling_data.centre += blend(tree.triangles()[i].corners, Vec3::all(1.0 / 3)) / count;
            sampling_data.drift += blend(tree.shift(i), Vec3::all(1.0 / 3)) / count;
        }
        if (inside.open_edges() == 0) sampling_data.grid = std::make_shared<const InteriorGrid>(tree, inside);
        return sampling_data;
    });
}

const RadialIndex& MeshSequence::radial_index() const {
    std::call_once(radial_index_once_, [this] { radial_index_.emplace(*interval_at(0).tree, interior()); });
    return *radial_index_;
}

}  // namespace mote
