#include "volumes/metaball_set.hpp"

#include <bit>

#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"
#include "volumes/liquid_balls.hpp"

namespace mote {
namespace {

/// Smaller balls are ignored, since the square of their 1 / r² would overflow a float.
constexpr float smallest_radius = 1e-9F;

struct FieldBoundsInput {
    const MetaballPacket* packets;
    const Vec3x8* velocities;  // This is null if the set stores no velocities.
    float half_shutter;
    MetaballFalloff falloff;
    Vec3f centre, half_size;
};

/// Bounds the field in a box, and writes the candidates that reach it to `kept`, which must have room for all. Returns
/// how many it wrote.
MOTE_KERNEL std::size_t bound_field_in_box(const FieldBoundsInput& input, std::span<const PacketRef> candidates,
                                           PacketRef* kept, FieldBounds& field) {
    const MetaballFalloff falloff = input.falloff;
    const Vec3x8 centre = broadcast(input.centre);
    const Vec3x8 half_size = broadcast(input.half_size);
    Float8 lower_bound{};
    Float8 upper_bound{};
    Float8 max_inverse_radius_squared{};
    Float8 min_travel = broadcast(input.velocities != nullptr ? std::numeric_limits<float>::max() : 0);
    std::size_t count = 0;
    std::size_t balls = 0;
    for (const PacketRef& candidate : candidates) {
        const MetaballPacket& packet = input.packets[candidate.packet];
        const Vec3x8 travel = input.velocities != nullptr
                                  ? abs(input.velocities[candidate.packet] * broadcast(input.half_shutter))
                                  : Vec3x8{};
        const Vec3x8 offset = abs(packet.position - centre);
        const Vec3x8 nearest = max(offset - half_size - travel, Vec3x8{});
        const Float8 strongest = falloff(packet.argument(nearest));
        const Int8 reaches = strongest > 0;
        const unsigned lanes = movemask(reaches) & candidate.lanes;
        if (lanes == 0) continue;

        kept[count++] = {candidate.packet, lanes};
        balls += static_cast<std::size_t>(std::popcount(lanes));
        const Vec3x8 farthest = offset + half_size + travel;
        lower_bound += falloff(packet.argument(farthest));
        upper_bound += strongest;
        max_inverse_radius_squared =
            reaches ? max(max_inverse_radius_squared, packet.inverse_radius_squared) : max_inverse_radius_squared;
        min_travel = reaches ? min(min_travel, max(travel.x, max(travel.y, travel.z))) : min_travel;
    }
    field.lower_bound = sum(lower_bound);
    field.upper_bound = sum(upper_bound);
    field.balls = balls;
    field.min_travel = min_travel[0];
    for (int lane = 0; lane < 8; ++lane) {
        field.max_inverse_radius_squared = max(field.max_inverse_radius_squared, max_inverse_radius_squared[lane]);
        field.min_travel = min(field.min_travel, min_travel[lane]);
    }
    return count;
}

Buffer<FittedBall> sorted_spatially(const Buffer<FittedBall>& balls) {
    Buffer<IndexedPoint> order = parallel_map(balls.size(), [&](std::size_t i) {
        return IndexedPoint{balls[i].point.position, static_cast<std::uint32_t>(i)};
    });
    sort_spatially(order, SplitMethod::shared);
    return parallel_map(balls.size(), [&](std::size_t i) { return balls[order[i].index]; });
}

/// Gives packed balls the sizes and strengths of a liquid's.
void apply_fit(std::span<const FittedBall> balls, std::span<MetaballPacket> packets) {
    parallel_chunks(balls.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            packets[i / 8].inverse_radius_squared[i % 8] = 1 / square(balls[i].radius);
            packets[i / 8].bias[i % 8] = balls[i].bias;
        }
    });
}

}  // namespace

MOTE_KERNEL FieldSample field_at(const MetaballSet& balls, std::span<const PacketRef> packets, const Vec3f& point,
                                 float time) {
    const MetaballFalloff falloff = balls.falloff();
    const Vec3x8 at = broadcast(point);
    Float8 value{};
    Vec3x8 gradient{};
    Vec3x8 color{};
    Vec3x8 velocity{};
    for (const PacketRef& near : packets) {
        const Float8 inverse_radius_squared = balls.packet(near.packet).inverse_radius_squared;
        const Vec3x8 offset = at - balls.positions_at(near.packet, time);
        const MetaballFalloff::Derivatives ball = falloff.with_derivatives(balls.packet(near.packet).argument(offset));
        value += ball.value;
        gradient = gradient + offset * (ball.first * inverse_radius_squared);
        color = color + balls.colors(near.packet) * ball.value;
        velocity = velocity + balls.velocities(near.packet) * ball.value;
    }
    const float total = sum(value);
    const float share = total > 0 ? 1 / total : 0;
    return {total, 2 * sum(gradient), sum(color) * share, sum(velocity) * share};
}

MetaballSet::MetaballSet(const Frame& frame, const EmitterSet& emitters, const MetaballSettings& settings,
                         const Options& options)
    : MetaballSet(frame,
                  parallel_map_if(
                      frame.count,
                      [&](std::size_t i) { return frame.is_from(emitters, i) && frame.radius[i] >= smallest_radius; },
                      [&](std::size_t i) {
                          return IndexedPoint{frame.position[i], static_cast<std::uint32_t>(i)};
                      }),
                  settings, options) {}

