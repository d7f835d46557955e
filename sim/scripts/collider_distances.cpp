#include "sim/scripts/collider_distances.hpp"

namespace mote {

double ColliderDistances::measure(std::size_t collider, const Vec3& point, double time) {
    if (!query_ || collider != collider_ || (time != time_ && query_->moves())) {
        const auto is_collider = [](const World::ColliderEntry& entry) { return entry.collider.has_value(); };
        entry_ = &*std::ranges::find_if(world_->collider_entries, is_collider) + collider;
        collider_ = collider;
        time_ = time;
        query_ = std::make_unique<ColliderDistance>(*entry_);
        query_->move_to(time);
        pose_ = entry_->body.trajectory.at(time, time + time_tolerance).pose;
        const MeshSequence* const meshes = entry_->body.meshes();
        solid_ = meshes != nullptr ? std::make_unique<MeshSolid>(*meshes, time) : nullptr;
    }
    if (!solid_) return query_->near(point, infinity)->distance * (entry_->is_container ? -1 : 1);

    // The search widens from the mesh's bounds, since a long reach would bring all the triangles.
    const Bounds bounds = pose_.to_world(solid_->bounds());
    const double outside = length(max(max(bounds.low - point, point - bounds.high), Vec3{}));
    std::optional<ColliderDistance::SurfaceDistance> found;
    for (double margin = max(max_component(bounds.size()), 1e-9) / 64; !found && margin < 1e30; margin *= 2)
        found = query_->near(point, outside + margin);
    const bool is_inside = solid_->is_closed() && solid_->contains(pose_.to_local(point));
    return found ? found->distance * (is_inside ? -1 : 1) : infinity;
}

}  // namespace mote
