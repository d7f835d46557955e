#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/bounds.hpp"
#include "core/geometry/spatial_order.hpp"
#include "core/particles/frame.hpp"
#include "render/metaballs/metaball_falloff.hpp"

namespace mote {

/// Eight neighbouring metaballs, one in each SIMD lane.
struct MetaballPacket {
    Vec3x8 position;
    Float8 inverse_radius_squared;  ///< 1 / r²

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
    /// Which of the particles' attributes the set stores, and whether it has motion blur.
    struct Options {
        bool colors = false;
        bool velocities = false;
        double half_shutter = 0;  ///< Half the shutter interval, in seconds. Above 0, the balls move.
    };

    MetaballSet(const Frame& frame, const EmitterSet& emitters, const MetaballSettings& settings,
                const Options& options);

    const MetaballSettings& settings() const { return settings_; }
    const MetaballFalloff& falloff() const { return falloff_; }
    float threshold() const { return static_cast<float>(settings_.threshold); }
    const MetaballPacket& packet(std::size_t index) const { return packets_[index]; }
    Vec3x8 colors(std::size_t index) const { return colors_.empty() ? Vec3x8{} : colors_[index]; }
    Vec3x8 velocities(std::size_t index) const { return velocities_.empty() ? Vec3x8{} : velocities_[index]; }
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
    Buffer<MetaballPacket> packets_;
    Buffer<Vec3x8> velocities_;
    Buffer<Vec3x8> colors_;
    Bounds bounds_;
    double largest_radius_ = 0;
};

}  // namespace mote
