#include "core/geometry/ray_interval.hpp"

#include "core/geometry/ray.hpp"

namespace mote {
namespace {

constexpr RayInterval empty_ray_interval{infinity, -infinity};

RayInterval clip_ray_to_unit_sphere(const Vec3& origin, const Vec3& direction) {
    if (direction == Vec3{}) return length_squared(origin) < 1 ? RayInterval{} : empty_ray_interval;
    const double closest = -dot(origin, direction) / length_squared(direction);
    const double inside = (1 - length_squared(origin + closest * direction)) / length_squared(direction);
    return inside > 0 ? RayInterval{closest - std::sqrt(inside), closest + std::sqrt(inside)} : empty_ray_interval;
}

}  // namespace

RayInterval clip_ray(const Bounds& box, const Vec3& origin, const Vec3& direction) {
    const Vec3 inverse = safe_reciprocal(direction);
    const Vec3 low = (box.low - origin) * inverse;
    const Vec3 high = (box.high - origin) * inverse;
    return {max_component(min(low, high)), min_component(max(low, high))};
}

RayInterval clip_ray(const Primitive& primitive, const Vec3& origin, const Vec3& direction) {
    const Vec3& half = primitive.half_size;
    if (primitive.kind == Primitive::Kind::box) return clip_ray(primitive.bounds(), origin, direction);
    if (primitive.is_ellipsoid()) return clip_ray_to_unit_sphere(origin / half, direction / half);

    const bool is_capsule = primitive.kind == Primitive::Kind::capsule;
    const Vec3 across{1 / half.x, 0, 1 / half.z};
    const Bounds between_ends = Bounds::around({}, {2 * half.x, is_capsule ? primitive.straight : half.y, 2 * half.z});
    RayInterval ray_interval =
        clip_ray_to_unit_sphere(origin * across, direction * across).within(clip_ray(between_ends, origin, direction));
    if (!is_capsule) return ray_interval;
    if (ray_interval.is_empty()) ray_interval = empty_ray_interval;
    for (const double end : {-primitive.straight, primitive.straight}) {
        const RayInterval ball = clip_ray_to_unit_sphere((origin - Vec3{0, end, 0}) / half, direction / half);
        ray_interval = {min(ray_interval.entry, ball.entry), max(ray_interval.exit, ball.exit)};
    }
    return ray_interval;
}

}  // namespace mote
