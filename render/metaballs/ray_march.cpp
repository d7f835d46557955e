#include "render/metaballs/ray_march.hpp"

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

constexpr float miss = std::numeric_limits<float>::infinity();

/// A ball relative to a ray: at distance t, the kernel's argument is u = closest + (t − along)² ×
/// inverse_radius_squared.
struct BallOnRay {
    float along, closest, inverse_radius_squared;
};

struct RootSearch {
    MetaballFalloff falloff;
    float threshold;
    std::span<const BallOnRay> balls;
    float resolution;  // Intervals shorter than this are not subdivided.
    MarchTarget target;

    bool is_across(float value) const { return (value >= threshold) != (target == MarchTarget::exit); }
};

/// Eight consecutive intervals of the ray, one in each SIMD lane.
struct RayIntervals {
    float start, width;
    float at_start;
    Float8 at_ends;
    unsigned pending;  // A bit for each interval that may hold the surface and has not been searched.

    RayIntervals() = default;
    RayIntervals(const RootSearch& search, float from, float length, float value)
        : start(from), width(length / 8), at_start(value), at_ends{} {
        const Float8 ends = start + (lane_indices() + 1) * width;
        Float8 bound{};
        for (const BallOnRay& ball : search.balls) {
            const Float8 past = ends - ball.along;
            // The interval's point nearest to the ball bounds the field from above, and its farthest point from below.
            const Float8 gap = search.target == MarchTarget::exit ? max(abs(past), abs(past - width))
                                                                  : max(max(-past, past - width), Float8{});
            at_ends += search.falloff(ball.closest + past * past * ball.inverse_radius_squared);
            bound += search.falloff(ball.closest + gap * gap * ball.inverse_radius_squared);
        }
        pending = movemask(bound >= search.threshold) ^ (search.target == MarchTarget::exit ? 0xFFU : 0U);
    }
};

float first_crossing(const RootSearch& search, float length, float at_origin) {
    std::array<RayIntervals, 8> levels;
    std::size_t depth = 0;
    levels[depth++] = {search, 0, length, at_origin};
    while (depth > 0) {
        RayIntervals& level = levels[depth - 1];
        if (search.target == MarchTarget::any && movemask(level.at_ends >= search.threshold) != 0) return level.start;
        if (level.pending == 0) {
            --depth;
            continue;
        }
        const int lane = pop_lowest_lane(level.pending);
        const float start = level.start + static_cast<float>(lane) * level.width;
        const float before = lane > 0 ? level.at_ends[lane - 1] : level.at_start;
        const float after = level.at_ends[lane];
        if (search.is_across(before)) return start;
        if (level.width > search.resolution && depth < levels.size()) {
            levels[depth++] = {search, start, level.width, before};
        } else if (search.is_across(after)) {
            return start + level.width * (search.threshold - before) / (after - before);
        }
    }
    return miss;
}

struct PacketOnRay {
    Float8 along, closest, inverse_radius_squared;
    unsigned lanes;
};

/// Scratch space for all of a march's packets and their balls.
struct MarchScratch {
    Buffer<PacketOnRay> packets;
    Buffer<BallOnRay> balls;
};

MOTE_KERNEL float march_packets(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray,
                                float length, MarchTarget target, MarchScratch& scratch) {
    const MetaballFalloff falloff = balls.falloff();
    const Vec3x8 origin = broadcast(ray.origin.as<float>());
    const Vec3x8 direction = broadcast(ray.direction.as<float>());
    std::size_t packet_count = 0;
    Float8 bound{};
    Float8 lower_bound{};
    for (const PacketRef& near : packets) {
        const Float8 inverse_radius_squared = balls.packet(near.packet).inverse_radius_squared;
        const Vec3x8 offset = balls.positions_at(near.packet, ray.time) - origin;
        const Float8 along = dot(offset, direction);
        const Vec3x8 across = offset - direction * along;
        const Float8 closest = balls.packet(near.packet).argument(across);
        const Float8 gap = max(max(-along, along - length), Float8{});
        const Float8 strongest = falloff(closest + gap * gap * inverse_radius_squared);
        // A packet that adds nothing is overwritten by the next, which avoids a branch that would be mispredicted.
        const unsigned lanes = movemask(strongest > 0) & near.lanes;
        scratch.packets[packet_count] = {along, closest, inverse_radius_squared, lanes};
        packet_count += lanes != 0 ? 1 : 0;
        bound += strongest;
        if (target == MarchTarget::entry) continue;
        const Float8 farthest = max(abs(along), abs(along - length));
        lower_bound += falloff(closest + farthest * farthest * inverse_radius_squared);
    }
    if (sum(lower_bound) >= balls.threshold()) return target == MarchTarget::exit ? miss : 0;
    if (sum(bound) < balls.threshold()) return target == MarchTarget::exit ? 0 : miss;

    std::size_t count = 0;
    float max_inverse_radius_squared = 0;
    Float8 at_origin{};
    for (auto [along, closest, inverse_radius_squared, lanes] : std::span(scratch.packets).first(packet_count)) {
        at_origin += falloff(closest + along * along * inverse_radius_squared);
        while (lanes != 0) {
            const int lane = pop_lowest_lane(lanes);
            scratch.balls[count++] = {along[lane], closest[lane], inverse_radius_squared[lane]};
            max_inverse_radius_squared = max(max_inverse_radius_squared, inverse_radius_squared[lane]);
        }
    }
    // A chord of r/16 that is missed grazes the surface less than r/2000 deep.
    const float resolution = 1 / (16 * std::sqrt(max_inverse_radius_squared * max(1.0F, balls.threshold())));
    return first_crossing({falloff, balls.threshold(), {scratch.balls.data(), count}, resolution, target}, length,
                          sum(at_origin));
}

}  // namespace

double march_metaballs(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray, double length,
                       MarchTarget target) {
    thread_local MarchScratch scratch;
    if (scratch.packets.size() < packets.size()) {
        scratch.packets.resize(packets.size());
        scratch.balls.resize(8 * packets.size());
    }
    return march_packets(balls, packets, ray, static_cast<float>(length), target, scratch);
}

SurfacePoint metaball_surface_at(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray,
                                 double distance, bool is_backface) {
    const Vec3 position = ray.at(distance);
    const FieldSample field = field_at(balls, packets, position.as<float>(), ray.time);
    const double slope = length(field.gradient.as<double>());
    if (!(slope > 0 && field.value > 0) || (distance == 0 && !is_backface))
        return {-ray.direction, position, position};  // The camera is inside.

    // New rays start where the field is 3% off the threshold, and beyond the rounding error of a float position.
    const Vec3 outward = field.gradient.as<double>() / -slope;
    const auto offset_from_surface = [&](double side) {
        const double excess =
            min(side * (field.value - balls.threshold()) + 0.03 * balls.threshold(), 0.2 * balls.threshold());
        return position + outward * (side * (min(max(excess, 0.0) / slope, 0.1 * balls.largest_radius()) +
                                             3e-7 * max_component(abs(position))));
    };
    const double side = is_backface ? -1 : 1;
    return {outward * side, offset_from_surface(side), offset_from_surface(-side),
            is_backface,    field.color.as<double>(),  field.velocity.as<double>()};
}

}  // namespace mote
