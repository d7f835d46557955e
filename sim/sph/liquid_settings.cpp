#include "sim/sph/liquid_settings.hpp"

namespace mote {

void LiquidSettings::declare(Fields& fields) {
    fields.add("density", density, units::kilograms_per_cubic_metre, {.low = 1e-3, .high = 1e6},
               "A particle has the mass of a cube of side 2 × `radius`.");
    fields.add("viscosity", viscosity, units::pascal_seconds, {.low = 0, .high = 1e9},
               "Olive oil has about 0.08, and honey 10.");
    fields.add("surface_tension", surface_tension, units::newtons_per_metre, non_negative,
               "Rounds drops, and breaks up streams.");
    fields.add("adhesion", adhesion, units::none, {.low = 0, .high = 10},
               "How it wets the obstacles that give no `adhesion` of their own.");
}

void WhitewaterSettings::declare(Fields& fields) {
    fields.add("emit", emit, "The emitter of the spray, foam and bubbles.").required();
    fields.add("rate", rate, units::none, {.low = 0, .high = 1000},
               "At 1, a hard splash gives about one child for each particle in it.");
}

}  // namespace mote
