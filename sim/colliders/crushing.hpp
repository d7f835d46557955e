#pragma once

// Particles that obstacles leave no room.

#include <optional>

#include "sim/colliders/contacts.hpp"

namespace mote {

/// Whether the faces close in so nearly head on that no believable velocity keeps clear of them.
bool is_crushed(const Touching& particle);

/// The nearest place that a crushed particle can reach sideways, passing through nothing, and
/// where those faces spare it for `seconds`.
std::optional<Vec3> find_refuge(ObstacleList obstacles, const Touching& particle, double seconds);

/// The contact whose obstacle yields last.
const Contact& firmest(std::span<const Contact> contacts);
const Contact& softest(std::span<const Contact> contacts);

}  // namespace mote
