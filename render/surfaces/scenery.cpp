#include "render/surfaces/scenery.hpp"

#include <atomic>

#include "core/geometry/nearest.hpp"
#include "core/geometry/primitive_rays.hpp"
#include "core/geometry/smooth_normals.hpp"
#include "render/surfaces/smooth_point.hpp"

namespace mote {

struct Scenery::ShadedStage {
    MeshSequence::Stage stage;
    std::vector<CornerNormals> first_normals, last_normals;

    Corners normals(std::size_t triangle, double share) const {
        const CornerNormals& first = first_normals[triangle];
        const CornerNormals& last = last_normals.empty() ? first : last_normals[triangle];
        const auto at = [&](std::size_t corner) {
            return mix(first[corner].as<double>(), last[corner].as<double>(), share);
        };
        return {at(0), at(1), at(2)};
    }
};

namespace {

using ShadedStages = std::vector<std::shared_ptr<const Scenery::ShadedStage>>;

/// Geometry that is met in its own coordinates.
class Posed : public Visible {
public:
    Posed(const Trajectory& trajectory, const Exposure& exposure, double own_radius)
        : trajectory_(trajectory),
          frame_time_(exposure.frame_time()),
          centre_(trajectory.at(frame_time_, frame_time_ + time_tolerance)) {
        const double arm = own_radius * max_component(centre_.pose.scale);
        const double half = exposure.half_shutter();
        const double travel = trajectory.travel(frame_time_ - half, frame_time_ + half, lesser(arm, 1e6));
        blurs_ = half > 0 && travel > 0;
        reach_ = arm + travel;
    }

protected:
    double time_of(const TimedRay& ray) const { return frame_time_ + ray.time; }
    /// Valid until the next call. All the rays of a sample share one time, so each thread keeps the last few.
    const PoseInMotion& motion_at(const TimedRay& ray) const {
        if (!blurs_) return centre_;
        struct Known {
            std::uint64_t serial = 0;
            float time = 0;
            PoseInMotion motion{};
        };
        thread_local std::array<Known, 16> recent;
        Known& known = recent[serial_ % recent.size()];
        if (known.serial != serial_ || known.time != ray.time)
            known = {serial_, ray.time, trajectory_.at(time_of(ray), time_of(ray))};
        return known.motion;
    }
    /// A test that is far cheaper than finding the pose.
    bool is_near(const Ray& ray) const {
        const Vec3 to_centre = centre_.pose.position - ray.origin;
        return length_squared(to_centre) - square(greater(0.0, dot(to_centre, ray.direction))) <= square(reach_);
    }

    static SurfacePoint facing(const TimedRay& ray, double distance, const Vec3& normal, const PoseInMotion& motion) {
        SurfacePoint point = facing_point(ray, distance, normal);
        point.velocity = motion.velocity_at(ray.at(distance));
        return point;
    }

    static bool take_if_nearer(double distance, Intersection& nearest) {
        if (!(distance > 0 && distance < nearest.distance)) return false;
        nearest.distance = distance;
        return true;
    }

private:
    inline static std::atomic<std::uint64_t> made = 0;

    std::uint64_t serial_ = ++made;
    const Trajectory& trajectory_;
    double frame_time_;
    PoseInMotion centre_;
    bool blurs_ = false;
    double reach_ = 0;
};

class VisibleGround : public Posed {
public:
    VisibleGround(const Trajectory& trajectory, const Exposure& exposure) : Posed(trajectory, exposure, infinity) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        const Pose& pose = motion_at(ray).pose;
        return take_if_nearer(dot(pose.y_axis, pose.position - ray.origin) / dot(pose.y_axis, ray.direction), nearest);
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const PoseInMotion& motion = motion_at(ray);
        return facing(ray, hit.distance, motion.pose.y_axis, motion);
    }
};

class VisiblePrimitive : public Posed {
public:
    VisiblePrimitive(const Primitive& primitive, const Trajectory& trajectory, const Exposure& exposure)
        : Posed(trajectory, exposure, length(primitive.bounds().high)), primitive_(primitive) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        if (!is_near(ray)) return false;
        const Pose& pose = motion_at(ray).pose;
        const Chord chord = chord_through(primitive_.scaled(pose.scale), pose.turn_back(ray.origin - pose.position),
                                          pose.turn_back(ray.direction));
        return !chord.is_empty() && (take_if_nearer(chord.entry, nearest) || take_if_nearer(chord.exit, nearest));
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const PoseInMotion& motion = motion_at(ray);
        const Vec3 local = motion.pose.to_local(ray.at(hit.distance));
        return facing(ray, hit.distance,
                      motion.pose.normal_to_world(nearest_on(primitive_, local, nearest_feature).normal), motion);
    }

private:
    Primitive primitive_;
};

