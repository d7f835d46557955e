#pragma once

#include "core/params/codec.hpp"

namespace mote {

/// The long form of `extends`.
struct Placement {
    std::string file;
    Vec3 position{0, 0, 0};
    Vec3 rotation{0, 0, 0};
    double scale = 1;
    double delay = 0;
    std::vector<std::string> without{};

    void declare(Fields& fields);
};

/// Rewrites a scene so that its effect plays out there and then, at that size, in the same time. Each setting's unit
/// says how it scales. What is misspelled is left for the reader to report.
void place_effect(Node& scene, const Placement& placement, Diagnostics& diagnostics);

}  // namespace mote
