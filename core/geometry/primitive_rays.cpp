#include "core/geometry/primitive_rays.hpp"

#include "core/geometry/ray.hpp"

namespace mote {
namespace {

constexpr Chord no_chord{infinity, -infinity};

Chord through_unit_ball(const Vec3& origin, const Vec3& direction) {
    if (direction == Vec3{}) return length_squared(origin) < 1 ? Chord{} : no_chord;
    const double closest = -dot(origin, direction) / length_squared(direction);
    const double inside = (1 - length_squared(origin + closest * direction)) / length_squared(direction);
    return inside > 0 ? Chord{closest - std::sqrt(inside), closest + std::sqrt(inside)} : no_chord;
}

}  // namespace

Chord chord_through(const Bounds& box, const Vec3& origin, const Vec3& direction) {
    const Vec3 inverse = inverse_of(direction);
    const Vec3 low = (box.low - origin) * inverse;
    const Vec3 high = (box.high - origin) * inverse;
    return {max_component(min(low, high)), min_component(max(low, high))};
}

Chord chord_through(const Primitive& primitive, const Vec3& origin, const Vec3& direction) {
    const Vec3& half = primitive.half_size;
    if (primitive.kind == Primitive::Kind::box) return chord_through(primitive.bounds(), origin, direction);
    if (primitive.is_ellipsoid()) return through_unit_ball(origin / half, direction / half);

    const bool is_capsule = primitive.kind == Primitive::Kind::capsule;
    const Vec3 across{1 / half.x, 0, 1 / half.z};
    const Bounds between_ends = Bounds::around({}, {2 * half.x, is_capsule ? primitive.straight : half.y, 2 * half.z});
    Chord chord =
        through_unit_ball(origin * across, direction * across).within(chord_through(between_ends, origin, direction));
    if (!is_capsule) return chord;
    if (chord.is_empty()) chord = no_chord;
    for (const double end : {-primitive.straight, primitive.straight}) {
        const Chord ball = through_unit_ball((origin - Vec3{0, end, 0}) / half, direction / half);
        chord = {lesser(chord.entry, ball.entry), greater(chord.exit, ball.exit)};
    }
    return chord;
}

}  // namespace mote
