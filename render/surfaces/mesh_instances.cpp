#include "render/surfaces/mesh_instances.hpp"

#include "core/math/quaternion.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"
#include "render/surfaces/wide_bvh.hpp"

namespace mote {
namespace {

/// A mesh for each particle, under a hierarchy of their own. A ray that reaches one is taken into the coordinates of
/// its mesh, so an instance costs the same whatever the size of that.
class MeshInstances : public RenderShape {
public:
    MeshInstances(const RenderScene& scene, std::span<const std::uint32_t> rows, InstanceStyle style)
        : frame_(scene.frame), half_shutter_(static_cast<float>(scene.shutter.half_shutter())) {
        for (auto& shape : style.prototypes) prototypes_.push_back(measured(std::move(shape)));
        const Column* const orient = frame_.find_custom(orient_column, 4);
        const Column* const spin = frame_.find_angular_velocity();
        instances_ = parallel_map(
            rows.size(), [&](std::size_t i) { return place(scene, rows[i], style.follows_velocity, orient, spin); });
        Buffer<PrimitiveRef> boxes = parallel_map(instances_.size(), [&](std::size_t i) {
            const FloatBox box = box_at(instances_[i], 0);
            return PrimitiveRef{rgb_of(box.low), rgb_of(box.high), static_cast<std::uint32_t>(i)};
        });
        leaves_.resize(WideBvh::max_leaves(boxes.size(), 1));
        tree_ = WideBvh(boxes, 1, half_shutter_, [&](std::uint32_t leaf, std::span<const PrimitiveRef> one) {
            const Placed& instance = instances_[leaves_[leaf] = one[0].index];
            return ShutterBounds{box_at(instance, -half_shutter_), box_at(instance, half_shutter_)};
        });
    }

    Bounds bounds() const override { return tree_.bounds(); }
    bool moves() const override { return half_shutter_ > 0; }

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        return half_shutter_ > 0 ? search<true>(*this, ray, nearest, false) : search<false>(*this, ray, nearest, false);
    }
    bool intersect_any(const TimedRay& ray, double distance) const override {
        Intersection hit{distance};
        return half_shutter_ > 0 ? search<true>(*this, ray, hit, true) : search<false>(*this, ray, hit, true);
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const Placed& instance = *static_cast<const Placed*>(hit.part);
        const LocalRay local = to_local(instance, ray);
        SurfacePoint point = prototype_of(instance).shape->surface_at(local.ray, local_hit(instance, local, hit));
        const auto to_world = [&](const Vec3& place) {
            return local.centre + local.rotation.rotate(place * static_cast<double>(instance.scale));
        };
        point.normal = local.rotation.rotate(point.normal);
        point.shadow_origin = to_world(point.shadow_origin);
        point.transmit_origin = to_world(point.transmit_origin);
        point.tint = frame_.color[instance.row].as<double>();
        point.velocity = local.rotation.rotate(point.velocity * static_cast<double>(instance.scale)) +
                         cross(instance.spin.as<double>(), ray.at(hit.distance) - local.centre);
        if (!frame_.velocity.empty()) point.velocity += frame_.velocity[instance.row].as<double>();
        return point;
    }

    Uv uv_at(const TimedRay& ray, const Intersection& hit) const override {
        const Placed& instance = *static_cast<const Placed*>(hit.part);
        const LocalRay local = to_local(instance, ray);
        return prototype_of(instance).shape->uv_at(local.ray, local_hit(instance, local, hit));
    }

    std::size_t patch_count() const override { return instances_.size(); }
    EmitterPatch patch(std::size_t index) const override {
        const Placed& instance = instances_[index];
        const Prototype& prototype = prototype_of(instance);
        return {instance.centre.as<double>(), prototype.reach * instance.scale + length(instance.drift) * half_shutter_,
                prototype.area * square(instance.scale), frame_.color[instance.row].as<double>()};
    }
    std::size_t patch_at(const TimedRay& /*ray*/, const Intersection& hit) const override {
        return static_cast<std::size_t>(static_cast<const Placed*>(hit.part) - instances_.data());
    }

private:
    /// A mesh, with the radius of a ball about its origin that holds it, and its surface area.
    struct Prototype {
        std::shared_ptr<const RenderShape> shape;
        double reach = 0, area = 0;
    };

    /// One instance in the middle of the shutter interval. It fills a cache line.
    struct Placed {
        Vec3f centre, drift, spin, rotation_vector;
        float rotation_scalar, scale;
        std::uint32_t row, prototype;

        Quaternion rotation() const { return Quaternion{rotation_vector.as<double>(), rotation_scalar}.unit(); }
    };

    /// A ray in an instance's coordinates. It begins `skipped` along the world's, near the mesh, which keeps its
    /// precision.
    struct LocalRay {
        TimedRay ray;
        double skipped;
        Vec3 centre;
        Quaternion rotation;
    };

    Prototype measured(std::shared_ptr<const RenderShape> shape) const {
        Prototype prototype{std::move(shape)};
        for (std::size_t i = 0; i < prototype.shape->patch_count(); ++i) {
            prototype.area += prototype.shape->patch(i).area;
            for (const float time : {-half_shutter_, 0.0F, half_shutter_}) {
                const Triangle triangle = *prototype.shape->patch_triangle(i, time);
                for (const Vec3& corner : triangle.corners)
                    prototype.reach = max(prototype.reach, 1.001 * length(corner));
            }
        }
        return prototype;
    }

    const Prototype& prototype_of(const Placed& instance) const { return prototypes_[instance.prototype]; }

