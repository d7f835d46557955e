#include "render/metaballs/ray_march.hpp"

#include "core/kernel.hpp"

namespace mote {
namespace {

constexpr float miss = std::numeric_limits<float>::infinity();

/// A ball as a ray sees it: at distance t along the ray, u = closest + (t − along)² × sharpness.
struct BallOnRay {
    float along, closest, sharpness;
};

struct Search {
    Falloff falloff;
    float threshold;
    std::span<const BallOnRay> balls;
    float resolution;  // The shortest stretch worth cutting.
    bool any;
};

/// Eight stretches of the ray, side by side.
struct Stretches {
    float start, width;
    float at_start;
    Float8 at_ends;
    unsigned pending;  // Those that may hold the surface and have not been entered.

    Stretches() = default;
    Stretches(const Search& search, float from, float length, float value)
        : start(from), width(length / 8), at_start(value), at_ends{} {
        const Float8 ends = start + (lane_numbers() + 1) * width;
        Float8 bound{};
        for (const BallOnRay& ball : search.balls) {
            const Float8 past = ends - ball.along;
            const Float8 gap = max(max(-past, past - width), Float8{});
            at_ends += search.falloff(ball.closest + past * past * ball.sharpness);
            bound += search.falloff(ball.closest + gap * gap * ball.sharpness);
        }
        pending = lane_bits(bound >= search.threshold);
    }
};

float first_crossing(const Search& search, float length, float at_origin) {
    std::array<Stretches, 8> levels;
    std::size_t depth = 0;
    levels[depth++] = {search, 0, length, at_origin};
    while (depth > 0) {
        Stretches& level = levels[depth - 1];
        if (search.any && lane_bits(level.at_ends >= search.threshold) != 0) return level.start;
        if (level.pending == 0) {
            --depth;
            continue;
        }
        const int lane = take_lane(level.pending);
        const float start = level.start + static_cast<float>(lane) * level.width;
        const float before = lane > 0 ? level.at_ends[lane - 1] : level.at_start;
        const float after = level.at_ends[lane];
        if (before >= search.threshold) return start;
        if (level.width > search.resolution && depth < levels.size()) {
            levels[depth++] = {search, start, level.width, before};
        } else if (after >= search.threshold) {
            return start + level.width * (search.threshold - before) / (after - before);
        }
    }
    return miss;
}

struct PacketOnRay {
    Float8 along, closest, sharpness;
    unsigned lanes;
};

/// Room for all the packets and all their balls.
struct Scratch {
    Buffer<PacketOnRay> packets;
    Buffer<BallOnRay> balls;
};

MOTE_KERNEL float march_packets(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray,
                                float length, bool any, Scratch& scratch) {
    const Falloff falloff = balls.falloff();
    const Vec3x8 origin = broadcast(ray.origin.as<float>());
    const Vec3x8 direction = broadcast(ray.direction.as<float>());
    std::size_t met = 0;
    Float8 bound{};
    for (const NearPacket& near : packets) {
        const Float8 sharpness = balls.packet(near.packet).sharpness;
        const Vec3x8 offset = balls.positions_at(near.packet, ray.time) - origin;
        const Float8 along = dot(offset, direction);
        const Vec3x8 across = offset - direction * along;
        const Float8 closest = dot(across, across) * sharpness;
        const Float8 gap = max(max(-along, along - length), Float8{});
        const Float8 strongest = falloff(closest + gap * gap * sharpness);
        // Without a branch, which would be mispredicted: a packet that adds nothing is overwritten.
        const unsigned lanes = lane_bits(strongest > 0) & near.lanes;
        scratch.packets[met] = {along, closest, sharpness, lanes};
        met += lanes != 0 ? 1 : 0;
        bound += strongest;
    }
    if (sum(bound) < balls.threshold()) return miss;

    std::size_t count = 0;
    float sharpest = 0;
    Float8 at_origin{};
    for (auto [along, closest, sharpness, lanes] : std::span(scratch.packets).first(met)) {
        at_origin += falloff(closest + along * along * sharpness);
        while (lanes != 0) {
            const int lane = take_lane(lanes);
            scratch.balls[count++] = {along[lane], closest[lane], sharpness[lane]};
            sharpest = greater(sharpest, sharpness[lane]);
        }
    }
    // A chord of r/16 that is missed grazes the surface less than r/2000 deep.
    const float resolution = 1 / (16 * std::sqrt(sharpest * greater(1.0F, balls.threshold())));
    return first_crossing({falloff, balls.threshold(), {scratch.balls.data(), count}, resolution, any}, length,
                          sum(at_origin));
}

struct FieldSums {
    float value;
    Vec3f gradient, color;
};

MOTE_KERNEL FieldSums sum_field(const Balls& balls, std::span<const NearPacket> packets, const Vec3f& point,
                                float time) {
    const Falloff falloff = balls.falloff();
    const Vec3x8 at = broadcast(point);
    Float8 value{};
    Vec3x8 gradient{};
    Vec3x8 color{};
    for (const NearPacket& near : packets) {
        const Float8 sharpness = balls.packet(near.packet).sharpness;
        const Vec3x8 offset = at - balls.positions_at(near.packet, time);
        const Falloff::Derivatives ball = falloff.with_derivatives(dot(offset, offset) * sharpness);
        value += ball.value;
        gradient = gradient + offset * (ball.first * sharpness);
        color = color + balls.colors(near.packet) * ball.value;
    }
    return {sum(value), 2 * sum(gradient), sum(color)};
}

}  // namespace

double march(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray, double length, bool any) {
    thread_local Scratch scratch;
    if (scratch.packets.size() < packets.size()) {
        scratch.packets.resize(packets.size());
        scratch.balls.resize(8 * packets.size());
    }
    return march_packets(balls, packets, ray, static_cast<float>(length), any, scratch);
}

SurfacePoint metaball_surface_at(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray,
                                 double distance) {
    const Vec3 position = ray.at(distance);
    const FieldSums field = sum_field(balls, packets, position.as<float>(), ray.time);
    const double slope = length(field.gradient.as<double>());
    if (!(slope > 0 && field.value > 0) || distance == 0) return {-ray.direction, position};  // The camera is inside.

    // Out to where the field is 3% under the threshold, and past the rounding of a float position.
    const Vec3 normal = field.gradient.as<double>() / -slope;
    const double excess = lesser<double>(field.value - 0.97 * balls.threshold(), 0.2 * balls.threshold());
    const double clearance =
        lesser(greater(excess, 0.0) / slope, 0.1 * balls.largest_radius()) + 3e-7 * max_component(abs(position));
    return {normal, position + normal * clearance, (field.color / field.value).as<double>()};
}

}  // namespace mote
