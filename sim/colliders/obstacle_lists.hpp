#pragma once

#include <functional>

#include "sim/colliders/scene_collider.hpp"

namespace mote {

/// The colliders that a solver's emitters meet, as distance queries of its own.
struct ObstacleLists {
    std::vector<ColliderDistance> queries;
    std::vector<std::vector<std::uint16_t>> by_emitter;  ///< Ascending indices into `queries`.
};

/// Lists the colliders that stop each of the world's emitters for which `is_solved` holds.
ObstacleLists list_obstacles(const World& world, std::span<const SceneCollider> colliders,
                             const std::function<bool(const EmitterSettings&)>& is_solved);

void pose_obstacles(std::span<ColliderDistance> queries, double time);

}  // namespace mote