double outer_radius(const ShadedStages& stages) {
    Bounds all;
    for (const auto& shaded : stages) all.add(shaded->stage.tree->bounds());
    return length(max(abs(all.low), abs(all.high)));
}

class VisibleMesh : public Posed {
public:
    /// `stages` span the shutter, in order.
    VisibleMesh(ShadedStages stages, const TriangleMesh& mesh, const Bitmap* paint, const Trajectory& trajectory,
                const Exposure& exposure)
        : Posed(trajectory, exposure, outer_radius(stages)), stages_(std::move(stages)), mesh_(mesh), paint_(paint) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override { return find(ray, nearest, false); }

    bool blocks(const TimedRay& ray, double distance) const override {
        Intersection hit{distance};
        return find(ray, hit, true);
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const PoseInMotion& motion = motion_at(ray);
        const Pose& pose = motion.pose;
        const Scenery::ShadedStage& shaded = stage_at(ray);
        const double share = shaded.stage.share_at(time_of(ray));
        const Triangle triangle = shaded.stage.tree->triangle(hit.index, share);
        const Vec3 local = pose.to_local(ray.at(hit.distance));
        const Vec3 weights = triangle.weights_of(local);
        const Vec3 flat_normal = pose.normal_to_world(triangle.normal);
        SurfacePoint point = facing(ray, hit.distance, flat_normal, motion);
        const double side = dot(point.normal, flat_normal);

        const Corners normals = shaded.normals(hit.index, share);
        point.shadow_origin += pose.turn(smooth_lift(triangle, normals, local, weights, side) * pose.scale);
        point.normal = side * pose.normal_to_world(blend(normals, weights));
        point.velocity +=
            pose.turn(blend(shaded.stage.tree->shift(hit.index), weights) * pose.scale) * shaded.stage.rate;
        if (paint_ != nullptr)
            point.paint = texture_at(*paint_, mesh_.uvs[shaded.stage.tree->source(hit.index)], weights);
        return point;
    }

private:
    const Scenery::ShadedStage& stage_at(const TimedRay& ray) const {
        std::size_t index = 0;
        while (index + 1 < stages_.size() && stages_[index + 1]->stage.begin <= time_of(ray)) ++index;
        return *stages_[index];
    }

    bool find(const TimedRay& ray, Intersection& nearest, bool any) const {
        if (!is_near(ray)) return false;
        const Pose& pose = motion_at(ray).pose;
        const MeshSequence::Stage& stage = stage_at(ray).stage;
        const Vec3 direction = pose.turn_back(ray.direction) / pose.scale;
        const double stretch = length(direction);
        const auto hit = stage.tree->intersect({pose.to_local(ray.origin), direction / stretch},
                                               nearest.distance * stretch, stage.share_at(time_of(ray)), any);
        if (hit) nearest = {hit->distance / stretch, nullptr, hit->triangle};
        return hit.has_value();
    }

    ShadedStages stages_;
    const TriangleMesh& mesh_;
    const Bitmap* paint_;
};

}  // namespace

Scenery::Scenery(Body body, const Scenery* twin)
    : body_(std::move(body)), stages_(twin != nullptr ? twin->stages_ : std::make_shared<Recent<ShadedStage>>()) {}

std::shared_ptr<const Visible> Scenery::during(const Exposure& exposure, const Bitmap* paint) const {
    if (std::holds_alternative<Ground>(body_.form)) return std::make_shared<VisibleGround>(body_.trajectory, exposure);
    if (const auto* const primitive = std::get_if<Primitive>(&body_.form))
        return std::make_shared<VisiblePrimitive>(*primitive, body_.trajectory, exposure);

    const auto& shell = std::get<Shell>(body_.form);
    const double crease_cosine = shell.is_solid ? 0 : 0.766;  // 40°; a level set has no creases of its own.
    const auto shaded_at = [&](double time) {
        const MeshSequence::Stage stage = shell.meshes->stage_at(time);
        return stages_->get(stage.number, [&] {
            return ShadedStage{
                stage, smooth_normals(*stage.tree, 0, crease_cosine),
                stage.rate > 0 ? smooth_normals(*stage.tree, 1, crease_cosine) : std::vector<CornerNormals>()};
        });
    };
    ShadedStages stages;
    const double last = exposure.frame_time() + exposure.half_shutter() + time_tolerance;
    for (double time = last - 2 * exposure.half_shutter(); stages.empty() || time < last + exposure.frame_duration();
         time += exposure.frame_duration()) {
        auto shaded = shaded_at(lesser(time, last));
        if (stages.empty() || shaded->stage.number != stages.back()->stage.number) stages.push_back(std::move(shaded));
    }
    return std::make_shared<VisibleMesh>(std::move(stages), shell.meshes->mesh(), paint, body_.trajectory, exposure);
}

}  // namespace mote
