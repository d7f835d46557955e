#include "sim/colliders/batched/moving_triangles.hpp"

namespace mote {
namespace {

// The motion is passed by value, so that the compiler knows that a batch does not overlap it.

MOTE_KERNEL void slide_on_triangles(MeshMotion motion, double friction, TriangleSlideBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        AffineFace first = all.triangles.face_at(i, motion, all.begin[i]);
        AffineFace last = all.triangles.face_at(i, motion, all.begin[i] + all.seconds[i]);
        all.solve(i, first, last, friction);
    }
}

MOTE_KERNEL void find_swept_boxes(MeshMotion motion, SweptBoxBatch& all) {
    // A cubic strays from its chord by at most 1.63 times what it does at a third or two thirds of the way.
    constexpr double stray_factor = 2;
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        HermitePath path = all.paths[i];
        const auto local_at = [&](double u) {
            AffineMap map = motion.map_at(path.time_at(u));
            Corners rows = map.inverse();
            const Vec3 offset = path.at(u) - map.origin;
            return Vec3{dot(rows[0], offset), dot(rows[1], offset), dot(rows[2], offset)};
        };
        const auto per_metre_at = [&](double u) {
            Corners rows = motion.map_at(path.time_at(u)).inverse();
            return Vec3{length(rows[0]), length(rows[1]), length(rows[2])};
        };
        const Vec3 from = local_at(0);
        const Vec3 to = local_at(1);
        const Vec3 stray =
            max(abs(local_at(1.0 / 3) - lerp(from, to, 1.0 / 3)), abs(local_at(2.0 / 3) - lerp(from, to, 2.0 / 3)));
        const double margin = 1.01 * all.paths.radius[i] + 2 * max_skin_at(path.start);
        all.from.set(i, from);
        all.to.set(i, to);
        all.reach.set(i, stray * stray_factor + max(per_metre_at(0), per_metre_at(1)) * margin);
    }
}

MOTE_KERNEL void find_contact_points(MeshMotion motion, ContactPointBatch& all) {
    // One small step ahead gives turning, stretching and their cross terms together.
    constexpr double step = 1e-6;
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        AffineFace here = all.triangles.face_at(i, motion, all.time[i]);
        AffineFace next = all.triangles.face_at(i, motion, all.time[i] + step);
        const Vec3 position = all.position[i];
        const Vec3 face_velocity = here.velocity_under(position);
        const Vec3 change = next.velocity_under(position + all.velocity[i] * step) - face_velocity;
        const double side = std::copysign(1.0, here.height_of(position));
        all.normal.set(i, here.normal() * side);
        all.face_velocity.set(i, face_velocity);
        all.curvature_acceleration[i] =
            side / step *
            (dot(next.normal(), change) - dot(next.normal() - here.normal(), all.velocity[i] - face_velocity));
        all.is_behind[i] = truth_of(side < 0);
    }
}

}  // namespace

void BatchTriangles::set(std::size_t i, const MeshMotion& motion, std::uint32_t triangle) {
    const TriangleBvh& tree = *motion.tree;
    if (!tree.deforms()) return corners.set(i, tree.triangles()[triangle].corners);
    corners.set(i, tree.corners(triangle, motion.first_fraction));
    const auto [a, b, c] = tree.shift(triangle);
    velocities.set(i, {a * motion.fraction_rate, b * motion.fraction_rate, c * motion.fraction_rate});
}

void TriangleSlideBatch::solve_all(const MeshMotion& motion, double friction) {
    slide_on_triangles(motion, friction, *this);
}
void SweptBoxBatch::solve_all(const MeshMotion& motion) { find_swept_boxes(motion, *this); }
void ContactPointBatch::solve_all(const MeshMotion& motion) { find_contact_points(motion, *this); }

}  // namespace mote
