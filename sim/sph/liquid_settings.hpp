#pragma once

#include "sim/events/event_settings.hpp"

namespace mote {

/// An emitter's `liquid`. `declare` documents each setting.
struct LiquidSettings {
    double density = 1000;
    double viscosity = 0.001;
    double surface_tension = 0.072;
    double adhesion = 0;

    void declare(Fields& fields);
};

/// An emitter's `whitewater`.
struct WhitewaterSettings {
    EmitterRef emit;
    double rate = 1;

    void declare(Fields& fields);
};

}  // namespace mote
