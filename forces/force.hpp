#pragma once

#include <cstdint>
#include <vector>

#include "core/dynamics.hpp"
#include "core/params/registry.hpp"
#include "core/params/varying.hpp"

namespace mote {

/// Some lanes of a block, at one moment.
struct ForceInput {
    const Motion& motion;
    const Lanes<double>& mass;  ///< Set only if the force needs it.
    LaneRange lanes;
    double time;
    std::uint64_t seed;  ///< From the scene's seed and the force's name.
};

class Force {
public:
    virtual ~Force() = default;
    virtual void declare(Fields& fields) = 0;

    virtual ForceNeeds needs() const = 0;
    /// Adds to the pull of each lane. Called once a block, so that the loop inside can vectorise.
    virtual void add_to(const ForceInput& input, Pull& pull) const = 0;
};

/// What a force needs because these of its settings may be animated.
template <class... T>
ForceNeeds animation_needs(const Animated<T>&... settings) {
    return {.time = (settings.varies() || ...), .jumps = (settings.jumps() || ...)};
}

Type<Force> gravity_type();
Type<Force> drag_type();
Type<Force> tether_type();
Type<Force> curl_noise_type();

inline std::vector<Type<Force>> force_types() {
    return {gravity_type(), drag_type(), tether_type(), curl_noise_type()};
}

}  // namespace mote
