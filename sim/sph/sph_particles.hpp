#pragma once

#include <vector>

#include "core/runtime/buffer.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/float8.hpp"

namespace mote {

// Within a step, the unit of length is the smallest spacing of the particles, the unit of time is the step, and the
// unit of density is that of the first liquid. So a velocity is also a displacement, and floats serve at any scale.

/// Neighbours lie within this many spacings. The kernel ends at 2, and is negligible beyond this.
inline constexpr float neighbour_reach = 1.95F;

/// Returns what falls from 1 at no distance to 0 at `neighbour_reach`, linearly in the distance squared.
inline Float8 reach_left(Float8 q_squared) { return max(1 - q_squared * (1 / square(neighbour_reach)), Float8{}); }

/// A position in fixed point, and a number that a pass wants to read along with it. The coordinates wrap round, so the
/// offset between two neighbours is exact however far they are from the origin.
struct SphPlace {
    static constexpr float ticks_per_unit = 65536;

    std::uint32_t x, y, z;
    float value;
};

/// A vector, and a number that a pass wants to read along with it.
struct SphVector {
    Vec3f vector;
    float value;
};

struct SphMaterial {
    float spacing, density, viscosity, tension;
};

/// A face of an obstacle near a particle, taken as a plane.
struct SphWall {
    Vec3f normal, velocity;
    float gap;  ///< The particle's distance, less its radius.
    float friction, adhesion;
    bool is_sticky;
};

/// A particle that has walls within its kernel.
struct SphContact {
    std::uint32_t particle;
    std::uint32_t first_wall, walls;
    Vec3f gradient{};     ///< The gradient of the share of its kernel that the walls fill.
    Vec3f adhesion{};     ///< The pull of the walls, as a force for each unit of volume.
    float wall_rate = 0;  ///< How fast the walls' own motion changes that share.
};

/// The smoothing kernel of eight pairs and its gradient, at a spacing of 1, where both are below 0.32. A step reads
/// them many times. They take 16 bits apiece, which is about as fine as the places that they come from. The two
/// particles of a pair get just opposite gradients, which conserves momentum.
class SphWeights {
public:
    static constexpr float gradient_unit = 1e-5F;

    SphWeights() = default;
    SphWeights(const Vec3x8& gradient, Float8 kernel) {
        const auto whole = [](Float8 value, float unit) { return __builtin_convertvector(value * (1 / unit), Int8); };
        x_and_y_ = whole(gradient.x, gradient_unit) << 16 | (whole(gradient.y, gradient_unit) & 0xFFFF);
        z_and_kernel_ = whole(gradient.z, gradient_unit) << 16 | whole(kernel, kernel_unit);
    }

    /// Returns the gradient in units of `gradient_unit`, by which a sum need be multiplied only once.
    Vec3x8 gradient() const { return {real(x_and_y_ >> 16), real(x_and_y_ << 16 >> 16), real(z_and_kernel_ >> 16)}; }
    Float8 kernel() const { return real(z_and_kernel_ & 0xFFFF) * kernel_unit; }

private:
    static constexpr float kernel_unit = 5e-6F;

    static Float8 real(Int8 value) { return __builtin_convertvector(value, Float8); }

    Int8 x_and_y_, z_and_kernel_;
};

/// Consecutive particles that one task takes, with their neighbours and their walls.
struct SphChunk {
    static constexpr std::size_t capacity = 256;

    std::size_t begin = 0, end = 0;  ///< Both are multiples of eight.
    /// Each eight particles have rows of eight indices, a column for each. A column is padded with its own particle.
    Buffer<std::uint32_t> neighbours;
    Buffer<SphWeights> weights;  ///< One for each row. `find_densities` fills them.
    std::array<std::uint32_t, capacity / 8 + 1> first_row{};
    std::vector<SphContact> contacts;
    std::vector<SphWall> walls;

    std::span<SphWall> walls_of(const SphContact& contact) {
        return {walls.data() + contact.first_wall, contact.walls};
    }
    std::span<const SphWall> walls_of(const SphContact& contact) const {
        return {walls.data() + contact.first_wall, contact.walls};
    }
};

/// The particles of all liquids during one step, in the order of their cells. The arrays are padded to a multiple of
/// eight with particles that have no neighbours.
struct SphParticles {
    std::size_t count = 0;
    Buffer<SphPlace> places;
    Buffer<SphMaterial> materials;  ///< Empty if all have the `common` one.
    SphMaterial common{};
    std::vector<SphChunk> chunks;

    bool is_mixed() const { return !materials.empty(); }
    const SphMaterial& material(std::size_t i) const { return is_mixed() ? materials[i] : common; }

    template <class Work>
    void for_each_chunk(Work work) {
        parallel_for(chunks.size(), [&](std::size_t i) { work(chunks[i]); });
    }
    /// Returns `work(chunk)` of each chunk, to be summed in order.
    template <class Work>
    auto map_chunks(Work work) {
        std::vector<decltype(work(chunks[0]))> parts(chunks.size());
        parallel_for(chunks.size(), [&](std::size_t i) { parts[i] = work(chunks[i]); });
        return parts;
    }
};

}  // namespace mote
