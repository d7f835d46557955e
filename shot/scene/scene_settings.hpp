#pragma once

// The settings that belong to a scene as a whole, and those that every entry of a section shares.

#include <cstdint>
#include <optional>

#include "integrators/integrator.hpp"
#include "render/renderer.hpp"
#include "shot/sequences/frame_path.hpp"
#include "sim/colliders/collider_settings.hpp"

namespace mote {

inline constexpr int scene_version = 1;

MOTE_CODEC(FrameRate, "number, or a ratio such as \"24000/1001\"");
MOTE_CODEC(FrameRange, "[first, last]");
MOTE_CODEC(FramePath, "path");

struct TimeSettings {
    FrameRate fps;
    FrameRange frames;
    int substeps = 4;
    Duration preroll;

    void declare(Fields& fields);
    Clock clock() const { return {fps, frames, substeps, preroll.seconds}; }
};

struct SceneSettings {
    int version = scene_version;
    std::int64_t seed = 0;
    IntegratorType integrator = IntegratorType::velocity_verlet;

    void declare(Fields& fields);
};

/// Of a force, a look, an obstacle or an output.
struct EmitterFilter {
    EmitterSet emitters;

    void declare(Fields& fields);
};

/// A plane or a collider.
template <class Physical>
struct ColliderSpec {
    Physical physical;
    Appearance appearance;
    EmitterFilter filter;

    void declare(Fields& fields) {
        physical.declare(fields);
        appearance.declare(fields);
        filter.declare(fields);
    }
};

/// Of an output.
struct OutputDestination {
    FramePath path;
    EmitterFilter filter;

    void declare(Fields& fields);
};

}  // namespace mote
