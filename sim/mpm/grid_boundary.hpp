#pragma once

#include "sim/mpm/grid_collider.hpp"
#include "sim/mpm/mpm_grid.hpp"

namespace mote {

/// What obstacles do to the grid's nodes.
class GridBoundary {
public:
    /// The places of some walls, in order.
    using GridColliderSet = std::vector<std::uint16_t>;

    GridBoundary(const World& world, double cell_size);

    const std::vector<GridCollider>& grid_colliders() const { return grid_colliders_; }
    const std::vector<GridColliderSet>& sets() const { return sets_; }
    /// Of the walls that stop an emitter.
    std::size_t set_of(std::size_t emitter) const { return set_by_emitter_[emitter]; }

    void move_to(double time);
    /// Puts the walls at a step's beginning, and finds the nodes near them.
    void prepare(const MpmGrid& grid, double time, bool begins_substep);
    /// The speed of the fastest wall at those nodes.
    double max_speed() const { return max_speed_; }
    /// How far any wall may move over the step that was prepared.
    double max_travel_until(double end);

    /// Gives a block its velocities for that step.
    void update(NodeBlock& block, double seconds) const;

    void serialize(Archive& archive);

private:
    /// A contact at this step, from the side that the node's matter is on.
    struct OrientedContact {
        const NodeContact* contact;
        Vec3f normal;
        float distance;
        bool is_two_sided = false;
    };

    void find_contacts(NodeBlock& block) const;
    OrientedContact orient_contact(const NodeBlock& block, const NodeContact& contact) const;
    void constrain_node(const OrientedContact& oriented, Float4& velocity) const;

    double cell_size_;
    std::vector<GridCollider> grid_colliders_;
    std::vector<GridColliderSet> sets_;
    std::vector<std::size_t> set_by_emitter_;
    bool has_moving_colliders_ = false, has_sheets_ = false;

    // Contacts with walls that move are found again in each epoch, and in between their distances are carried forward.
    std::uint64_t epoch_ = 1;
    double time_ = 0, epoch_time_ = 0;
    double epoch_travel_ = 0;
    double max_speed_ = 0;
    double placed_at_ = 0;
    Bounds material_bounds_;
};

}  // namespace mote
