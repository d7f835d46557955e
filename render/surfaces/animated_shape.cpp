#include "render/surfaces/animated_shape.hpp"

#include <atomic>

#include "core/geometry/closest_point.hpp"
#include "core/geometry/mesh/smooth_normals.hpp"
#include "core/geometry/ray_interval.hpp"
#include "render/surfaces/shading_geometry.hpp"

namespace mote {

struct AnimatedShape::ShadedInterval {
    MeshSequence::FrameInterval interval;
    std::vector<CornerNormals> first_normals, last_normals;

    Corners normals(std::size_t triangle, double share) const {
        const CornerNormals& first = first_normals[triangle];
        const CornerNormals& last = last_normals.empty() ? first : last_normals[triangle];
        const auto at = [&](std::size_t corner) {
            return lerp(first[corner].as<double>(), last[corner].as<double>(), share);
        };
        return {at(0), at(1), at(2)};
    }
};

namespace {

using ShadedIntervals = std::vector<std::shared_ptr<const AnimatedShape::ShadedInterval>>;

/// A shape that is intersected in its local coordinates, under the pose at each ray's time.
class TransformedShape : public RenderShape {
public:
    TransformedShape(const Trajectory& trajectory, const CameraShutter& shutter, double own_radius)
        : trajectory_(trajectory),
          frame_time_(shutter.frame_time()),
          centre_(trajectory.at(frame_time_, frame_time_ + time_tolerance)) {
        const double arm = own_radius * max_component(centre_.pose.scale);
        const double half = shutter.half_shutter();
        const double travel = trajectory.travel(frame_time_ - half, frame_time_ + half, min(arm, 1e6));
        has_motion_blur_ = half > 0 && travel > 0;
        bounding_radius_ = arm + travel;
    }

protected:
    double time_of(const TimedRay& ray) const { return frame_time_ + ray.time; }
    /// The result is valid until the next call. All the rays of a sample share one time, so each thread caches a few
    /// poses.
    const KinematicState& motion_at(const TimedRay& ray) const {
        if (!has_motion_blur_) return centre_;
        struct CachedPose {
            std::uint64_t serial = 0;
            float time = 0;
            KinematicState motion{};
        };
        thread_local std::array<CachedPose, 16> pose_cache;
        CachedPose& cached = pose_cache[serial_ % pose_cache.size()];
        if (cached.serial != serial_ || cached.time != ray.time)
            cached = {serial_, ray.time, trajectory_.at(time_of(ray), time_of(ray))};
        return cached.motion;
    }
    /// This rejection test is far cheaper than evaluating the pose.
    bool hits_bounding_sphere(const Ray& ray) const {
        const Vec3 to_centre = centre_.pose.position - ray.origin;
        return length_squared(to_centre) - square(max(0.0, dot(to_centre, ray.direction))) <= square(bounding_radius_);
    }

    static SurfacePoint make_surface_point(const TimedRay& ray, double distance, const Vec3& normal,
                                           const KinematicState& motion) {
        SurfacePoint point = face_forward_point(ray, distance, normal);
        point.velocity = motion.velocity_at(ray.at(distance));
        return point;
    }

    static bool take_if_nearer(double distance, Intersection& nearest) {
        if (!(distance > 0 && distance < nearest.distance)) return false;
        nearest.distance = distance;
        return true;
    }

private:
    inline static std::atomic<std::uint64_t> next_serial = 0;

    std::uint64_t serial_ = ++next_serial;
    const Trajectory& trajectory_;
    double frame_time_;
    KinematicState centre_;
    bool has_motion_blur_ = false;
    double bounding_radius_ = 0;
};

class TracedPlane : public TransformedShape {
public:
    TracedPlane(const Trajectory& trajectory, const CameraShutter& shutter)
        : TransformedShape(trajectory, shutter, infinity) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        const Pose& pose = motion_at(ray).pose;
        return take_if_nearer(dot(pose.y_axis, pose.position - ray.origin) / dot(pose.y_axis, ray.direction), nearest);
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const KinematicState& motion = motion_at(ray);
        return make_surface_point(ray, hit.distance, motion.pose.y_axis, motion);
    }
};

class TracedPrimitive : public TransformedShape {
public:
    TracedPrimitive(const Primitive& primitive, const Trajectory& trajectory, const CameraShutter& shutter)
        : TransformedShape(trajectory, shutter, length(primitive.bounds().high)), primitive_(primitive) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        if (!hits_bounding_sphere(ray)) return false;
        const Pose& pose = motion_at(ray).pose;
        const RayInterval ray_interval =
            clip_ray(primitive_.scaled(pose.scale), pose.inverse_rotate(ray.origin - pose.position),
                     pose.inverse_rotate(ray.direction));
        return !ray_interval.is_empty() &&
               (take_if_nearer(ray_interval.entry, nearest) || take_if_nearer(ray_interval.exit, nearest));
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const KinematicState& motion = motion_at(ray);
        const Vec3 local = motion.pose.to_local(ray.at(hit.distance));
        return make_surface_point(ray, hit.distance,
                                  motion.pose.normal_to_world(closest_point(primitive_, local, closest_feature).normal),
                                  motion);
    }

private:
    Primitive primitive_;
};