MetaballSet::MetaballSet(const Frame& frame, Buffer<IndexedPoint> order, const MetaballSettings& settings,
                         const Options& options)
    : settings_(settings),
      falloff_(settings),
      half_shutter_(static_cast<float>(options.half_shutter)),
      min_radius_(static_cast<float>(options.min_radius)) {
    Buffer<FittedBall> fitted;
    if (settings.kernel == KernelType::liquid) {
        fitted = sorted_spatially(fit_liquid_balls(frame, order, settings.support_radii(), options.walls));
        order = parallel_map(fitted.size(), [&](std::size_t i) { return fitted[i].point; });
    }
    compute_bounds(frame, order);
    if (fitted.empty()) sort_spatially(order, SplitMethod::shared);

    packets_.resize(chunk_count(order.size(), 8));
    velocities_.resize(half_shutter_ > 0 || options.velocities ? packets_.size() : 0);
    colors_.resize(options.colors ? packets_.size() : 0);
    weights_.resize(options.as_density ? 8 * packets_.size() : 0);
    parallel_chunks(packets_.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            MetaballPacket& packet = packets_[index] = MetaballPacket::empty_packet();
            Vec3x8 velocity{};
            Vec3x8 color{};
            int lane = 0;
            for (std::size_t i = 8 * index; i < std::min(order.size(), 8 * index + 8); ++i, ++lane) {
                const std::uint32_t particle = order[i].index;
                const float radius = max(frame.radius[particle], min_radius_);
                packet.position.set_lane(lane, order[i].position);
                packet.inverse_radius_squared[lane] = 1 / square(radius);
                if (!weights_.empty()) {
                    const float shrinkage = frame.radius[particle] / radius;
                    weights_[i] = frame.opacity[particle] * shrinkage * square(shrinkage);
                }
                if (!velocities_.empty()) velocity.set_lane(lane, frame.velocity[particle]);
                if (!colors_.empty()) color.set_lane(lane, frame.color[particle]);
            }
            if (!velocities_.empty()) velocities_[index] = velocity;
            if (!colors_.empty()) colors_[index] = color;
        }
    });
    apply_fit(fitted, packets_);
    if (options.can_recolor) order_ = std::move(order);
}

void MetaballSet::recolor(std::span<const StridedView> components) {
    colors_.resize(packets_.size());
    parallel_chunks(packets_.size(), 1024, [&](std::size_t begin, std::size_t end) {
        std::fill(&colors_[begin], &colors_[end - 1] + 1, Vec3x8{});
        for (std::size_t i = 8 * begin; i < std::min(order_.size(), 8 * end); ++i) {
            Vec3f value{};
            for (std::size_t k = 0; k < components.size(); ++k) {
                // One value that is not finite would spoil every sum that its packet is in.
                const auto number = components[k].at<float>(order_[i].index);
                value[static_cast<int>(k)] = std::isfinite(number) ? number : 0;
            }
            colors_[i / 8].set_lane(static_cast<int>(i % 8), value);
        }
    });
}

void MetaballSet::compute_bounds(const Frame& frame, std::span<const IndexedPoint> order) {
    const double reach = settings_.is_unlimited() ? 0 : settings_.support_radii();
    struct ChunkStats {
        Bounds bounds;
        double largest_radius = 0, squared_radii = 0;
    };
    const auto extent_of = [&](std::size_t begin, std::size_t end) {
        ChunkStats extent;
        for (const auto& [position, particle] : order.subspan(begin, end - begin)) {
            const double radius = max(frame.radius[particle], min_radius_);
            const Vec3 travel = half_shutter_ > 0 ? abs(frame.velocity[particle] * half_shutter_).as<double>() : Vec3{};
            extent.bounds.add(Bounds::around(position.as<double>(), travel + Vec3::all(reach * radius)));
            extent.largest_radius = max(extent.largest_radius, radius);
            extent.squared_radii += square(radius);
        }
        return extent;
    };
    double squared_radii = 0;
    for (const ChunkStats& extent : parallel_map_chunks(order.size(), parallel_grain_size, extent_of)) {
        bounds_.add(extent.bounds);
        largest_radius_ = max(largest_radius_, extent.largest_radius);
        squared_radii += extent.squared_radii;
    }
    // Farther than this from every ball, all of them together stay under the threshold.
    if (settings_.is_unlimited()) bounds_ = bounds_.padded(1.001 * std::sqrt(squared_radii / settings_.threshold));
}

PacketList MetaballSet::all_packets() const {
    PacketList all(packets_.size());
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        all[index] = {index, movemask(packets_[index].position.x != MetaballPacket::empty_packet().position.x)};
    }
    return all;
}

FieldBounds MetaballSet::bound_field(const Bounds& box, std::span<const PacketRef> candidates) const {
    // The extra term covers the rounding to float.
    const Vec3 half_size = box.size() / 2 + (abs(box.low) + abs(box.high)) * 2e-7;
    const FieldBoundsInput input{packets_.data(),
                                 velocities_.empty() ? nullptr : velocities_.data(),
                                 half_shutter_,
                                 falloff_,
                                 box.centre().as<float>(),
                                 half_size.as<float>()};
    thread_local Buffer<PacketRef> kept;
    if (kept.size() < candidates.size()) kept.resize(candidates.size());
    FieldBounds field;
    const std::size_t count = bound_field_in_box(input, candidates, kept.data(), field);
    field.packets.assign(kept.data(), kept.data() + count);
    return field;
}

}  // namespace mote
