#include "render/surfaces/deforming_mesh.hpp"

#include "render/surfaces/ray_bvh.hpp"
#include "render/surfaces/shading_geometry.hpp"

namespace mote {
namespace {

class DeformingMesh : public RenderShape {
public:
    DeformingMesh(ShadedMesh mesh, double half_shutter, const Bitmap* texture)
        : mesh_(std::move(mesh)), texture_(texture), tree_(mesh_, static_cast<float>(half_shutter)) {}

    bool intersect(const TimedRay& ray, Intersection& nearest) const override {
        // The margin lets cloth that lies exactly on a floor cover it; otherwise rounding would decide for each ray.
        const auto hit = tree_.intersect(ray, nearest.distance * (1 + 1e-11), ray.time, false);
        if (hit) nearest = {hit->distance, nullptr, hit->triangle};
        return hit.has_value();
    }

    bool intersect_any(const TimedRay& ray, double distance) const override {
        return tree_.intersect(ray, distance, ray.time, true).has_value();
    }

    SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const override {
        const Triangle triangle = tree_.triangle(hit.index, ray.time);
        const auto corners = [&](Vec3f ShadedMesh::Vertex::*member) {
            const auto at = [&](std::size_t i) {
                return (mesh_.vertices[mesh_.triangles[hit.index][i]].*member).as<double>();
            };
            return Corners{at(0), at(1), at(2)};
        };
        const Vec3 position = ray.at(hit.distance);
        const Vec3 weights = triangle.barycentrics(position);
        const Corners normals = corners(&ShadedMesh::Vertex::normal);
        SurfacePoint point = face_forward_point(ray, hit.distance, triangle.normal);
        const double side = point.is_backface ? -1 : 1;
        point.shadow_origin += shadow_terminator_offset(triangle, normals, position, weights, side);
        // In a sharp crease the corners' normals may turn away from the triangle's.
        const Vec3 smooth = side * normalized(blend(normals, weights));
        if (dot(smooth, point.normal) > 0) point.normal = smooth;
        point.velocity = blend(corners(&ShadedMesh::Vertex::velocity), weights);
        point.tint = max(blend(corners(&ShadedMesh::Vertex::color), weights), Vec3{});
        if (texture_ != nullptr)
            point.tint = point.tint * rgb_of(sample_texture(*texture_, mesh_.uvs[hit.index], weights)).as<double>();
        return point;
    }

private:
    ShadedMesh mesh_;
    const Bitmap* texture_;
    RayBvh tree_;
};

}  // namespace

std::shared_ptr<const RenderShape> make_deforming_mesh(ShadedMesh mesh, double half_shutter, const Bitmap* texture) {
    return std::make_shared<DeformingMesh>(std::move(mesh), half_shutter, texture);
}

}  // namespace mote
