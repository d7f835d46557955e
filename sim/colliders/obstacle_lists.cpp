#include "sim/colliders/obstacle_lists.hpp"

namespace mote {

ObstacleLists list_obstacles(const World& world, std::span<const SceneCollider> colliders,
                             const std::function<bool(const EmitterSettings&)>& is_solved) {
    ObstacleLists lists;
    lists.by_emitter.resize(world.emitters.size());
    for (const SceneCollider& collider : colliders) {
        bool is_met = false;
        for (std::size_t emitter = 0; emitter < world.emitters.size(); ++emitter) {
            if (!is_solved(world.emitters[emitter].settings) || !collider.stops(emitter)) continue;
            lists.by_emitter[emitter].push_back(static_cast<std::uint16_t>(lists.queries.size()));
            is_met = true;
        }
        if (is_met) lists.queries.push_back(collider.distance_query());
    }
    return lists;
}

void pose_obstacles(std::span<ColliderDistance> queries, double time) {
    for (ColliderDistance& query : queries) {
        if (query.moves()) query.move_to(time);
    }
}

}  // namespace mote
