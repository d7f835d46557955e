#pragma once

#include <span>

#include "core/frame.hpp"
#include "core/params/varying.hpp"
#include "render/film/blend.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

class Billboards;

/// What points and billboards share.
struct SpriteStyle {
    Blend blend = Blend::add;
    Animated<double> intensity = 1.0;
    bool lit = false;
    Animated<double> anisotropy;

    void declare(Fields& fields);
};

/// The particles that one look draws as discs or squares.
struct SpriteSet {
    const EmitterSet* emitters;
    Plane plane;
    const SpriteStyle* style;
    const Billboards* billboards;  ///< Null for discs.
    double shadow_opacity = 1;     ///< Of the disc that shadows as one of them does.
    Buffer<Vec3f> light{};         ///< If they are lit: each one's radiance, were it white.
};

/// Visits particles that lie far apart in a frame's columns, without waiting for memory at each.
template <class Visit>
void for_each_prefetched(std::span<const std::uint32_t> particles, std::initializer_list<const Buffer<Vec3f>*> vectors,
                         std::initializer_list<const Buffer<float>*> numbers, Visit visit) {
    constexpr std::size_t lead = 12;
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const std::uint32_t ahead = particles[lesser(i + lead, particles.size() - 1)];
        for (const Buffer<Vec3f>* column : vectors) {
            if (column->empty()) continue;
            __builtin_prefetch(&(*column)[ahead].x);
            __builtin_prefetch(&(*column)[ahead].z);  // One in eight lies across two cache lines.
        }
        for (const Buffer<float>* column : numbers) __builtin_prefetch(&(*column)[ahead]);
        visit(particles[i]);
    }
}

}  // namespace mote
