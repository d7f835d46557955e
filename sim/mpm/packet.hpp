#pragma once

#include <array>
#include <cstdint>

#include "core/huge_pages.hpp"
#include "core/lanes.hpp"

namespace mote {

inline constexpr std::size_t packet_size = 32;

/// One value for each particle of a packet.
template <class T>
struct alignas(32) Row : std::array<T, packet_size> {};

/// Of the first `count`, and `least`.
inline float largest_of(const Row<float>& values, std::size_t count, float least) {
    for (std::size_t i = 0; i < count; ++i) least = greater(values[i], least);
    return least;
}

using Vec3Rows = Vec3Array<Row<float>>;

/// A symmetric 3 × 3 matrix.
struct Symmetric {
    Vec3f diagonal;
    Vec3f across;  ///< yz, zx and xy.

    /// (a bᵀ + b aᵀ) / 2
    static Symmetric outer(const Vec3f& a, const Vec3f& b) {
        return {a * b, Vec3f{a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x} * 0.5F};
    }
    /// a aᵀ
    static Symmetric outer(const Vec3f& a) { return {a * a, {a.y * a.z, a.z * a.x, a.x * a.y}}; }

    friend Symmetric operator+(const Symmetric& a, const Symmetric& b) {
        return {a.diagonal + b.diagonal, a.across + b.across};
    }
    friend Symmetric operator*(const Symmetric& a, float s) { return {a.diagonal * s, a.across * s}; }
};

struct SymmetricRows {
    Vec3Rows diagonal, across;

    Symmetric operator[](std::size_t i) const { return {diagonal[i], across[i]}; }
    void set(std::size_t i, const Symmetric& value) {
        diagonal.set(i, value.diagonal);
        across.set(i, value.across);
    }
};

/// What is kept of a particle of matter from step to step. Its velocity is not: that lives on the grid.
struct Grain {
    Vec3f place;  ///< In cells, from its bin's first node.
    /// F Fᵀ − I, of the elastic deformation F. All the materials are isotropic, so F's own turn
    /// does not matter, and a small strain keeps its precision.
    Symmetric strain;
    float history;       ///< Each material has its own use for it.
    float volume;        ///< At birth, in cells.
    Vec3f acceleration;  ///< With `drag`, from the scene's forces.
    float drag;
    float clearance;     ///< It may move this many metres before it can touch an obstacle.
    std::uint32_t seat;  ///< Its block's place times block_size, plus its lane.
};

/// Grains as a structure of arrays. Lanes beyond the count hold harmless values.
struct alignas(64) Packet : InSlabs<Packet> {
    Vec3Rows place, acceleration;
    SymmetricRows strain;
    Row<float> history, volume, drag, clearance;
    Row<std::uint32_t> seat;

    Grain operator[](std::size_t i) const {
        return {place[i], strain[i], history[i], volume[i], acceleration[i], drag[i], clearance[i], seat[i]};
    }
    void set(std::size_t i, const Grain& grain) {
        place.set(i, grain.place);
        strain.set(i, grain.strain);
        history[i] = grain.history;
        volume[i] = grain.volume;
        acceleration.set(i, grain.acceleration);
        drag[i] = grain.drag;
        clearance[i] = grain.clearance;
        seat[i] = grain.seat;
    }
};

/// A packet's passage through one step.
struct PacketStep {
    std::size_t count;
    float seconds;
    Vec3Rows velocity;
    std::array<Vec3Rows, 3> gradient;  ///< Of the velocity, along x, y and z, in 1/s.
    Row<float> crowding;               ///< The share of the space there that matter at rest, or obstacles, would fill.
    SymmetricRows stress;              ///< Kirchhoff's, in Pa.

    /// Whole vectors, so that loops need no remainder.
    std::size_t lanes() const { return (count + 7) / 8 * 8; }
};

}  // namespace mote
