#include "core/shapes/mesh_solid.hpp"

#include <algorithm>

namespace mote {

MeasuredMesh::MeasuredMesh(MeshSequence::Stage of_mesh) : stage(std::move(of_mesh)) {
    double area = 0;
    for (std::size_t i = 0; i < stage.tree->triangles().size(); ++i) {
        const auto [a, b, c] = stage.tree->triangle(i, 0.5).corners;
        areas_so_far.push_back(area += length(cross(b - a, c - a)));
        volume += dot(a - stage.tree->bounds().centre(), cross(b - a, c - a));
    }
}

double MeshSolid::share_of_way_out(const Vec3& point) const {
    if (!contains(point)) return 2;
    const auto exit = point == Vec3{} ? std::nullopt : tree().intersect({point, normalized(point)}, infinity, share_);
    return exit ? length(point) / (length(point) + exit->distance) : 0;
}

Vec3 MeshSolid::normal_near(const Vec3& point) const {
    TriangleTree::RayHit nearest{infinity, 0};
    for (int i = 0; i < 6; ++i) {
        Ray ray{point, {}};
        ray.direction[i / 2] = i % 2 == 0 ? 1 : -1;
        nearest = tree().intersect(ray, nearest.distance, share_).value_or(nearest);
    }
    return outward(tree().triangle(nearest.triangle, share_));
}

ShapePoint MeshSolid::on_surface(const Dice& dice) const {
    const std::vector<double>& areas = measured_->areas_so_far;
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(areas, dice[2] * areas.back()) - areas.begin());
    const auto pick_between = [&](const Corners& at) {
        return mix(at[0], mix(at[1], at[2], dice[1]), std::sqrt(dice[0]));
    };
    const Triangle triangle = tree().triangle(index, share_);
    return {.position = pick_between(triangle.corners),
            .normal = outward(triangle),
            .velocity = pick_between(tree().shift(index)) * measured_->stage.rate};
}

}  // namespace mote
