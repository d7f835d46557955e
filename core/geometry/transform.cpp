#include "core/geometry/transform.hpp"

#include <Eigen/Core>

namespace mote {
namespace {

// Eigen::AngleAxis is avoided because it calls the C library's sine, which varies by processor.
Eigen::Matrix3d rotation_about(int axis, double degrees) {
    const auto [sin, cos] = portable::sin_cos_degrees(degrees);
    const int from = (axis + 1) % 3;
    const int to = (axis + 2) % 3;
    Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
    rotation(from, from) = rotation(to, to) = cos;
    rotation(to, from) = sin;
    rotation(from, to) = -sin;
    return rotation;
}

}  // namespace

Scale Codec<Scale>::read(const Node& node, const ParseContext& context) {
    return {node.is_list() ? Codec<Vec3>::read(node, context) : Vec3::all(Codec<double>::read(node, context))};
}
std::string Codec<Scale>::show(const Scale& value) { return Codec<Vec3>::show(value.factors); }

Pose make_pose(const Vec3& position, const Vec3& degrees, const Scale& scale) {
    Pose pose{.position = position, .scale = scale.factors};
    if (degrees == Vec3{}) return pose;

    const Eigen::Matrix3d turn =
        rotation_about(2, degrees.z) * rotation_about(1, degrees.y) * rotation_about(0, degrees.x);
    const auto column = [&](int i) { return Vec3{turn(0, i), turn(1, i), turn(2, i)}; };
    pose.x_axis = column(0);
    pose.y_axis = column(1);
    pose.z_axis = column(2);
    return pose;
}

Vec3 Transform::velocity_of(const Vec3& local_point, double time, Side side) const {
    // A one-sided difference that keeps off the moment itself, where a stepped key jumps.
    const double step = side == Side::after ? 1e-6 : -1e-6;
    return (at(time + 2 * step).to_world(local_point) - at(time + step).to_world(local_point)) / step;
}

Schema Codec<Scale>::schema(const Range& range) {
    return schema::any_of({schema::number(range), Codec<Vec3>::schema(range)});
}

}  // namespace mote
