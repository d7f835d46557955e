#pragma once

#include "core/params/codec.hpp"

namespace mote {

/// The name of one of the scene's gases, as its index in the shot.
struct GasReference {
    std::size_t index = 0;
};

/// A list of the scene's forces, as their indices in the shot.
struct ForceList {
    std::vector<std::size_t> indices{};
};

/// A list of planes and colliders, as indices into all the shot's planes followed by all its colliders.
struct ObstacleSelection {
    std::vector<std::size_t> indices{};

    /// Returns those of a node's own scene, and of the scenes that it is an effect in.
    static ObstacleSelection in_scope(const Node& node, const SceneContext& scene);
};

MOTE_CODEC(GasReference, "name of a gas");
MOTE_CODEC(ForceList, "list of force names");
MOTE_CODEC(ObstacleSelection, "list of plane and collider names");

}  // namespace mote
