#include <algorithm>
#include <tuple>

#include "render/visible.hpp"

namespace mote {
namespace {

SurfacePoint facing(const TimedRay& ray, const Vec3& position, const Vec3& normal) {
    const Vec3 toward_viewer = dot(normal, ray.direction) > 0 ? -normal : normal;
    const double clearance = 1e-8 * (max_component(abs(position)) + max_component(abs(ray.origin)));
    return {toward_viewer, position + toward_viewer * clearance};
}

bool take_if_nearer(double distance, Intersection& nearest) {
    if (!(distance > 0 && distance < nearest.distance)) return false;
    nearest.distance = distance;
    return true;
}

class VisiblePlane : public Visible {
public:
    explicit VisiblePlane(const HalfSpace& plane) : plane_(plane) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        return take_if_nearer(-plane_.height_of(ray.origin) / dot(plane_.normal, ray.direction), nearest);
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        return facing(ray, ray.at(hit.distance), plane_.normal);
    }

private:
    HalfSpace plane_;
};

class VisibleEllipsoid : public Visible {
public:
    explicit VisibleEllipsoid(const Ellipsoid& ellipsoid) : pose_(ellipsoid.pose) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        const Vec3 origin = pose_.to_local(ray.origin);
        const Vec3 direction = pose_.turn_back(ray.direction) / pose_.scale;
        const double closest = -dot(origin, direction) / length_squared(direction);
        const double inside = (1 - length_squared(origin + closest * direction)) / length_squared(direction);
        return inside > 0 && (take_if_nearer(closest - std::sqrt(inside), nearest) ||
                              take_if_nearer(closest + std::sqrt(inside), nearest));
    }
    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const Vec3 position = ray.at(hit.distance);
        return facing(ray, position, pose_.normal_to_world(pose_.to_local(position)));
    }

private:
    Pose pose_;
};

using CornerNormals = std::array<Vec3f, 3>;

/// Each corner's normal is the mean of the faces that meet there without a crease, weighted as in
/// Max 1999, "Weights for computing vertex normals from facet normals".
std::vector<CornerNormals> smooth_normals(const std::vector<Triangle>& triangles) {
    constexpr double crease_cosine = 0.766;  // 40°
    constexpr std::size_t most_neighbours = 512;
    const auto position = [&](std::size_t corner) { return triangles[corner / 3].corners[corner % 3]; };
    const auto weighted_normal = [&](std::size_t corner) {
        const auto& corners = triangles[corner / 3].corners;
        const Vec3 a = corners[(corner + 1) % 3] - position(corner);
        const Vec3 b = corners[(corner + 2) % 3] - position(corner);
        return cross(a, b) / (length_squared(a) * length_squared(b));
    };

    std::vector<std::size_t> corners(3 * triangles.size());
    for (std::size_t i = 0; i < corners.size(); ++i) corners[i] = i;
    std::ranges::stable_sort(corners, {}, [&](std::size_t corner) {
        const Vec3 p = position(corner);
        return std::tuple(p.x, p.y, p.z);
    });

    std::vector<CornerNormals> normals(triangles.size());
    for (std::size_t begin = 0, end = 0; begin < corners.size(); begin = end) {
        while (end < corners.size() && end - begin < most_neighbours &&
               position(corners[end]) == position(corners[begin]))
            ++end;
        for (std::size_t i = begin; i < end; ++i) {
            Vec3 sum{};
            for (std::size_t j = begin; j < end; ++j) {
                if (dot(triangles[corners[i] / 3].normal, triangles[corners[j] / 3].normal) > crease_cosine)
                    sum += weighted_normal(corners[j]);
            }
            normals[corners[i] / 3][corners[i] % 3] = normalized(sum).as<float>();
        }
    }
    return normals;
}

class VisibleMesh : public Visible {
public:
    explicit VisibleMesh(const Shell& shell) : tree_(shell.tree), normals_(smooth_normals(tree_->triangles())) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        const auto hit = tree_->intersect(ray, nearest.distance);
        if (hit) nearest = {hit->distance, &tree_->triangles()[hit->triangle]};
        return hit.has_value();
    }

    bool blocks(const TimedRay& ray, double distance) const override {
        return tree_->intersect(ray, distance, true).has_value();
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const auto& triangle = *static_cast<const Triangle*>(hit.part);
        const CornerNormals& normals = normals_[static_cast<std::size_t>(&triangle - tree_->triangles().data())];
        const Vec3 position = ray.at(hit.distance);
        SurfacePoint point = facing(ray, position, triangle.normal);
        const double side = dot(point.normal, triangle.normal);
        const double twice_area = dot(triangle.inward(0), triangle.corners[2] - triangle.corners[0]);

        Vec3 normal{};
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const std::size_t opposite = (corner + 1) % 3;
            const double weight = dot(triangle.inward(opposite), position - triangle.corners[opposite]) / twice_area;
            const Vec3 corner_normal = side * normals[corner].as<double>();
            normal += weight * corner_normal;
            // Shadows start from the curved surface that the normals imply, or its facets would show
            // (Hanika 2021, "Hacking the shadow terminator").
            point.shadow_origin +=
                corner_normal * (weight * greater(0.0, dot(triangle.corners[corner] - position, corner_normal)));
        }
        point.normal = normalized(normal);
        return point;
    }

private:
    std::shared_ptr<const TriangleTree> tree_;
    std::vector<CornerNormals> normals_;
};

struct MakeVisible {
    using Result = std::shared_ptr<const Visible>;
    Result operator()(const HalfSpace& plane) const { return std::make_shared<VisiblePlane>(plane); }
    Result operator()(const Ellipsoid& ellipsoid) const { return std::make_shared<VisibleEllipsoid>(ellipsoid); }
    Result operator()(const Cuboid& cuboid) const { return std::make_shared<VisibleMesh>(cuboid.faces); }
    Result operator()(const Shell& shell) const { return std::make_shared<VisibleMesh>(shell); }
};

}  // namespace

std::shared_ptr<const Visible> make_visible(const Body& body) { return std::visit(MakeVisible{}, body); }

}  // namespace mote