double outer_radius(const ShadedIntervals& intervals) {
    Bounds all;
    for (const auto& shaded : intervals) all.add(shaded->interval.tree->bounds());
    return length(max(abs(all.low), abs(all.high)));
}

class TracedMesh : public TransformedShape {
public:
    /// `intervals` must span the shutter interval, in order.
    TracedMesh(ShadedIntervals intervals, const TriangleMesh& mesh, const Bitmap* paint, const Trajectory& trajectory,
               const CameraShutter& shutter)
        : TransformedShape(trajectory, shutter, outer_radius(intervals)),
          intervals_(std::move(intervals)),
          mesh_(mesh),
          paint_(paint) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override { return find(ray, nearest, false); }

    bool intersect_any(const TimedRay& ray, double distance) const override {
        Intersection hit{distance};
        return find(ray, hit, true);
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const KinematicState& motion = motion_at(ray);
        const Pose& pose = motion.pose;
        const AnimatedShape::ShadedInterval& shaded = interval_at(ray);
        const double share = shaded.interval.fraction_at(time_of(ray));
        const Triangle triangle = shaded.interval.tree->triangle(hit.index, share);
        const Vec3 local = pose.to_local(ray.at(hit.distance));
        const Vec3 weights = triangle.barycentrics(local);
        const Vec3 flat_normal = pose.normal_to_world(triangle.normal);
        SurfacePoint point = make_surface_point(ray, hit.distance, flat_normal, motion);
        const double side = dot(point.normal, flat_normal);

        const Corners normals = shaded.normals(hit.index, share);
        point.shadow_origin +=
            pose.rotate(shadow_terminator_offset(triangle, normals, local, weights, side) * pose.scale);
        point.normal = side * pose.normal_to_world(blend(normals, weights));
        point.velocity +=
            pose.rotate(blend(shaded.interval.tree->shift(hit.index), weights) * pose.scale) * shaded.interval.rate;
        if (paint_ != nullptr)
            point.paint = sample_texture(*paint_, mesh_.uvs[shaded.interval.tree->source(hit.index)], weights);
        return point;
    }

private:
    const AnimatedShape::ShadedInterval& interval_at(const TimedRay& ray) const {
        std::size_t index = 0;
        while (index + 1 < intervals_.size() && intervals_[index + 1]->interval.begin <= time_of(ray)) ++index;
        return *intervals_[index];
    }

    bool find(const TimedRay& ray, Intersection& nearest, bool any) const {
        if (!hits_bounding_sphere(ray)) return false;
        const Pose& pose = motion_at(ray).pose;
        const MeshSequence::FrameInterval& interval = interval_at(ray).interval;
        const Vec3 direction = pose.inverse_rotate(ray.direction) / pose.scale;
        const double stretch = length(direction);
        const auto hit = interval.tree->intersect({pose.to_local(ray.origin), direction / stretch},
                                                  nearest.distance * stretch, interval.fraction_at(time_of(ray)), any);
        if (hit) nearest = {hit->distance / stretch, nullptr, hit->triangle};
        return hit.has_value();
    }

    ShadedIntervals intervals_;
    const TriangleMesh& mesh_;
    const Bitmap* paint_;
};

}  // namespace

AnimatedShape::AnimatedShape(CollisionBody body, const AnimatedShape* same_mesh)
    : body_(std::move(body)),
      intervals_(same_mesh != nullptr ? same_mesh->intervals_ : std::make_shared<FifoCache<ShadedInterval>>()) {}

std::shared_ptr<const RenderShape> AnimatedShape::shape_during(const CameraShutter& shutter,
                                                               const Bitmap* paint) const {
    if (std::holds_alternative<GroundPlane>(body_.geometry))
        return std::make_shared<TracedPlane>(body_.trajectory, shutter);
    if (const auto* const primitive = std::get_if<Primitive>(&body_.geometry))
        return std::make_shared<TracedPrimitive>(*primitive, body_.trajectory, shutter);

    const auto& mesh_geometry = std::get<MeshGeometry>(body_.geometry);
    // Creases start at 40°, but a level set has no creases of its own.
    const double crease_cosine = mesh_geometry.is_solid ? 0 : 0.766;
    const auto shaded_at = [&](double time) {
        const MeshSequence::FrameInterval interval = mesh_geometry.meshes->interval_at(time);
        return intervals_->get(interval.number, [&] {
            return ShadedInterval{
                interval, smooth_normals(*interval.tree, 0, crease_cosine),
                interval.rate > 0 ? smooth_normals(*interval.tree, 1, crease_cosine) : std::vector<CornerNormals>()};
        });
    };
    ShadedIntervals intervals;
    const double last = shutter.frame_time() + shutter.half_shutter() + time_tolerance;
    for (double time = last - 2 * shutter.half_shutter(); intervals.empty() || time < last + shutter.frame_duration();
         time += shutter.frame_duration()) {
        auto shaded = shaded_at(min(time, last));
        if (intervals.empty() || shaded->interval.number != intervals.back()->interval.number)
            intervals.push_back(std::move(shaded));
    }
    return std::make_shared<TracedMesh>(std::move(intervals), mesh_geometry.meshes->mesh(), paint, body_.trajectory,
                                        shutter);
}

}  // namespace mote
