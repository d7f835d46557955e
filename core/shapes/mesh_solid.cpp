#include "core/shapes/mesh_solid.hpp"

#include <algorithm>

namespace mote {

double MeshSolid::share_of_way_out(const Vec3& point) const {
    if (!contains(point)) return 2;
    const Vec3 way = point - (measured_->centre + measured_->drift * share_);
    const auto exit = way == Vec3{} ? std::nullopt : interior_.exit_distance(tree(), {point, normalized(way)}, share_);
    return exit ? length(way) / (length(way) + *exit) : 0;
}

std::uint32_t MeshSolid::face_near(const Vec3& point) const {
    TriangleTree::RayHit nearest{infinity, 0};
    for (int i = 0; i < 6; ++i) {
        Ray ray{point, {}};
        ray.direction[i / 2] = i % 2 == 0 ? 1 : -1;
        nearest = tree().intersect(ray, nearest.distance, share_).value_or(nearest);
    }
    return nearest.triangle;
}

Vec3 MeshSolid::normal_near(const Vec3& point) const { return outward_normal(face_near(point)); }

Vec3 MeshSolid::velocity_near(const Vec3& point) const {
    if (!tree().deforms()) return {};
    // From that of the centre, it changes evenly toward that of the surface.
    const Vec3 at_surface = blend(tree().shift(face_near(point)), Vec3::all(1.0 / 3));
    return mix(measured_->drift, at_surface, lesser(share_of_way_out(point), 1.0)) * measured_->stage.rate;
}

ShapePoint MeshSolid::on_surface(const Dice& dice) const {
    const std::vector<double>& areas = measured_->areas_so_far;
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(areas, dice[2] * areas.back()) - areas.begin());
    const auto pick_between = [&](const Corners& at) {
        return mix(at[0], mix(at[1], at[2], dice[1]), std::sqrt(dice[0]));
    };
    return {.position = pick_between(tree().corners(index, share_)),
            .normal = outward_normal(index),
            .velocity = pick_between(tree().shift(index)) * measured_->stage.rate};
}

}  // namespace mote
