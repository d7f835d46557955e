#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/frame.hpp"
#include "core/geometry/bounds.hpp"
#include "core/geometry/spatial_order.hpp"
#include "render/metaballs/falloff.hpp"

namespace mote {

/// Eight neighbouring balls.
struct BallPacket {
    Vec3x8 position;
    Float8 sharpness;  ///< 1 / r²

    /// All lanes so far away that they add nothing to any field.
    static BallPacket vacant() { return {broadcast(Vec3f::all(1e15F)), broadcast(1.0F)}; }
};

/// A packet, and those of its lanes that reach into some region.
struct NearPacket {
    std::uint32_t packet;
    std::uint32_t lanes;
};
using PacketList = std::vector<NearPacket>;

/// What is known of the field in a box, at any time in the shutter.
struct FieldInBox {
    PacketList packets;
    float least = 0;
    float most = 0;
    std::size_t balls = 0;
    float sharpest = 0;      ///< The largest 1 / r² among those balls.
    float least_travel = 0;  ///< The shortest way that one of them moves in half the shutter.
};

/// A frame's particles as metaballs, packed in an order that depends only on where they are. Every
/// sum over them follows that order, so no result depends on threads.
class Balls {
public:
    struct Extras {
        bool colors = false;
        bool velocities = false;
        double half_shutter = 0;  ///< Seconds; above 0, the balls move.
    };

    Balls(const Frame& frame, const EmitterSet& emitters, const MetaballSettings& settings, const Extras& extras);

    const MetaballSettings& settings() const { return settings_; }
    const Falloff& falloff() const { return falloff_; }
    float threshold() const { return static_cast<float>(settings_.threshold); }
    const BallPacket& packet(std::size_t index) const { return packets_[index]; }
    Vec3x8 colors(std::size_t index) const { return colors_.empty() ? Vec3x8{} : colors_[index]; }
    Vec3x8 velocities(std::size_t index) const { return velocities_.empty() ? Vec3x8{} : velocities_[index]; }
    Vec3x8 positions_at(std::size_t index, float time) const {
        return velocities_.empty() ? packets_[index].position
                                   : packets_[index].position + velocities_[index] * broadcast(time);
    }

    /// Holds the whole field; for an unlimited one, the whole surface. Empty without balls.
    const Bounds& bounds() const { return bounds_; }
    double largest_radius() const { return largest_radius_; }
    PacketList all_packets() const;

    /// Bounds the field in a box, and keeps those of `candidates` that reach it.
    FieldInBox survey(const Bounds& box, std::span<const NearPacket> candidates) const;

private:
    void measure(const Frame& frame, std::span<const IndexedPoint> order);

    MetaballSettings settings_;
    Falloff falloff_;
    float half_shutter_;
    Buffer<BallPacket> packets_;
    Buffer<Vec3x8> velocities_;
    Buffer<Vec3x8> colors_;
    Bounds bounds_;
    double largest_radius_ = 0;
};

}  // namespace mote
