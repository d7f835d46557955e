#pragma once

// Particles that obstacles leave no room.

#include <optional>

#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// Whether the faces close in so nearly head on that no believable velocity keeps clear of them.
bool is_crushed(const ContactState& particle);

/// The nearest place that a crushed particle can reach sideways, and where those faces spare it for
/// `seconds`. From a pocket it may pass through the softest obstacle, but never ends inside that.
std::optional<Vec3> find_escape(ColliderSpan colliders, const ContactState& particle, double seconds);

/// What holds the particle in yields last, and what moves before what stands still.
const Contact& highest_priority_contact(const ContactState& particle);
const Contact& lowest_priority_contact(const ContactState& particle);

}  // namespace mote
