#include "render/surfaces/animated_shape.hpp"

#include "core/geometry/mesh/smooth_normals.hpp"
#include "render/surfaces/analytic_shapes.hpp"
#include "render/surfaces/ray_bvh.hpp"

namespace mote {

/// The mesh stands halfway through the interval, relative to `origin`, and its time counts in intervals.
struct AnimatedShape::ShadedInterval {
    MeshSequence::IntervalTime frames;
    std::shared_ptr<const MeshTopology> topology;
    Vec3 origin{};
    ShadedMesh mesh;
    Buffer<CornerNormals> first_normals, last_normals;
    std::optional<RayBvh> tree;

    ShadedInterval(const MeshSequence::FramePair& pair, double crease_cosine) : frames(pair), topology(pair.topology) {
        const TriangleMesh& source = topology->mesh();
        const auto vertices_of = [&](const std::shared_ptr<const MeshSequence::Vertices>& frame) {
            std::vector<Vec3> vertices = source.vertices;
            if (frame) std::ranges::transform(*frame, vertices.begin(), &Vec3f::as<double>);
            return vertices;
        };
        const std::vector<Vec3> first = vertices_of(pair.from);
        const std::vector<Vec3> last = vertices_of(pair.to);
        Bounds bounds;
        for (const Vec3& vertex : first) bounds.add(vertex);
        // A mesh near its own origin stays there, so that round coordinates stay exact.
        if (max_component(abs(bounds.centre())) > 4 * max_component(bounds.size())) origin = bounds.centre();
        mesh.triangles = source.triangles;
        mesh.vertices.reserve(first.size());
        for (std::size_t i = 0; i < first.size(); ++i)
            mesh.vertices.push_back(
                {((first[i] + last[i]) / 2 - origin).as<float>(), {}, (last[i] - first[i]).as<float>(), {}});
        first_normals = smooth_normals(first, mesh.triangles, crease_cosine);
        if (frames.rate > 0) last_normals = smooth_normals(last, mesh.triangles, crease_cosine);
        tree.emplace(mesh, frames.rate > 0 ? 0.5F : 0.0F);
    }

    float own_time(double time) const {
        return static_cast<float>(std::clamp(frames.fraction_at(time), 0.0, 1.0) - 0.5);
    }

    Corners normals(std::size_t triangle, float time) const {
        const auto at = [&](std::size_t corner) {
            const Vec3f first = first_normals[triangle][corner];
            return (last_normals.empty() ? first : lerp(first, last_normals[triangle][corner], time + 0.5F))
                .as<double>();
        };
        return {at(0), at(1), at(2)};
    }
};

namespace {

using ShadedIntervals = std::vector<std::shared_ptr<const AnimatedShape::ShadedInterval>>;

Bounds bounds_of(const ShadedIntervals& intervals) {
    Bounds all;
    for (const auto& shaded : intervals)
        all.add({shaded->tree->bounds().low + shaded->origin, shaded->tree->bounds().high + shaded->origin});
    return all;
}

/// One placed copy of a mesh. Any number of them share the mesh's hierarchy.
class TracedMesh : public TransformedShape {
public:
    /// `intervals` must be in order, and have the same faces. Beyond them the mesh holds still.
    TracedMesh(ShadedIntervals intervals, const Bitmap* paint, const Trajectory& trajectory,
               const CameraShutter& shutter)
        : TransformedShape(trajectory, shutter, bounds_of(intervals)),
          intervals_(std::move(intervals)),
          mesh_(intervals_[0]->topology->mesh()),
          paint_(paint) {
        const Pose& pose = motion_at(0).pose;
        is_only_moved_ =
            travel() == 0 && pose.scale == Vec3::all(1) && pose.x_axis == Vec3{1, 0, 0} && pose.y_axis == unit_y;
    }

    bool moves() const override {
        return TransformedShape::moves() ||
               (half_shutter() > 0 && (intervals_.size() > 1 || intervals_[0]->frames.rate > 0));
    }

    bool intersect(const TimedRay& ray, Intersection& nearest) const override { return find(ray, nearest, false); }

    bool intersect_any(const TimedRay& ray, double distance) const override {
        Intersection hit{distance};
        return find(ray, hit, true);
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const KinematicState& motion = motion_at(ray.time);
        const Pose& pose = motion.pose;
        const AnimatedShape::ShadedInterval& shaded = interval_at(ray.time);
        const float time = shaded.own_time(time_of(ray.time));
        const Triangle triangle = shaded.tree->triangle_in(hit.slot, time);
        const Vec3 local = to_local(pose, ray.at(hit.distance)) - shaded.origin;
        const Vec3 flat_normal = is_only_moved_ ? triangle.normal : pose.normal_to_world(triangle.normal);
        SurfacePoint point = make_surface_point(ray, hit.distance, flat_normal, motion);
        const Corners normals = shaded.normals(hit.index, time);
        const bool is_flat = normals[0] == normals[1] && normals[1] == normals[2];
        if (is_flat && shaded.frames.rate == 0 && paint_ == nullptr) return point;

        const Vec3 weights = triangle.barycentrics(local);
        const double side = point.is_backface ? -1 : 1;
        const Vec3 lift = shadow_terminator_offset(triangle, normals, local, weights, side);
        point.shadow_origin += is_only_moved_ ? lift : pose.rotate(lift * pose.scale);
        const Vec3 smooth = blend(normals, weights);
        if (smooth != Vec3{})
            point.normal = side * (is_only_moved_ ? normalized(smooth) : pose.normal_to_world(smooth));
        for (int i = 0; i < 3 && shaded.frames.rate > 0; ++i) {
            const Vec3 shift = shaded.mesh.vertices[mesh_.triangles[hit.index][i]].velocity.as<double>();
            point.velocity += pose.rotate(shift * pose.scale) * (weights[i] * shaded.frames.rate);
        }
        if (paint_ != nullptr) point.paint = sample_texture(*paint_, blend(mesh_.uvs[hit.index], weights));
        return point;
    }

