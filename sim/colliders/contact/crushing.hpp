#pragma once

// Detects and frees particles that are crushed between colliders.

#include <optional>

#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// Whether the faces close in so nearly head on that no believable velocity keeps clear of them.
bool is_crushed(const ContactState& particle);

/// Finds the nearest position that a crushed particle can reach sideways and that the crushing faces leave clear for
/// `seconds`. From a closed pocket the particle may pass through the collider of lowest priority, but never ends inside
/// it.
std::optional<Vec3> find_escape(ColliderSpan colliders, const ContactState& particle, double seconds);

/// Priority decides which collider yields in a crush. One that confines the particle yields last, and a moving one
/// yields before a static one.
const Contact& highest_priority_contact(const ContactState& particle);
const Contact& lowest_priority_contact(const ContactState& particle);

}  // namespace mote
