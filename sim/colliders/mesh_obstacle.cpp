#include "sim/colliders/mesh_obstacle.hpp"

#include "core/kernel.hpp"

namespace mote {
namespace {

/// Triangles overlap by this share of the skin, which seals shared edges against rounding. It must
/// stay well below 1, or a particle sliding off a cliff would catch on the cliff's face.
constexpr double seam_share = 1e-2;

MOTE_KERNEL void flag_in_bounds(const Paths& paths, Bounds bounds, LaneFlags& flags) {
    const Paths local = paths;
    MOTE_INDEPENDENT
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        const auto [start, control, end] = local.hull(i);
        flags[i] = bounds.overlaps({min(start, min(control, end)), max(start, max(control, end))}) ? 1 : 0;
    }
}

/// Where an arc that nears a triangle's plane from above, between `from` and `to`, is stopped.
///
/// What makes it a hit is that the arc crosses the triangle itself, or bottoms out in the skin over
/// it. The particle is then stopped earlier, where it entered the skin.
double stop_from_above(const Triangle& triangle, const Arc& arc, const Height& height, double from, double to,
                       double skin) {
    const double level = lesser(height.at(from), skin);
    const double lowest = height.at(to);
    if (lowest > 0 && lowest >= level - skin * rounding_share) return never;
    const double deepest = lowest > 0 ? to : height.descent_to(0, from, to);
    return triangle.covers(arc.at(deepest), skin * seam_share) ? height.descent_to(level, from, deepest) : never;
}

}  // namespace

MeshObstacle::MeshObstacle(const Shell& shell, const Surface& surface)
    : Obstacle(surface),
      tree_(shell.tree),
      reach_(2 * widest_skin_at(max(abs(tree_->bounds().low), abs(tree_->bounds().high)))) {}

std::span<const std::uint32_t> MeshObstacle::candidates(const Arc& arc) const {
    thread_local std::vector<std::uint32_t> found;
    tree_->near_segment(arc.start, arc.end, arc.bulge() + Vec3::all(reach_), found);
    return found;
}

void MeshObstacle::flag(const Paths& paths, LaneFlags& flags) const {
    LaneFlags in_bounds{};
    flag_in_bounds(paths, tree_->bounds().padded(reach_), in_bounds);
    for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
        if (flags[i] == 0 && !candidates(paths.hull(i)).empty()) flags[i] = 1;
    });
}

void MeshObstacle::sweep(const Arc& arc, std::span<const Face> ignored, Hit& hit) const {
    for (const std::uint32_t index : candidates(arc)) {
        const Triangle& triangle = tree_->triangles()[index];
        const Height height{triangle.height_of(arc.start), triangle.height_of(arc.control),
                            triangle.height_of(arc.end)};
        const double skin = skin_at(arc.start, triangle.normal);

        // An arc can pass the plane beside the triangle and come back through it, so its rising
        // and falling parts are tried each by itself.
        const auto try_part = [&](double from, double to) {
            const double first = height.at(from);
            const double last = height.at(to);
            if (first == last || (first > 0 && last > first) || (first < 0 && last < first)) return;
            const bool from_behind = last > first;
            const Face face{this, 2 * index + (from_behind ? 1 : 0)};
            const double u = stop_from_above(triangle, arc, from_behind ? -height : height, from, to, skin);
            if (u < hit.u && std::ranges::find(ignored, face) == ignored.end()) hit = {u, face};
        };
        const double turn = height.turning_point();
        try_part(0, turn);
        if (turn < 1) try_part(turn, 1);
    }
}

Touch MeshObstacle::touch(std::uint32_t face, const Vec3& /*position*/, const Vec3& /*velocity*/) const {
    return Touch::flat(face % 2 == 0 ? triangle_of(face).normal : -triangle_of(face).normal);
}

double MeshObstacle::leaves(std::uint32_t face, const Arc& arc) const {
    const Triangle& triangle = triangle_of(face);
    double first = never;
    for (std::size_t edge = 0; edge < 3; ++edge) {
        const HalfSpace inner{triangle.corners[edge], normalized(triangle.inward(edge))};
        const Height depth{inner.height_of(arc.start), inner.height_of(arc.control), inner.height_of(arc.end)};
        // A skin beyond the edge, so that the particle clears the face that falls away there.
        first = lesser(first, depth.first_fall(lesser(depth.start, 0.0) - skin_at(arc.start, inner.normal), 0));
    }
    return first;
}

bool MeshObstacle::is_enclosed(const Vec3& position, const Vec3& direction) const {
    return tree_->crosses_oddly({position + direction * reach_, direction});
}

// A particle belongs to the side that it moves toward. One that moves toward neither goes outside
// a closed mesh, and onto the side of an open one that will carry it.
double MeshObstacle::side_at_birth(const Newborn& particle, const Vec3& normal) const {
    const double leaving = dot(particle.velocity, normal);
    if (std::abs(leaving) > 1e-6 * length(particle.velocity)) return std::copysign(1.0, leaving);
    const bool front_is_inside = is_enclosed(particle.position, normal);
    if (front_is_inside != is_enclosed(particle.position, -normal)) return front_is_inside ? -1 : 1;
    return dot(particle.acceleration, normal) > 0 ? -1 : 1;
}

bool MeshObstacle::admit(Newborn& particle, int /*attempt*/) const {
    for (const std::uint32_t index : candidates(Arc::straight(particle.position, particle.position))) {
        const Triangle& triangle = tree_->triangles()[index];
        const double height = triangle.height_of(particle.position);
        const double skin = skin_at(particle.position, triangle.normal);
        if (std::abs(height) < skin / 2 && triangle.covers(particle.position, skin / 2)) {
            particle.position += (side_at_birth(particle, triangle.normal) * skin - height) * triangle.normal;
            return true;
        }
    }
    return false;
}

void add_obstacles(const Shell& shell, bool /*is_container*/, const Surface& surface, Obstacles& obstacles) {
    obstacles.push_back(std::make_unique<MeshObstacle>(shell, surface));
}

}  // namespace mote
