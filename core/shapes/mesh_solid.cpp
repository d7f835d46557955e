#include "core/shapes/mesh_solid.hpp"

#include <algorithm>

namespace mote {

double MeshSolid::normalized_radius(const Vec3& point) const {
    if (!encloses(point)) return 2;
    if (sampling_data_->grid && !tree().deforms()) {
        if (const std::optional<double> radius = meshes_.radial_index().normalized_radius(point)) return *radius;
    }
    const Vec3 way = point - (sampling_data_->centre + sampling_data_->drift * fraction_);
    const auto exit =
        way == Vec3{} ? std::nullopt : interior_.exit_distance(tree(), {point, normalized(way)}, fraction_);
    return exit ? length(way) / (length(way) + *exit) : 0;
}

std::uint32_t MeshSolid::face_near(const Vec3& point) const {
    TriangleBvh::RayHit nearest{infinity, 0};
    for (int i = 0; i < 6; ++i) {
        Ray ray{point, {}};
        ray.direction[i / 2] = i % 2 == 0 ? 1 : -1;
        nearest = tree().intersect(ray, nearest.distance, fraction_).value_or(nearest);
    }
    return nearest.triangle;
}

Vec3 MeshSolid::normal_near(const Vec3& point) const { return outward_normal(face_near(point)); }

Vec3 MeshSolid::velocity_near(const Vec3& point) const {
    if (!tree().deforms()) return {};
    // The velocity changes linearly from the centre's to the surface's.
    const Vec3 at_surface = blend(tree().shift(face_near(point)), Vec3::all(1.0 / 3));
    return lerp(sampling_data_->drift, at_surface, min(normalized_radius(point), 1.0)) * sampling_data_->interval.rate;
}

ShapeSample MeshSolid::sample_surface(const RandomSample& random_sample) const {
    const std::vector<double>& areas = sampling_data_->area_cdf;
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(areas, random_sample[2] * areas.back()) - areas.begin());
    const auto pick_between = [&](const Corners& at) {
        return lerp(at[0], lerp(at[1], at[2], random_sample[1]), std::sqrt(random_sample[0]));
    };
    const auto uv_of = [&](std::size_t corner) {
        if (mesh().uvs.empty()) return Vec3{};
        const auto [u, v] = mesh().uvs[tree().source(index)][corner];
        return Vec3{u, v, 0};
    };
    const Vec3f uv = pick_between({uv_of(0), uv_of(1), uv_of(2)}).as<float>();
    return {.position = pick_between(tree().corners(index, fraction_)),
            .normal = outward_normal(index),
            .velocity = pick_between(tree().shift(index)) * sampling_data_->interval.rate,
            .uv = {uv.x, uv.y},
            .face = static_cast<std::uint32_t>(index)};
}

FaceAttachment MeshSolid::attach(const Vec3& point, std::optional<std::uint32_t> face) const {
    // Faces that come and go cannot carry a point.
    if (meshes_.changes_topology()) return SolidShape::attach(point, face);
    if (!face) face = face_near(point);
    const Triangle triangle = tree().triangle(*face, fraction_);
    if (!(triangle.twice_area() > 0)) return {*face, {}};
    const double height = dot(point - triangle.corners[0], triangle.normal);
    const auto& [a, b, c] = triangle.corners;
    const Vec3 area = cross(b - a, c - a);
    return {*face,
            {dot(cross(point - a, c - a), area) / length_squared(area),
             dot(cross(b - a, point - a), area) / length_squared(area), height}};
}

AttachedPoint MeshSolid::follow(const FaceAttachment& attachment) const {
    if (meshes_.changes_topology()) return SolidShape::follow(attachment);
    const auto [u, v, height] = attachment.coordinates;
    const Vec3 weights{1 - u - v, u, v};
    const Triangle triangle = tree().triangle(attachment.face, fraction_);
    const Vec3 position = blend(triangle.corners, weights);
    const Vec3 velocity = blend(tree().shift(attachment.face), weights) * sampling_data_->interval.rate;
    if (!(triangle.twice_area() > 0)) return {{position}, velocity};
    const Vec3 along = normalized(triangle.corners[1] - triangle.corners[0]);
    return {{position + triangle.normal * height, along, cross(triangle.normal, along), triangle.normal}, velocity};
}

}  // namespace mote
