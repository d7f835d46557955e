#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/bounds.hpp"
#include "core/geometry/collision_body.hpp"
#include "core/geometry/spatial_order.hpp"
#include "core/particles/frame.hpp"
#include "volumes/metaball_falloff.hpp"

namespace mote {

/// Eight neighbouring metaballs, one in each SIMD lane.
struct MetaballPacket {
    Vec3x8 position;
    Float8 inverse_radius_squared;  ///< 1 / r²
    Float8 bias{};  ///< It is added to the kernel's argument, and so weakens a ball. Only a liquid's have any.

    /// Returns the kernel's argument at an offset from each ball.
    Float8 argument(const Vec3x8& offset) const { return dot(offset, offset) * inverse_radius_squared + bias; }

    /// Returns a packet whose balls are all so far away that they add nothing to any field.
    static MetaballPacket empty_packet() { return {broadcast(Vec3f::all(1e15F)), broadcast(1.0F)}; }
};

/// A packet's index, and a bit mask of its lanes that reach into some region.
struct PacketRef {
    std::uint32_t packet;
    std::uint32_t lanes;
};
using PacketList = std::vector<PacketRef>;

/// Bounds on the field in a box over the whole shutter interval, with the balls that reach the box.
struct FieldBounds {
    PacketList packets;
    float lower_bound = 0;
    float upper_bound = 0;
    std::size_t balls = 0;
    float max_inverse_radius_squared = 0;  ///< The largest 1 / r² among those balls.
    /// The shortest distance that one of those balls moves in half the shutter.
    float min_travel = 0;
};

/// A frame's particles as metaballs, packed in an order that depends only on where they are. Every
/// sum over them follows that order, so no result depends on threads.
class MetaballSet {
public:
    /// Which of the particles' attributes the set stores, and how its balls differ from the particles.
    struct Options {
        bool colors = false;
        bool velocities = false;
        double half_shutter = 0;  ///< Half the shutter interval, in seconds. Above 0, the balls move.
        /// If true, the balls are smoke. Each adds its opacity × its kernel, with the kernel capped at 1.
        bool as_density = false;
        double min_radius = 0;  ///< A smaller ball is widened to this. As smoke, it is thinned to match.
        bool can_recolor = false;
        /// The solids that a liquid reaches into, so that no air shows between them.
        std::span<const CollisionBody* const> walls{};
    };

    MetaballSet(const Frame& frame, const EmitterSet& emitters, const MetaballSettings& settings,
                const Options& options);
    /// Takes the particles in `order`, which may be in any order.
    MetaballSet(const Frame& frame, Buffer<IndexedPoint> order, const MetaballSettings& settings,
                const Options& options);

    /// Replaces the balls' colours with up to three components of a column of their frame, so that those are blended
    /// in the same way. The set must have been made with `can_recolor`.
    void recolor(std::span<const StridedView> components);

    const MetaballSettings& settings() const { return settings_; }
    const MetaballFalloff& falloff() const { return falloff_; }
    float threshold() const { return static_cast<float>(settings_.threshold); }
    std::size_t packet_count() const { return packets_.size(); }
    const MetaballPacket& packet(std::size_t index) const { return packets_[index]; }
    Vec3x8 colors(std::size_t index) const { return colors_.empty() ? Vec3x8{} : colors_[index]; }
    Vec3x8 velocities(std::size_t index) const { return velocities_.empty() ? Vec3x8{} : velocities_[index]; }
    Vec3f color(std::size_t index, int lane) const { return colors_.empty() ? Vec3f{} : colors_[index].lane(lane); }
    Vec3f velocity(std::size_t index, int lane) const {
        return velocities_.empty() ? Vec3f{} : velocities_[index].lane(lane);
    }
    bool is_density() const { return !weights_.empty(); }
    /// Returns the factor on a ball's kernel. The set must be a density.
    float weight(std::size_t index, int lane) const { return weights_[8 * index + lane]; }
    float half_shutter() const { return half_shutter_; }
    Vec3x8 positions_at(std::size_t index, float time) const {
        return velocities_.empty() ? packets_[index].position
                                   : packets_[index].position + velocities_[index] * broadcast(time);
    }

    /// The bounds hold the whole field or, for an unlimited kernel, the whole surface. They are empty without balls.
    const Bounds& bounds() const { return bounds_; }
    double largest_radius() const { return largest_radius_; }
    PacketList all_packets() const;

    /// Bounds the field in a box, and keeps those of `candidates` that reach it.
    FieldBounds bound_field(const Bounds& box, std::span<const PacketRef> candidates) const;

private:
    void compute_bounds(const Frame& frame, std::span<const IndexedPoint> order);

    MetaballSettings settings_;
    MetaballFalloff falloff_;
    float half_shutter_;
    float min_radius_;
    Buffer<MetaballPacket> packets_;
    Buffer<Vec3x8> velocities_;
    Buffer<Vec3x8> colors_;
    Buffer<float> weights_;
    Buffer<IndexedPoint> order_;  // Each ball's row in the frame; kept only for `recolor`.
    Bounds bounds_;
    double largest_radius_ = 0;
};

/// The metaball field and its blended attributes at a point.
struct FieldSample {
    float value;
    Vec3f gradient;
    Vec3f color, velocity;  ///< The balls' values, weighted by their contributions to the field.
};

FieldSample field_at(const MetaballSet& balls, std::span<const PacketRef> packets, const Vec3f& point, float time);

}  // namespace mote
