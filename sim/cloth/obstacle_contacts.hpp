#pragma once

#include "sim/cloth/cloth_set.hpp"
#include "sim/colliders/scene_collider.hpp"

namespace mote {

/// Finds where an obstacle that is sharp or thin reaches between the vertices of cloth. The point of each edge and each
/// triangle nearest to it is found from distance queries, as in Macklin et al. 2020, "Local optimization for robust
/// signed distance field collision". An obstacle that is smooth on the scale of a triangle is left to the vertices.
class ObstacleContacts {
public:
    ObstacleContacts(const ClothSet& cloth, std::span<const SceneCollider> colliders);

    bool is_empty() const { return obstacles_.empty(); }
    void forget() {
        std::ranges::fill(due_, 0);
        std::ranges::fill(travel_, 0);
    }
    /// Adds the contacts of the step from `start` to `end`, which lasts from `begin` for `seconds`.
    void add_contacts(const ClothSet& cloth, double begin, double seconds, std::vector<ClothContact>& contacts);
    void note_correction(std::uint32_t vertex, double distance) { travel_[vertex] += distance; }

private:
    struct Obstacle {
        const SceneCollider& collider;
        ColliderDistance distance;
    };

    std::vector<Obstacle> obstacles_;
    std::vector<double> travel_;  // The length of each vertex's path in this frame, with that of the obstacles added.
    std::vector<double> due_;     // For each triangle, the sum of its corners' travel at which it may touch.
};

}  // namespace mote
