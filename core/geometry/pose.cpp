#include "core/geometry/pose.hpp"

#include "core/math/portable_math.hpp"

namespace mote {

// This is the product of the rotations about Z, Y and X, written out.
Pose rotation_by(const Vec3& degrees) {
    if (degrees == Vec3{}) return {};
    const auto turn = [](double angle) {
        return angle == 0 ? portable::SinCos{0, 1} : portable::sin_cos_degrees(angle);
    };
    const portable::SinCos x = turn(degrees.x);
    const portable::SinCos y = turn(degrees.y);
    const portable::SinCos z = turn(degrees.z);
    const Vec3 second{-z.sin, z.cos, 0};
    const Vec3 third{z.cos * y.sin, z.sin * y.sin, y.cos};
    // Adding 0 turns a negative zero into a plain one.
    return {.x_axis = Vec3{z.cos * y.cos, z.sin * y.cos, -y.sin} + Vec3{},
            .y_axis = second * x.cos + third * x.sin + Vec3{},
            .z_axis = third * x.cos - second * x.sin + Vec3{}};
}

}  // namespace mote
