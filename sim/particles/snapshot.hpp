#pragma once

#include <span>

#include "core/particles/frame.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// Fills a frame's count and the chosen columns from the chosen emitters' pools, merged in id order. The frame's time
/// must already be set.
void take_snapshot(std::span<const ParticlePool> pools, AttributeSet attributes, const EmitterSet& emitters,
                   Frame& frame);

}  // namespace mote
