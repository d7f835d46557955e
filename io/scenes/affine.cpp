#include "io/scenes/affine.hpp"

#include <array>

namespace mote {

Affine Affine::about_axis(int axis, double degrees) {
    const auto [sin, cos] = portable::sin_cos_degrees(degrees);
    std::array<Vec3, 3> axes{};
    const int from = (axis + 1) % 3;
    const int to = (axis + 2) % 3;
    axes[axis][axis] = 1;
    axes[from][from] = axes[to][to] = cos;
    axes[from][to] = sin;
    axes[to][from] = -sin;
    return {axes[0], axes[1], axes[2], {}};
}

Affine Affine::inverse() const {
    const double volume = determinant();
    if (volume == 0) return {};
    const Vec3 a = cross(y, z) / volume;
    const Vec3 b = cross(z, x) / volume;
    const Vec3 c = cross(x, y) / volume;
    Affine back{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {}};
    back.origin = -back.of_vector(origin);
    return back;
}

Quaternion Affine::rotation() const {
    const Vec3 first = normalized(x);
    const Vec3 third = normalized(cross(x, y));
    return third == Vec3{} ? Quaternion{} : Quaternion::of_axes(first, cross(third, first), third);
}

Affine interpolate_transforms(const Affine& from, const Affine& to, double fraction) {
    if (fraction == 0 || from == to) return from;
    // What is scaled to nothing has no rotation of its own.
    const Quaternion first = (from.determinant() != 0 ? from : to).rotation();
    const Quaternion last = (to.determinant() != 0 ? to : from).rotation();
    const Quaternion turn = slerp(first, last, fraction);
    const auto axis = [&](const Vec3& a, const Vec3& b) {
        return turn.rotate(lerp(first.inverse().rotate(a), last.inverse().rotate(b), fraction));
    };
    return {axis(from.x, to.x), axis(from.y, to.y), axis(from.z, to.z), lerp(from.origin, to.origin, fraction)};
}

}  // namespace mote
