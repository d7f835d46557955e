#pragma once

#include <tuple>

#include "core/script/script.hpp"

namespace mote {

/// The `where` and `edit` of a look or an output, which pick and change particles for it alone.
struct ParticleEdit {
    Script where, edit;

    explicit operator bool() const { return where || edit; }
    bool is_same(const ParticleEdit& other) const {
        const auto place_of = [](const Script& script) {
            return std::tie(script.placement.system, script.placement.scale, script.placement.delay);
        };
        return place_of(where) == place_of(other.where) && place_of(edit) == place_of(other.edit) &&
               where.text == other.where.text && edit.text == other.edit.text &&
               where.where.source == other.where.where.source && edit.where.source == other.edit.where.source;
    }

    void declare(Fields& fields) {
        fields.add("where", where, "A [condition](scripts.md) that picks the particles.");
        fields.add("edit", edit, "A [script](scripts.md) that changes the particles, here alone.");
    }
};

}  // namespace mote