    Uv uv_at(const TimedRay& ray, const Intersection& hit) const override {
        return blend(mesh_.uvs[hit.index], patch_triangle(hit.index, ray.time)->barycentrics(ray.at(hit.distance)));
    }

    std::size_t patch_count() const override { return mesh_.triangles.size(); }

    EmitterPatch patch(std::size_t index) const override {
        return patch_of(*patch_triangle(index, -half_shutter()), *patch_triangle(index, half_shutter()));
    }

    std::optional<Triangle> patch_triangle(std::size_t index, float time) const override {
        const Pose& pose = motion_at(time).pose;
        const AnimatedShape::ShadedInterval& shaded = interval_at(time);
        const Corners local =
            shaded.tree->triangle(static_cast<std::uint32_t>(index), shaded.own_time(time_of(time))).corners;
        const auto corner = [&](std::size_t i) { return pose.to_world(local[i] + shaded.origin); };
        return Triangle::through(corner(0), corner(1), corner(2));
    }

private:
    Vec3 to_local(const Pose& pose, const Vec3& point) const {
        return is_only_moved_ ? point - pose.position : pose.to_local(point);
    }

    const AnimatedShape::ShadedInterval& interval_at(float time) const {
        std::size_t index = 0;
        while (index + 1 < intervals_.size() && intervals_[index + 1]->frames.begin <= time_of(time)) ++index;
        return *intervals_[index];
    }

    bool find(const TimedRay& ray, Intersection& nearest, bool any) const {
        const Pose& pose = motion_at(ray.time).pose;
        const AnimatedShape::ShadedInterval& shaded = interval_at(ray.time);
        Ray local{to_local(pose, ray.origin) - shaded.origin, ray.direction};
        double stretch = 1;
        if (!is_only_moved_) {
            local.direction = pose.inverse_rotate(ray.direction) / pose.scale;
            stretch = length(local.direction);
            local.direction *= 1 / stretch;
        }
        const auto hit =
            shaded.tree->intersect(local, nearest.distance * stretch, shaded.own_time(time_of(ray.time)), any);
        if (!hit) return false;
        nearest = {is_only_moved_ ? hit->distance : hit->distance / stretch, nullptr, hit->triangle, hit->slot};
        if (!any) {
            __builtin_prefetch(&shaded.first_normals[hit->triangle][0].x);
            __builtin_prefetch(&shaded.first_normals[hit->triangle][2].z);
        }
        return true;
    }

    ShadedIntervals intervals_;
    const TriangleMesh& mesh_;
    const Bitmap* paint_;
    bool is_only_moved_ = false;  // True if the pose is a constant translation, which spares the rays a transform.
};

}  // namespace

AnimatedShape::AnimatedShape(CollisionBody body, const AnimatedShape* same_mesh)
    : body_(std::move(body)),
      intervals_(same_mesh != nullptr ? same_mesh->intervals_
                                      : std::make_shared<FifoCache<std::shared_ptr<const ShadedInterval>>>()) {}

std::shared_ptr<const RenderShape> AnimatedShape::shape_during(const CameraShutter& shutter,
                                                               const Bitmap* paint) const {
    if (std::holds_alternative<GroundPlane>(body_.geometry)) return make_traced_plane(body_.trajectory, shutter);
    if (const auto* const primitive = std::get_if<Primitive>(&body_.geometry))
        return make_traced_primitive(*primitive, body_.trajectory, shutter);

    const auto& mesh_geometry = std::get<MeshGeometry>(body_.geometry);
    const MeshSequence& meshes = *mesh_geometry.meshes;
    // A level set has no creases of its own.
    const double crease_cosine = mesh_geometry.is_solid ? 0 : mesh_crease_cosine;
    ShadedIntervals intervals;
    const double last = shutter.frame_time() + shutter.half_shutter() + time_tolerance;
    // A picture shows the faces of its own frame alone, since those of two frames would be a double exposure.
    const int faces_frame = meshes.interval_time(shutter.frame_time() + time_tolerance).faces_frame;
    const double step = meshes.deforms() ? meshes.interval_length() : shutter.frame_duration();
    for (double time = last - 2 * shutter.half_shutter(); intervals.empty() || time < last + step; time += step) {
        const MeshSequence::IntervalTime own = meshes.interval_time(min(time, last));
        if (own.faces_frame != faces_frame || (!intervals.empty() && own.number == intervals.back()->frames.number))
            continue;
        intervals.push_back(*intervals_->get(own.number, [&] {
            return std::make_shared<const ShadedInterval>(meshes.frames_at(min(time, last)), crease_cosine);
        }));
    }
    return std::make_shared<TracedMesh>(std::move(intervals), paint, body_.trajectory, shutter);
}

}  // namespace mote
