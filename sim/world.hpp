#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/geometry/collision_body.hpp"
#include "core/particles/frame.hpp"
#include "forces/region.hpp"
#include "integrators/integrator.hpp"
#include "sim/colliders/collider_settings.hpp"
#include "sim/emitters/emitter_settings.hpp"

namespace mote {

/// The part of a scene that decides how particles move, with its files already loaded.
struct World {
    struct NamedEmitter {
        std::string name;
        EmitterSettings settings;
        SourceLocation where{};
    };
    struct NamedForce {
        std::string name;
        std::shared_ptr<const Force> force;
        std::optional<Region> region;
        EmitterSet emitters;
    };
    struct ColliderEntry {
        std::optional<std::string> collider;  ///< Its name, unless it is a plane.
        CollisionBody body;
        bool is_container;
        ColliderSurface surface;
        EmitterSet emitters;
    };

    std::int64_t seed = 0;
    Clock clock;
    IntegratorType integrator = IntegratorType::velocity_verlet;
    MpmSettings mpm;
    std::vector<NamedEmitter> emitters;
    std::vector<NamedForce> forces;
    std::vector<ColliderEntry> collider_entries;
};

}  // namespace mote