    Placed place(const RenderScene& scene, std::uint32_t row, bool follows_velocity, const Column* orient,
                 const Column* spin) const {
        const Quaternion rotation = instance_rotation(frame_, orient, row, follows_velocity);
        Vec3 angular_velocity = spin != nullptr ? spin->vector_at(row) : Vec3{};

        if (follows_velocity || !std::isfinite(length(angular_velocity))) angular_velocity = {};
        const StreakPath path = scene.streak_of(row);
        return {path.centre.as<float>(),
                half_shutter_ > 0 ? path.half_travel.as<float>() / half_shutter_ : Vec3f{},
                angular_velocity.as<float>(),
                rotation.vector.as<float>(),
                static_cast<float>(rotation.scalar),
                frame_.radius[row],
                row,
                static_cast<std::uint32_t>(mote::prototype_of(frame_.id[row], prototypes_.size()))};
    }

    /// Returns a box that holds the instance at a time, however it turns within the shutter interval.
    FloatBox box_at(const Placed& instance, float time) const {
        const Prototype& prototype = prototype_of(instance);
        const Quaternion rotation = instance.rotation();
        const Pose pose{{}, rotation.rotate({1, 0, 0}), rotation.rotate(unit_y), rotation.rotate({0, 0, 1})};
        const Bounds turned =
            pose.to_world(prototype.shape->bounds()).padded(prototype.reach * length(instance.spin) * half_shutter_);
        const Vec3 centre = centre_at(instance, time);
        const double scale = instance.scale;
        FloatBox box;
        box.add((centre + max(turned.low, Vec3::all(-prototype.reach)) * scale).as<float>());
        box.add((centre + min(turned.high, Vec3::all(prototype.reach)) * scale).as<float>());
        return box;
    }

    static Vec3 centre_at(const Placed& instance, float time) {
        return instance.centre.as<double>() + instance.drift.as<double>() * static_cast<double>(time);
    }

    LocalRay to_local(const Placed& instance, const TimedRay& ray) const {
        const Vec3 centre = centre_at(instance, ray.time);
        const double scale = instance.scale;
        const double skipped = max(0.0, dot(centre - ray.origin, ray.direction) - prototype_of(instance).reach * scale);
        const Quaternion rotation =
            Quaternion::of_turn(instance.spin.as<double>() * static_cast<double>(ray.time)) * instance.rotation();
        return {
            {{rotation.inverse().rotate(ray.at(skipped) - centre) / scale, rotation.inverse().rotate(ray.direction)},
             ray.time},
            skipped,
            centre,
            rotation};
    }

    static Intersection local_hit(const Placed& instance, const LocalRay& local, const Intersection& hit) {
        return {(hit.distance - local.skipped) / instance.scale, nullptr, hit.index, hit.slot};
    }

    bool intersect_one(const Placed& instance, const TimedRay& ray, Intersection& nearest, bool any) const {
        const Prototype& prototype = prototype_of(instance);
        if (length_squared(cross(centre_at(instance, ray.time) - ray.origin, ray.direction)) >
            square(prototype.reach * instance.scale))
            return false;
        const LocalRay local = to_local(instance, ray);
        Intersection hit = local_hit(instance, local, nearest);
        if (!(hit.distance > 0)) return false;
        if (any) return prototype.shape->intersect_any(local.ray, hit.distance);
        if (!prototype.shape->intersect(local.ray, hit)) return false;
        nearest = {local.skipped + hit.distance * instance.scale, &instance, hit.index, hit.slot};
        return true;
    }

    template <bool Moves>
    MOTE_KERNEL static bool search(const MeshInstances& all, const TimedRay& ray, Intersection& nearest, bool any) {
        if (points_away_from(ray, all.tree_.bounds())) return false;
        const auto limit_of = [&] { return static_cast<float>(min(nearest.distance * 1.000001, 1e30)); };
        float limit = limit_of();
        bool is_hit = false;
        const BoxRay box_ray(ray.origin.as<float>(), ray.direction.as<float>(), all.tree_.error_margin(ray.origin));
        all.tree_.traverse<Moves>(box_ray, ray.time, limit, [&](std::uint32_t leaf) {
            if (!all.intersect_one(all.instances_[all.leaves_[leaf]], ray, nearest, any)) return false;
            is_hit = true;
            limit = limit_of();
            return any;
        });
        return is_hit;
    }

    const Frame& frame_;
    float half_shutter_;
    std::vector<Prototype> prototypes_;
    Buffer<Placed> instances_;
    Buffer<std::uint32_t> leaves_;
    WideBvh tree_;
};

}  // namespace

std::shared_ptr<const RenderShape> make_mesh_instances(const RenderScene& scene, const EmitterSet& emitters,
                                                       InstanceStyle style) {
    const Frame& frame = scene.frame;
    const Buffer<std::uint32_t> rows = parallel_map_if(
        frame.count, [&](std::size_t i) { return frame.radius[i] > 0 && frame.is_from(emitters, i); },
        [](std::size_t i) { return static_cast<std::uint32_t>(i); });
    return rows.empty() ? nullptr : std::make_shared<MeshInstances>(scene, rows, std::move(style));
}

Quaternion instance_rotation(const Frame& frame, const Column* orient, std::size_t row, bool follows_velocity) {
    if (!follows_velocity || frame.velocity[row] == Vec3f{})
        return orient != nullptr ? Quaternion{orient->vector_at(row), orient->components[3].at(row)}.unit()
                                 : Quaternion{};
    const Vec3 forward = normalized(frame.velocity[row].as<double>());
    const Vec3 side = normalized(cross(forward, unit_y));
    const Vec3 x_axis = side != Vec3{} ? side : Vec3{forward.y, 0, 0};
    return Quaternion::of_axes(x_axis, forward, cross(x_axis, forward));
}

}  // namespace mote
