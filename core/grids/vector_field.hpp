#pragma once

#include "core/simd/lanes.hpp"

namespace mote {

/// A vector at every point of space. Any number of threads may sample it at once.
class VectorField {
public:
    virtual ~VectorField() = default;
    virtual void sample(const Vec3Lanes& position, LaneRange lanes, Vec3Lanes& value) const = 0;
};

}  // namespace mote
