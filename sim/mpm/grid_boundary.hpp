#pragma once

#include "sim/colliders/scene_collider.hpp"
#include "sim/mpm/mpm_grid.hpp"

namespace mote {

/// When the nodes at a surface hold one kind of material back. A node reaches material a cell and a half away, so
/// whether that touches is told by its lift: how much farther from the surface the node's mass lies than if it did, in
/// cells.
struct NodeContactRule {
    float touching_lift, free_lift;
    float deepest_free;     ///< A node at a lesser signed distance than this holds, whatever its lift.
    float packed_fraction;  ///< The volume fraction from which nodes that do not touch begin to hold too.
};

/// The boundary conditions of the MPM grid. Each node near a collider loses its velocity into the surface, relative to
/// the collider, and Coulomb friction slows its tangential velocity. Emitters that meet different sets of colliders get
/// separate node velocities.
class GridBoundary {
public:
    /// Ascending indices into `distance_queries()`.
    using ColliderIndices = std::vector<std::uint16_t>;

    GridBoundary(const World& world, std::span<const SceneCollider> colliders, double cell_size);

    /// Must be called for each MPM body, in order.
    void add_body(const MpmMaterial& material);

    const std::vector<ColliderDistance>& distance_queries() const { return distance_queries_; }
    const std::vector<ColliderIndices>& sets() const { return sets_; }
    /// The index in `sets()` of the colliders that stop an emitter's particles.
    std::size_t set_of(std::size_t emitter) const { return set_by_emitter_[emitter]; }

    void move_to(double time);
    /// Poses the colliders at a step's start time, and finds the nodes near them.
    void prepare(const MpmGrid& grid, double time, bool begins_substep);
    /// The highest speed of any collider at the nodes near it.
    double max_speed() const { return max_speed_; }
    /// Bounds how far any collider moves from the prepared time to `end`, and adds that to the epoch's travel.
    double max_travel_until(double end);

    /// Computes a block's node velocities for the prepared step, and applies the boundary conditions.
    void update(NodeBlock& block, double seconds) const;

    /// Derives a block's `touching_nodes` from its contacts.
    static void find_touching_nodes(NodeBlock& block);

    void serialize(Archive& archive);

private:
    /// A node's contact at this step, with its normal toward the side that the node's material is on.
    struct OrientedContact {
        const NodeContact* contact;
        Vec3f normal;
        float distance;
        bool is_two_sided = false;
        float hold = 1;  ///< From 0 to 1, how firmly the node is held if it touches.
    };

    void find_contacts(NodeBlock& block) const;
    const NodeContactRule& rule_at(const NodeBlock& block) const;
    OrientedContact orient_contact(const NodeBlock& block, const NodeContact& contact) const;
    void orient_contacts(const NodeBlock& block, const ColliderIndices& colliders,
                         std::vector<OrientedContact>& oriented_contacts) const;
    void constrain_node(const OrientedContact& oriented, float packed_fraction, Float4& velocity) const;

    double cell_size_;
    std::vector<ColliderDistance> distance_queries_;
    std::vector<ColliderIndices> sets_;
    std::vector<std::size_t> set_by_emitter_;
    std::vector<const NodeContactRule*> rules_;  // For each MPM body.
    bool has_moving_colliders_ = false;

    // Contacts with moving colliders are found again in each epoch. In between, their distances are extrapolated.
    std::uint64_t epoch_ = 1;
    double time_ = 0, epoch_time_ = 0;
    double epoch_travel_ = 0;
    double max_speed_ = 0;
    double placed_at_ = 0;
    Bounds material_bounds_;
};

}  // namespace mote
