#include "core/geometry/body_distance.hpp"

#include <algorithm>

#include "core/geometry/closest_point.hpp"

namespace mote {

namespace {

/// A triangle near a point, in the scaled mesh's own axes, with the point's height above it and its normal toward the
/// point, in the world's axes.
struct FacetPlane {
    Triangle triangle;
    Vec3 normal;
    double height;
    double distance;  ///< To the triangle itself.
};

/// Returns a facet's normal, or its mean with that of a neighbour that is just as near. Between two facets of a curved
/// wall, either one's normal would push a whole ring of points the same way round.
Vec3 unbiased_normal(const Vec3& normal, double distance, double reach, std::span<const FacetPlane> planes) {
    for (const FacetPlane& plane : planes) {
        const double cosine = dot(plane.normal, normal);
        const bool is_twin = std::abs(plane.distance - distance) < 1e-4 * reach &&
                             std::abs(cosine) > same_face_cosine && std::abs(cosine) < 1 - 1e-9;
        if (is_twin) return normalized(normal + plane.normal * std::copysign(1.0, cosine));
    }
    return normal;
}

/// Adds the other face of a thin wall after the nearest one.
void add_second_face(const Vec3& place, double reach, std::span<const FacetPlane> planes,
                     std::vector<BodyDistance::SurfaceDistance>& faces) {
    const BodyDistance::SurfaceDistance nearest = faces[0];
    BodyDistance::SurfaceDistance second{{}, reach, nearest.velocity, {}};
    for (const auto& [triangle, normal, height, distance] : planes) {
        const double cosine = dot(normal, nearest.normal);
        const double thickness = height - std::copysign(nearest.distance, cosine);
        if (height >= second.distance || std::abs(cosine) <= same_face_cosine || thickness < reach / 20 ||
            !triangle.covers(place, 0))
            continue;
        second.normal = unbiased_normal(normal, distance, reach, planes);
        second.distance = height;
    }
    if (second.distance < reach) faces.insert(faces.begin() + 1, second);
}

}  // namespace

BodyDistance::BodyDistance(const CollisionBody& body, bool is_container)
    : body_(body), is_container_(is_container), moves_(body.moves()) {
    move_to(0);
}

void BodyDistance::move_to(double time) {
    motion_ = body_.trajectory.at(time, time + time_tolerance);
    if (const auto* const primitive = std::get_if<Primitive>(&body_.geometry)) own_bounds_ = primitive->bounds();
    if (const auto* const mesh_geometry = std::get_if<MeshGeometry>(&body_.geometry)) {
        const MeshSequence::FrameInterval interval = mesh_geometry->meshes->interval_at(time + time_tolerance);
        if (interval.tree != interval_.tree) {
            double farthest = 0;
            for (std::size_t i = 0; interval.tree->deforms() && i < interval.tree->triangles().size(); ++i) {
                for (const Vec3& shift : interval.tree->shift(i)) farthest = max(farthest, length(shift));
            }
            deforming_speed_ = farthest * interval.rate;
        }
        interval_ = interval;
        frame_fraction_ = interval.fraction_at(time);
        own_bounds_ = interval.tree->bounds();
    }
    if (!own_bounds_.is_empty()) bounds_ = motion_.pose.to_world(own_bounds_);
}

double BodyDistance::travel(double from, double to, const Bounds& region) const {
    if (!moves_) return 0;
    const Pose& pose = motion_.pose;
    const Bounds& moving = own_bounds_.is_empty() ? region : bounds_;
    const double arm = length(max(abs(moving.low - pose.position), abs(moving.high - pose.position)));
    return body_.trajectory.travel(from, to, arm) + deforming_speed_ * max_component(pose.scale) * (to - from);
}

bool BodyDistance::changes_faces_within(double from, double to) const {
    const auto* const mesh_geometry = std::get_if<MeshGeometry>(&body_.geometry);
    return mesh_geometry != nullptr && mesh_geometry->meshes->changes_faces_within(from, to);
}

std::optional<BodyDistance::SurfaceDistance> BodyDistance::near(const Vec3& point, double reach) const {
    const Pose& pose = motion_.pose;
    SurfaceDistance found{pose.y_axis, dot(pose.y_axis, point - pose.position), {}, {}};
    if (interval_.tree) {
        // Search a short reach first: a near triangle rules out most of those that the whole reach would bring.
        if (interval_.topology->is_absent() || !bounds_.padded(reach).overlaps({point, point})) return std::nullopt;
        const std::optional<SurfaceDistance> close = near_mesh(point, reach / 3);
        return close ? close : near_mesh(point, reach);
    }
    if (const auto* const primitive = std::get_if<Primitive>(&body_.geometry)) {
        const ClosestPoint nearest =
            closest_point(primitive->scaled(pose.scale), pose.inverse_rotate(point - pose.position), closest_feature);
        const double side = is_container_ ? -1 : 1;
        found.normal = side * pose.rotate(nearest.normal);
        found.distance = side * nearest.distance;
    }
    if (found.distance > reach) return std::nullopt;
    if (moves_) found.velocity = motion_.velocity_at(point - found.normal * max(found.distance, 0.0));
    return found;
}

void BodyDistance::find_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const {
    faces.clear();
    const std::optional<SurfaceDistance> nearest = near(point, reach);
    if (!nearest) return;
    const auto* const primitive = std::get_if<Primitive>(&body_.geometry);
    if (primitive == nullptr || !is_container_ || primitive->kind == Primitive::Kind::capsule) {
        faces.push_back(*nearest);
        if (interval_.tree) add_mesh_faces(point, reach, faces);
        return;
    }
    const Pose& pose = motion_.pose;
    const Vec3 place = pose.inverse_rotate(point - pose.position);
    const Vec3 half_size = primitive->half_size * pose.scale;
    const auto add = [&](const Vec3& inward, double distance) {
        if (distance <= reach) faces.push_back({pose.rotate(inward), distance, nearest->velocity, {}});
    };
    const bool is_round = primitive->kind == Primitive::Kind::cylinder;
    for (int side = 0; side < 6; ++side) {
        Vec3 inward{};
        inward[side / 2] = side % 2 == 0 ? 1 : -1;
        if (!is_round || side / 2 == 1) add(inward, half_size[side / 2] + dot(inward, place));
    }
    if (!is_round) return;
    const ClosestPoint tube = closest_point_on_tube(half_size, place);
    add(-tube.normal, -tube.distance);
}

void BodyDistance::add_mesh_faces(const Vec3& point, double reach, std::vector<SurfaceDistance>& faces) const {
    constexpr std::size_t max_faces = 4;
    const Pose& pose = motion_.pose;
    const Vec3 place = pose.inverse_rotate(point - pose.position);
    const auto is_like = [](const Vec3& normal, double cosine) {
        return [=](const SurfaceDistance& face) { return std::abs(dot(face.normal, normal)) > cosine; };
    };

    thread_local std::vector<FacetPlane> planes;
    planes.clear();
    for (const std::uint32_t index : triangles_near(point, reach)) {
        const Triangle triangle = scaled_triangle(index);
        const double height = triangle.signed_distance(place);
        if (triangle.normal != Vec3{} && std::abs(height) <= reach)
            planes.push_back({triangle, pose.rotate(triangle.normal) * (height < 0 ? -1.0 : 1.0), std::abs(height),
                              std::abs(closest_point(triangle, place, closest_feature).distance)});
    }
    std::ranges::sort(planes, {}, &FacetPlane::distance);
    for (const bool is_extended : {false, true}) {
        for (const auto& [triangle, normal, height, distance] : planes) {
            if (faces.size() > max_faces ||
                std::any_of(faces.begin() + 1, faces.end(), is_like(normal, same_face_cosine)))
                continue;
            const bool counts = is_extended ? distance < faces[0].distance + reach / 3 : triangle.covers(place, 0);
            if (counts)
                faces.push_back(
                    {unbiased_normal(normal, distance, reach, planes), height, faces[0].velocity, {}, is_extended});
        }
    }
    if (!planes.empty() && std::abs(dot(planes[0].normal, faces[0].normal)) > 1 - 1e-9)
        faces[0].normal = unbiased_normal(faces[0].normal, faces[0].distance, reach, planes);
    const Vec3 nearest = faces[0].normal;
    faces[0].is_crease = std::ranges::count_if(faces, &SurfaceDistance::is_extended) > 1 &&
                         std::none_of(faces.begin() + 1, faces.end(), is_like(nearest, 0.999));
    if (!faces[0].is_crease)
        faces.erase(std::remove_if(faces.begin() + 1, faces.end(), is_like(nearest, same_face_cosine)), faces.end());
    if (!faces[0].is_crease) add_second_face(place, reach, planes, faces);
}

const std::vector<std::uint32_t>& BodyDistance::triangles_near(const Vec3& point, double reach) const {
    thread_local std::vector<std::uint32_t> found;
    const Vec3 local = motion_.pose.to_local(point);
    interval_.tree->find({local, local, Vec3::all(reach) / motion_.pose.scale, frame_fraction_, frame_fraction_},
                         found);
    return found;
}

Triangle BodyDistance::scaled_triangle(std::uint32_t index) const {
    const Vec3& scale = motion_.pose.scale;
    const Triangle triangle = interval_.tree->triangle(index, frame_fraction_);
    const auto& [a, b, c] = triangle.corners;
    return scale == Vec3::all(1) ? triangle : Triangle::through(a * scale, b * scale, c * scale);
}

std::optional<BodyDistance::SurfaceDistance> BodyDistance::near_mesh(const Vec3& point, double reach) const {
    const Pose& pose = motion_.pose;
    const TriangleBvh& tree = *interval_.tree;
    const Vec3 place = pose.inverse_rotate(point - pose.position);
    ClosestPoint best{{}, reach, 0, 0};
    std::optional<std::uint32_t> winner;
    for (const std::uint32_t index : triangles_near(point, reach)) {
        const Triangle triangle = scaled_triangle(index);
        if (std::abs(triangle.signed_distance(place)) >= best.distance) continue;
        const ClosestPoint nearest = closest_point(triangle, place, closest_feature);
        if (nearest.distance >= best.distance) continue;
        best = nearest;
        winner = index;
    }
    if (!winner) return std::nullopt;

    const Vec3 weights = scaled_triangle(*winner).barycentrics(place - best.normal * best.distance);
    const Vec3 normal = pose.rotate(best.normal);
    const TriangleMesh& mesh = interval_.topology->mesh();
    const auto& [a, b, c] = mesh.triangles[tree.source(*winner)];
    return SurfaceDistance{normal, best.distance,
                           motion_.velocity_at(point - normal * best.distance) +
                               pose.rotate(blend(tree.shift(*winner), weights) * pose.scale) * interval_.rate,
                           blend({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}, weights)};
}

double BodyDistance::clearance(const Vec3& point, double reach) const {
    if (!interval_.tree) return near(point, infinity)->distance;
    const double outside = max_component(max(bounds_.low - point, point - bounds_.high));
    if (outside > reach) return outside;
    const std::optional<SurfaceDistance> found = near(point, reach);
    return found ? found->distance : reach;
}

}  // namespace mote
