#include "render/metaballs/metaball_surface.hpp"

#include "core/runtime/parallel.hpp"
#include "render/metaballs/ray_march.hpp"

namespace mote {
namespace {

constexpr std::size_t few_balls = 24;
constexpr std::size_t many_balls = 128;
constexpr int max_octree_depth = 40;

/// Returns true if subdividing an octree cell would cost more than it saves.
bool is_fine_enough(const FieldBounds& field, double side) {
    const double radius = 1 / std::sqrt(field.max_inverse_radius_squared);
    // However few the balls, a ray must start near enough to them for single precision.
    return side <= max<double>(radius * (field.balls <= few_balls ? 64 : (field.balls <= many_balls ? 3 : 1.2)),
                               field.min_travel);
}

}  // namespace

struct MetaballSurface::Traversal {
    const TimedRay& ray;
    Vec3 inverse_direction;
    MarchTarget target;
    Intersection& nearest;
};

MetaballSurface::Cube MetaballSurface::Cube::child(unsigned index) const {
    const auto shift = [&](unsigned bit) { return (index & bit) != 0 ? half_side / 2 : -half_side / 2; };
    return {centre + Vec3{shift(1), shift(2), shift(4)}, half_side / 2};
}

MetaballSurface::MetaballSurface(MetaballSet balls) : balls_(std::move(balls)) {
    if (balls_.bounds().is_empty()) return;
    cube_ = {balls_.bounds().centre(), max_component(balls_.bounds().size()) / 2};
    root_ = build(cube_, std::make_shared<const PacketList>(balls_.all_packets()), 0);
}

std::unique_ptr<MetaballSurface::OctreeNode> MetaballSurface::build(const Cube& cube,
                                                                    const std::shared_ptr<const PacketList>& candidates,
                                                                    int depth) const {
    const Bounds box = Bounds::around(cube.centre, Vec3::all(cube.half_side));
    FieldBounds field = balls_.bound_field(box, *candidates);
    if (field.upper_bound < balls_.threshold()) return nullptr;

    // An unlimited kernel keeps every ball in every cell, and one list serves them all.
    const bool is_same = balls_.settings().is_unlimited();
    const auto packets = is_same ? candidates : std::make_shared<const PacketList>(std::move(field.packets));
    auto cell = std::make_unique<OctreeNode>();
    const bool is_below_rounding = cube.half_side < 1e-6 * max_component(abs(cube.centre));
    if (field.lower_bound >= balls_.threshold() || is_fine_enough(field, 2 * cube.half_side) || is_below_rounding ||
        depth == max_octree_depth) {
        cell->packets = packets;
        cell->is_inside = field.lower_bound >= balls_.threshold();
        return cell;
    }
    const auto build_child = [&](std::size_t i) {
        cell->children[i] = build(cube.child(static_cast<unsigned>(i)), packets, depth + 1);
    };
    if (packets->size() > 64) {
        parallel_for(8, build_child);
    } else {
        for (std::size_t i = 0; i < 8; ++i) build_child(i);
    }
    return cell;
}

bool MetaballSurface::traverse(const OctreeNode& cell, const Cube& cube, double from, double to,
                               Traversal& traversal) const {
    const TimedRay& ray = traversal.ray;
    if (cell.is_inside && traversal.target == MarchTarget::exit) return false;
    if (cell.packets) {
        const double distance =
            cell.is_inside ? from
                           : from + march_metaballs(balls_, *cell.packets, {{ray.at(from), ray.direction}, ray.time},
                                                    to - from, traversal.target);
        if (distance == infinity) return false;
        traversal.nearest = {distance, cell.packets.get()};
        return true;
    }

    // The children are visited in the order in which the ray crosses the three middle planes.
    Vec3 to_middle = (cube.centre - ray.origin) * traversal.inverse_direction;
    unsigned child = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const bool has_passed = to_middle[axis] <= from;
        if (has_passed == (traversal.inverse_direction[axis] > 0)) child |= 1U << axis;
        if (has_passed) to_middle[axis] = infinity;
    }
    while (true) {
        const int axis = largest_axis(-to_middle);
        const double next = min(to_middle[axis], to);
        if (cell.children[child] && traverse(*cell.children[child], cube.child(child), from, next, traversal))
            return true;
        if (next >= to) return false;
        from = next;
        to_middle[axis] = infinity;
        child ^= 1U << axis;
    }
}

bool MetaballSurface::trace(const TimedRay& ray, bool any, Intersection& nearest) const {
    if (!root_) return false;
    const MarchTarget from_outside = any ? MarchTarget::any : MarchTarget::entry;
    Traversal traversal{ray, safe_reciprocal(ray.direction), ray.is_inside(this) ? MarchTarget::exit : from_outside,
                        nearest};
    const Vec3 a = (balls_.bounds().low - ray.origin) * traversal.inverse_direction;
    const Vec3 b = (balls_.bounds().high - ray.origin) * traversal.inverse_direction;
    const double from = max(0.0, max_component(min(a, b)));
    const double to = min(nearest.distance, min_component(max(a, b)));
    return from < to && traverse(*root_, cube_, from, to, traversal);
}

bool MetaballSurface::intersect(const TimedRay& ray, Intersection& nearest) const { return trace(ray, false, nearest); }

bool MetaballSurface::intersect_any(const TimedRay& ray, double distance) const {
    Intersection hit{distance};
    return trace(ray, true, hit);
}

SurfacePoint MetaballSurface::surface_at(const TimedRay& ray, const Intersection& hit) const {
    return metaball_surface_at(balls_, *static_cast<const PacketList*>(hit.part), ray, hit.distance,
                               ray.is_inside(this));
}

std::size_t MetaballSurface::patch_count() const {
    return balls_.settings().is_unlimited() ? 0 : 8 * balls_.packet_count();
}

EmitterPatch MetaballSurface::patch(std::size_t index) const {
    const int lane = static_cast<int>(index % 8);
    const MetaballPacket& packet = balls_.packet(index / 8);
    const Vec3f position = packet.position.lane(lane);
    if (position == MetaballPacket::empty_packet().position.lane(0)) return {};
    const double radius = 1 / std::sqrt(packet.inverse_radius_squared[lane]);
    return {
        position.as<double>(),
        radius * balls_.settings().falloff_support() + length(balls_.velocity(index / 8, lane)) * balls_.half_shutter(),
        4 * pi * square(radius), balls_.color(index / 8, lane).as<double>()};
}

std::size_t MetaballSurface::patch_at(const TimedRay& ray, const Intersection& hit) const {
    const Vec3x8 point = broadcast(ray.at(hit.distance).as<float>());
    float least = std::numeric_limits<float>::max();
    std::size_t strongest = 0;
    for (const PacketRef& near : *static_cast<const PacketList*>(hit.part)) {
        const Vec3x8 offset = balls_.positions_at(near.packet, ray.time) - point;
        const Float8 argument = balls_.packet(near.packet).argument(offset);
        for (std::size_t lane = 0; lane < 8; ++lane) {
            if (argument[lane] < least) strongest = std::size_t{8} * near.packet + lane;
            least = min(argument[lane], least);
        }
    }
    return strongest;
}

}  // namespace mote
